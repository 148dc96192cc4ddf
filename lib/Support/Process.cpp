#include "regtrim/Support/Process.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace regtrim {

Expected<ProcessResult> runProcess(ArrayRef<std::string> Command) {
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  const std::string OutPath = Scratch->path("out");
  const std::string ErrPath = Scratch->path("err");
  const SmallVector<StringRef> Arguments(Command.begin(), Command.end());
  std::string Problem;
  const int Status = sys::ExecuteAndWait(
      Command.front(), Arguments, /*Env=*/std::nullopt,
      {StringRef(), StringRef(OutPath), StringRef(ErrPath)}, 0, 0, &Problem);
  if (Status < 0)
    return failure("cannot run '{0}': {1}", Command.front(), Problem);

  ProcessResult Result;
  Result.Succeeded = Status == 0;
  if (Error Failed = readFile(OutPath).moveInto(Result.Output))
    return Failed;
  if (Error Failed = readFile(ErrPath).moveInto(Result.Messages))
    return Failed;
  return Result;
}

} // namespace regtrim
