#include "BorrowedFiles.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regtrim {

static std::string backupOf(const std::string &File) {
  return File + ".regtrim-original";
}

Error BorrowedFiles::checkNoneLeft(const Sources &Texts) {
  for (const std::string &File : make_first_range(Texts))
    if (sys::fs::exists(backupOf(File)))
      return failure("'{0}' may hold a trial patch from a `fix --run` that is "
                     "running or was killed. Its "
                     "own text is in '{1}': move that back, or delete it",
                     displayPath(File), displayPath(backupOf(File)));
  return Error::success();
}

Error BorrowedFiles::showOne(const std::string &File, const std::string &Text) {
  const std::string &Own = Texts.at(File);
  const std::string &Present = Shown.try_emplace(File, Own).first->second;
  if (Text == Present)
    return Error::success();
  auto OnDisk = readFile(File);
  if (!OnDisk)
    return OnDisk.takeError();
  if (*OnDisk != Present) {
    const std::string Hint =
        Present == Own
            ? ""
            : formatv(" It held a trial patch then; its own text is in '{0}'.",
                      displayPath(backupOf(File)))
                  .str();
    Shown.erase(File);
    return failure("'{0}' was changed during the run, and is left as it is.{1}",
                   displayPath(File), Hint);
  }
  if (!sys::fs::can_write(File))
    return failure("'{0}' is read-only, and --run must put each patch in place",
                   displayPath(File));
  if (Present == Own)
    if (Error Failed = replaceFile(backupOf(File), Own))
      return Failed;
  // The new time stamp makes the user's build compile it again.
  if (Error Failed = replaceFile(File, Text))
    return Failed;
  Shown[File] = Text;
  return errorCodeToError(Text == Own ? sys::fs::remove(backupOf(File))
                                      : std::error_code());
}

Error BorrowedFiles::show(const Sources &Edited) {
  Sources Wanted = Edited;
  for (const std::string &File : make_first_range(Shown))
    Wanted.try_emplace(File, Texts.at(File));
  Error Problems = Error::success();
  for (const auto &[File, Text] : Wanted)
    Problems = joinErrors(std::move(Problems), showOne(File, Text));
  return Problems;
}

} // namespace regtrim
