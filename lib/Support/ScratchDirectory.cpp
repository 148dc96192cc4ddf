// All temporary directories of a run are in its workspace, which goes at
// shutdown. The run locks a file there, and the kernel drops the lock however
// the run ends. So a workspace that can be locked is abandoned, and is removed.
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Shutdown.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
namespace fs = std::filesystem;

namespace regtrim {

static constexpr const char *LockName = "lock";

/// It names the host, as not every shared file system shares its locks.
static std::string namePrefix() {
  char Host[256] = {};
  gethostname(Host, sizeof Host - 1);
  return formatv("regtrim-run-{0:x-8}-",
                 static_cast<uint32_t>(xxh3_64bits(StringRef(Host))));
}

static int openLock(const fs::path &Root) {
  return open((Root / LockName).c_str(),
              O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static bool isLinked(int File) {
  struct stat Status = {};
  return !fstat(File, &Status) && Status.st_nlink;
}

static std::vector<fs::path> entriesOf(const fs::path &Directory) {
  std::vector<fs::path> Entries;
  std::error_code Code;
  for (fs::directory_iterator Next(Directory, Code), End; !Code && Next != End;
       Next.increment(Code))
    Entries.push_back(Next->path());
  return Entries;
}

static void removeIfAbandoned(const fs::path &Root) {
  struct stat Status = {};
  if (lstat(Root.c_str(), &Status) || !S_ISDIR(Status.st_mode) ||
      Status.st_uid != geteuid())
    return;
  const int Lock = openLock(Root);
  if (Lock < 0)
    return;
  if (!flock(Lock, LOCK_EX | LOCK_NB) && isLinked(Lock)) {
    // The lock goes last, or a run that has just made Root could move in.
    std::error_code Ignored;
    for (const fs::path &Entry : entriesOf(Root))
      if (Entry.filename() != LockName)
        fs::remove_all(Entry, Ignored);
    fs::remove(Root / LockName, Ignored);
    rmdir(Root.c_str());
  }
  close(Lock);
}

static void removeOwn(const std::string &Root, int Lock) {
  // NFS keeps a name for a file that is open.
  close(Lock);
  // Another thread may be making a last directory in it.
  std::error_code Ignored;
  for (int Try = 0; Try < 8 && fs::exists(Root, Ignored); ++Try)
    fs::remove_all(Root, Ignored);
}

static ErrorOr<std::string> createWorkspace(const std::string &Parent) {
  const std::string Prefix = namePrefix();
  for (const fs::path &Entry : entriesOf(Parent))
    if (Entry.filename().string().starts_with(Prefix))
      removeIfAbandoned(Entry);
  // Another run may take the directory for abandoned before it is locked.
  while (true) {
    std::string Root = fs::path(Parent) / (Prefix + "XXXXXX");
    if (!mkdtemp(Root.data()))
      return errnoAsErrorCode();
    const int Lock = openLock(Root);
    if (Lock < 0 && errno == ENOENT)
      continue;
    if (Lock < 0) {
      const std::error_code Code = errnoAsErrorCode();
      rmdir(Root.c_str());
      return Code;
    }
    // Where there are no locks, no other run gets one either.
    if ((!flock(Lock, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK) &&
        isLinked(Lock)) {
      atShutdown([Root, Lock] { removeOwn(Root, Lock); });
      return Root;
    }
    close(Lock);
  }
}

Expected<ScratchDirectory> ScratchDirectory::create() {
  const Uninterrupted Step;
  SmallString<128> Parent;
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, Parent);
  if (Parent.empty())
    Parent = "/tmp";
  static const auto *const Workspace =
      new ErrorOr<std::string>(createWorkspace(absolutePath(Parent)));
  if (!*Workspace)
    return failure("cannot create a temporary directory in '{0}': {1}", Parent,
                   Workspace->getError().message());
  std::string Root = **Workspace + "/XXXXXX";
  if (!mkdtemp(Root.data()))
    return failure("cannot create a temporary directory: {0}",
                   errnoAsErrorCode().message());
  return ScratchDirectory(Root);
}

Expected<ScratchDirectory> ScratchDirectory::createIn(StringRef Parent) {
  std::string Root = absolutePath(Parent) + "/.regtrim-XXXXXX";
  std::error_code Code = sys::fs::create_directories(Parent);
  if (!Code && !mkdtemp(Root.data()))
    Code = errnoAsErrorCode();
  if (Code)
    return failure("cannot write in '{0}': {1}", Parent, Code.message());
  return ScratchDirectory(Root);
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code Ignored;
  if (!Root.empty())
    std::filesystem::remove_all(Root, Ignored);
}

std::string ScratchDirectory::path(StringRef Name) const {
  return (Root + "/" + Name).str();
}

} // namespace regtrim
