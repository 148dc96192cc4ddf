// Writes, finds and removes journals, which are locked JSON files.
#include "regtrim/Patch/Journal.h"

#include "regtrim/Support/DurableFile.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
namespace fs = std::filesystem;

namespace regtrim {

static constexpr StringLiteral Prefix = ".regtrim-journal-";
static constexpr int Layout = 1;

static struct stat statusOf(int File) {
  struct stat Status = {};
  fstat(File, &Status);
  return Status;
}

static fs::path folderOf(const std::string &Path) {
  return fs::path(Path).parent_path();
}

/// The links beside the other files, each with what it points to.
static std::map<fs::path, fs::path> linksTo(const fs::path &Path,
                                            ArrayRef<FileChange> Changes) {
  std::map<fs::path, fs::path> Links;
  for (const FileChange &Each : Changes)
    if (const fs::path Folder = folderOf(Each.File); Folder != folderOf(Path))
      Links[Folder / Path.filename()] = Path.lexically_relative(Folder);
  return Links;
}

std::string Journal::stateDirectory() {
  if (const auto State = sys::Process::GetEnv("XDG_STATE_HOME");
      State && State->starts_with('/'))
    return *State + "/regtrim";
  SmallString<128> Home;
  return sys::path::home_directory(Home) && !Home.empty()
             ? (Home + "/.local/state/regtrim").str()
             : "";
}

// Paths are relative, as a container may mount the files elsewhere next time.
// The inode tells a journal from a copy that came with someone else's sources.
std::string Journal::encode() const {
  json::Array Files;
  for (const FileChange &Each : Changes)
    Files.push_back(json::Array{
        toHex(fs::path(Each.File).lexically_relative(folderOf(Path)).string()),
        toHex(Each.Before), toHex(Each.After)});
  return formatv(
      "{0}", json::Value(json::Object{{"version", Layout},
                                      {"inode", utostr(statusOf(File).st_ino)},
                                      {"trial", Is == Kind::Trial},
                                      {"files", std::move(Files)}}));
}

Expected<Journal> Journal::begin(Kind Is, ArrayRef<FileChange> Changes) {
  assert(!Changes.empty() && "a journal lies beside its first file");
  const fs::path Folder = folderOf(Changes.front().File);
  auto CannotWrite = [&](std::error_code Code) {
    return failure("cannot write beside '{0}': {1}",
                   displayPath(Changes.front().File), Code.message());
  };
  std::string Path = Folder / (Prefix + "XXXXXX").str();
  const int File = mkostemp(Path.data(), O_CLOEXEC);
  if (File < 0)
    return CannotWrite(errnoAsErrorCode());
  Journal Result(Path, File);
  sys::RetryAfterSignal(-1, ::flock, File, LOCK_EX);
  // Another run took it for abandoned before it was locked.
  if (!statusOf(File).st_nlink)
    return begin(Is, Changes);
  Result.Is = Is;
  Result.Changes = Changes;

  // Each link is one more way to find the journal: none is needed.
  auto Links = linksTo(Path, Changes);
  if (const fs::path State = stateDirectory();
      !State.empty() && !sys::fs::create_directories(State.string()))
    Links[State / fs::path(Path).filename()] = Path;
  for (const auto &[Link, Target] : Links)
    if (!symlink(Target.c_str(), Link.c_str()))
      syncName(Link.string());

  if (const std::error_code Code = writeAndSync(File, Result.encode())) {
    Result.end();
    return CannotWrite(Code);
  }
  syncName(Path);
  return Result;
}

std::optional<Journal> Journal::adopt(const std::string &Path) {
  const int File = open(Path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (File < 0)
    return std::nullopt;
  Journal Result(Path, File);
  if (flock(File, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
    return std::nullopt;
  const struct stat Status = statusOf(File);
  if (!Status.st_nlink || Status.st_uid != geteuid() ||
      !S_ISREG(Status.st_mode))
    return std::nullopt;
  const auto Text = expectedToOptional(readFile(Path));
  if (!Text)
    return std::nullopt;
  const auto Record = expectedToOptional(parseJson(*Text));
  if (!Record) {
    // It was cut short, and nothing is changed before it is whole.
    Result.end();
    return std::nullopt;
  }

  json::Path::Root Top;
  json::ObjectMapper Fields(*Record, Top);
  int Version = 0;
  std::string Inode;
  bool IsTrial = false;
  std::vector<std::vector<std::string>> Files;
  if (!Fields || !Fields.map("version", Version) || Version != Layout ||
      !Fields.map("inode", Inode) || Inode != utostr(Status.st_ino) ||
      !Fields.map("trial", IsTrial) || !Fields.map("files", Files))
    return std::nullopt;
  Result.Is = IsTrial ? Kind::Trial : Kind::Patch;
  for (const std::vector<std::string> &Entry : Files) {
    FileChange &Change = Result.Changes.emplace_back();
    if (Entry.size() != 3 || !tryGetFromHex(Entry[0], Change.File) ||
        !tryGetFromHex(Entry[1], Change.Before) ||
        !tryGetFromHex(Entry[2], Change.After))
      return std::nullopt;
    Change.File = (folderOf(Path) / Change.File).lexically_normal();
  }
  return Result;
}

std::set<std::string> Journal::find(const std::set<std::string> &Directories) {
  std::set<std::string> Found;
  for (const std::string &Directory : Directories) {
    std::error_code Code, Why;
    for (fs::directory_iterator Next(Directory, Code), End;
         !Code && Next != End; Next.increment(Code)) {
      if (!Next->path().filename().string().starts_with(Prefix))
        continue;
      const fs::path Real = fs::canonical(Next->path(), Why);
      if (Why == std::errc::no_such_file_or_directory)
        unlink(Next->path().c_str());
      else if (Real.filename() == Next->path().filename())
        Found.insert(Real);
    }
  }
  return Found;
}

Journal::Journal(Journal &&Other) noexcept
    : Path(std::move(Other.Path)), File(std::exchange(Other.File, -1)),
      Is(Other.Is), Changes(std::move(Other.Changes)) {}

Journal::~Journal() {
  if (File >= 0)
    close(File);
}

void Journal::end() {
  for (size_t Index = 0; Index < Changes.size(); ++Index)
    unlink(stagedName(Index).c_str());
  for (const auto &[Link, Target] : linksTo(Path, Changes))
    unlink(Link.c_str());
  unlink(Path.c_str());
  syncName(Path);
  if (const fs::path State = stateDirectory(); !State.empty())
    unlink((State / fs::path(Path).filename()).c_str());
}

std::string Journal::stagedName(size_t Index) const {
  return folderOf(Changes[Index].File) /
         formatv(".regtrim-new-{0}-{1}", StringRef(Path).rsplit('-').second,
                 Index)
             .str();
}

Error Journal::write(size_t Index, StringRef Text) const {
  const std::string Staged = stagedName(Index);
  unlink(Staged.c_str());
  // The name may have become a link since the journal was written.
  const std::string Target = realPath(Changes[Index].File);
  if (Error Failed = stageFile(Staged, Target, Text))
    return Failed;
  return moveIntoPlace(Staged, Target);
}

} // namespace regtrim
