// Passes the job in a file, and reads the updates from a pipe.
#include "WorkerProcess.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace regtrim {

Expected<std::unique_ptr<WorkerProcess>>
WorkerProcess::start(ArrayRef<std::string> Command, const Job &Work) {
  // Writing to a pipe would make the server wait for the worker.
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  if (Error Failed = replaceFile(Scratch->path("job"), archive(Work)))
    return Failed;
  const int Input = open(Scratch->path("job").c_str(), O_RDONLY | O_CLOEXEC);
  int Pipe[2] = {-1, -1};
  const scope_exit Close([&] {
    for (const int Each : {Input, Pipe[0], Pipe[1]})
      close(Each);
  });
  if (Input < 0 || pipe2(Pipe, O_CLOEXEC))
    return failure("cannot start a worker: {0}", sys::StrError());
  auto Started = Child::start(Command, {.Input = Input, .Output = Pipe[1]});
  if (!Started)
    return Started.takeError();
  return std::make_unique<WorkerProcess>(std::move(*Started),
                                         std::exchange(Pipe[0], -1));
}

WorkerProcess::~WorkerProcess() { close(Output); }

std::vector<Update> WorkerProcess::receive() {
  Ended = !readSome(Output, Unfinished);
  std::vector<Update> Updates;
  for (size_t End = Unfinished.find('\n'); End != std::string::npos;
       End = Unfinished.find('\n')) {
    if (auto Next = unarchive<Update>(fromBase64(Unfinished.substr(0, End)))) {
      SaidLast |= Next->IsLast;
      Updates.push_back(std::move(*Next));
    }
    Unfinished.erase(0, End + 1);
  }
  if (Ended && !SaidLast)
    Updates.push_back(
        {.Failure = "regtrim's worker process crashed or was killed",
         .IsLast = true});
  return Updates;
}

bool readSome(int Descriptor, std::string &Into) {
  char Bytes[1 << 16];
  const ssize_t Count =
      sys::RetryAfterSignal(-1, ::read, Descriptor, &Bytes[0], sizeof Bytes);
  if (Count > 0)
    Into.append(Bytes, Count);
  return Count > 0 || (Count < 0 && errno == EAGAIN);
}

} // namespace regtrim
