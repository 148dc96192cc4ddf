// New text goes to a file beside the target, which a rename puts in place.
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

static Error writeThrough(const std::string &Path, StringRef Text) {
  // Otherwise a FIFO that nothing reads would keep regtrim waiting for ever.
  const int File =
      open(Path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (File < 0)
    return errno == ENXIO
               ? failure("cannot write '{0}': nothing reads from it", Path)
               : cannotWrite(Path, errnoAsErrorCode());
  fcntl(File, F_SETFL, O_WRONLY);
  const std::error_code Code = writeAndSync(File, Text);
  close(File);
  return Code ? cannotWrite(Path, Code) : Error::success();
}

/// The standard output or error, if \p Path leads to it; otherwise null.
static raw_ostream *standardStreamAt(StringRef Path) {
  auto LeadsTo = [&](int Stream) {
    sys::fs::file_status Named, Open;
    return !sys::fs::status(Path, Named) && !sys::fs::status(Stream, Open) &&
           sys::fs::equivalent(Named, Open);
  };
  if (Path == "-" || LeadsTo(STDOUT_FILENO))
    return &outs();
  return LeadsTo(STDERR_FILENO) ? &errs() : nullptr;
}

Error saveFile(StringRef Path, StringRef Text) {
  if (raw_ostream *Stream = standardStreamAt(Path)) {
    *Stream << Text;
    return Error::success();
  }
  if (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path))
    return writeThrough(Path.str(), Text);
  const std::string Target = destinationOf(Path);
  if (sys::fs::is_symlink_file(Target))
    return cannotWrite(
        Path, std::make_error_code(std::errc::too_many_symbolic_link_levels));
  SmallString<32> Name;
  sys::fs::createUniquePath("/.regtrim-new-%%%%%%%%%%%%", Name,
                            /*MakeAbsolute=*/false);
  const std::string Staged = (sys::path::parent_path(Target) + Name).str();
  const Uninterrupted Step;
  if (Error Failed = stageFile(Staged, Target, Text))
    return Failed;
  return moveIntoPlace(Staged, Target);
}

} // namespace regtrim
