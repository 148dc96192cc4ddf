// Starts the replayer, and exchanges lines with it over a socket.
#include "regtrim/Replay/ReplayBackend.h"

#include "llvm/Support/Errno.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace llvm;

namespace regtrim {

using Failure = ReplayReply::Failure;
static constexpr const char *NoAnswer =
    "the replayer crashed or stopped answering";

Error ReplayerProcess::start() {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends))
    return errorCodeToError(errnoAsErrorCode());
  // What a kernel prints is not regtrim's output.
  const int Nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  auto Started = Child::start(
      Command, {.Input = Ends[1], .Output = Nowhere, .Messages = Nowhere});
  close(Nowhere);
  close(Ends[1]);
  Socket = Ends[0];
  if (Started)
    Process.emplace(std::move(*Started));
  return Started.takeError();
}

void ReplayerProcess::stop() {
  Process.reset();
  if (Socket >= 0)
    close(std::exchange(Socket, -1));
}

ReplayReply ReplayerProcess::exchange(const ReplayRequest &Request) {
  if (!Process)
    if (Error Failed = start())
      return {.Failed = Failure::Fatal, .Message = toString(std::move(Failed))};
  // The replayer times its kernels out itself. This is for a stuck driver, and
  // allows for loading a large recording.
  constexpr time_t LoadingSeconds = 900;
  const timeval Limit = {LoadingSeconds +
                             static_cast<time_t>(Request.SecondsPerRun * 2 *
                                                 (Request.Repeats + 1)),
                         0};
  for (const int Direction : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(Socket, SOL_SOCKET, Direction, &Limit, sizeof Limit);
  // A process that failed as it started has left its reason to be read.
  const std::string Text = encode(Request);
  for (StringRef Rest = Text; !Rest.empty();)
    Rest = Rest.substr(sys::RetryAfterSignal(-1, ::send, Socket, Rest.data(),
                                             Rest.size(), MSG_NOSIGNAL));

  std::string Line;
  char Buffer[4096];
  while (!Line.ends_with('\n')) {
    const ssize_t Count =
        sys::RetryAfterSignal(-1, ::read, Socket, &Buffer[0], sizeof Buffer);
    if (Count <= 0)
      return {.Failed =
                  Request.Images.empty() ? Failure::Fatal : Failure::Image,
              .Message = NoAnswer};
    Line.append(Buffer, Count);
  }
  return decodeReply(Line);
}

ReplayReply ReplayerProcess::ask(const ReplayRequest &Request) {
  // Each process has its own random layout, so a new one may not clash.
  constexpr int MostStarts = 8;
  for (int Start = 1;; ++Start) {
    ReplayReply Reply = exchange(Request);
    if (Reply.Failed != Failure::None)
      stop();
    // One missing answer may be the fault of the machine.
    const bool IsTransient = Reply.Failed == Failure::Addresses ||
                             (Reply.Message == NoAnswer && Start == 1);
    if (!IsTransient || Start == MostStarts)
      return Reply;
  }
}

} // namespace regtrim
