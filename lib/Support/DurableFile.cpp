#include "regtrim/Support/DurableFile.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Shutdown.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

using namespace llvm;

namespace regtrim {

std::error_code writeAndSync(int File, StringRef Text) {
  while (!Text.empty()) {
    const ssize_t Count =
        sys::RetryAfterSignal(-1, ::write, File, Text.data(), Text.size());
    if (Count < 0)
      return errnoAsErrorCode();
    Text = Text.drop_front(Count);
  }
  // EINVAL: this file system has no such thing.
  return fsync(File) && errno != EINVAL ? errnoAsErrorCode()
                                        : std::error_code();
}

void syncName(StringRef Path) {
  const int Directory = open(sys::path::parent_path(Path).str().c_str(),
                             O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (Directory < 0)
    return;
  fsync(Directory);
  close(Directory);
}

/// Access control lists are among them.
static void copyAttributes(const std::string &From, int To) {
  std::string Names(XATTR_LIST_MAX, '\0'), Value(XATTR_SIZE_MAX, '\0');
  Names.resize(std::max<ssize_t>(
      0, listxattr(From.c_str(), Names.data(), Names.size())));
  for (const StringRef Name : split(Names, '\0'))
    if (const ssize_t Size = getxattr(From.c_str(), Name.str().c_str(),
                                      Value.data(), Value.size());
        Size >= 0)
      fsetxattr(To, Name.str().c_str(), Value.data(), Size, 0);
}

static Error cannotWrite(StringRef Target, std::error_code Code) {
  return failure("cannot write '{0}': {1}", displayPath(Target),
                 Code.message());
}

Error stageFile(const std::string &Staged, const std::string &Target,
                StringRef Text) {
  struct stat Old = {};
  const bool Replaces = !stat(Target.c_str(), &Old);
  const int File = open(Staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                        Replaces ? 0600 : 0666);
  if (File < 0)
    return cannotWrite(Target, errnoAsErrorCode());
  if (Replaces) {
    // Only root can give a file away, but any member can keep its group.
    [[maybe_unused]] const bool KeptGroup =
        !fchown(File, Old.st_uid, Old.st_gid) || !fchown(File, -1, Old.st_gid);
    copyAttributes(Target, File);
    fchmod(File, Old.st_mode & ALLPERMS);
  }
  std::error_code Code = writeAndSync(File, Text);
  if (close(File) && !Code)
    Code = errnoAsErrorCode();
  if (!Code)
    return Error::success();
  unlink(Staged.c_str());
  return cannotWrite(Target, Code);
}

Error moveIntoPlace(const std::string &Staged, const std::string &Target) {
  if (const std::error_code Code = sys::fs::rename(Staged, Target)) {
    unlink(Staged.c_str());
    return cannotWrite(Target, Code);
  }
  syncName(Target);
  return Error::success();
}

Error saveFile(StringRef Path, StringRef Text) {
  if (Path == "-" || (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path)))
    return replaceFile(Path, Text);
  const std::string Existing = realPath(Path);
  const std::string Target = Existing.empty() ? absolutePath(Path) : Existing;
  SmallString<32> Name;
  sys::fs::createUniquePath("/.regtrim-new-%%%%%%%%%%%%", Name, false);
  const std::string Staged = (sys::path::parent_path(Target) + Name).str();
  const Uninterrupted Step;
  if (Error Failed = stageFile(Staged, Target, Text))
    return Failed;
  return moveIntoPlace(Staged, Target);
}

} // namespace regtrim
