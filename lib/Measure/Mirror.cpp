#include "regtrim/Measure/Mirror.h"

#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;
namespace fs = std::filesystem;

namespace regtrim {

using Kind = TreeEdits::Content::Kind;

Expected<std::unique_ptr<Mirror>>
Mirror::create(TreeEdits Edits, const std::string &CacheDirectory) {
  std::unique_ptr<Mirror> Self(new Mirror(std::move(Edits)));
  if (const std::string Home =
          CacheDirectory.empty() ? "" : realPath(CacheDirectory);
      !Home.empty() && Home.find_first_of("$`\",") == std::string::npos) {
    const std::string Place =
        Home + "/mirror-" + Digest().add(Self->Edits.Root).hex().substr(0, 16);
    Self->Lock =
        ::open((Place + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (Self->Lock >= 0 && flock(Self->Lock, LOCK_EX | LOCK_NB) == 0)
      Self->Top = Place;
  }
  if (Self->Top.empty()) {
    auto Created = ScratchDirectory::create();
    if (!Created)
      return Created.takeError();
    Self->Top = realPath(Created->path("")) + "/mirror";
    Self->Scratch.emplace(std::move(*Created));
  }
  for (const auto &[Path, Content] : Self->Edits.Files) {
    StringRef Folder = sys::path::parent_path(Path);
    // Unless it is a file or a link in this version.
    while (Content.Is == Kind::Absent &&
           Self->Edits.Files.contains(Folder.str()))
      Folder = sys::path::parent_path(Folder);
    Self->open(Folder);
  }
  return Self;
}

Mirror::~Mirror() {
  std::error_code Ignored;
  if (!Top.empty())
    fs::remove_all(Top, Ignored);
  if (Lock >= 0)
    close(Lock);
}

bool Mirror::open(StringRef RealDirectory) {
  const size_t Known = Opened.size();
  for (StringRef Up = RealDirectory; !Up.empty();
       Up = sys::path::parent_path(Up))
    Opened.emplace(Up);
  return Opened.size() > Known;
}

bool Mirror::addDirectory(const std::string &Spelled) {
  // Each link on the way is then the mirror's own.
  bool Adds = false;
  for (StringRef Up = Spelled; !Up.empty() && Walked.emplace(Up).second;
       Up = sys::path::parent_path(Up))
    Adds |= open(realPath(Up));
  return Adds;
}

bool Mirror::addFile(const std::string &Spelled) {
  const std::string Real = realPath(Spelled);
  bool Adds = addDirectory(sys::path::parent_path(Spelled).str());
  Adds |= open(sys::path::parent_path(Real));
  return (!Real.empty() && Copied.insert(Real).second) || Adds;
}

void Mirror::addTree(const std::string &Directory) {
  for (fs::recursive_directory_iterator Entry(Directory), End; Entry != End;
       ++Entry)
    if (Entry->path().filename() == ".git" || Entry->path() == Top)
      Entry.disable_recursion_pending();
    else if (Entry->is_regular_file())
      addFile(Entry->path());
}

Error Mirror::write(const std::string &Path, StringRef Text) const {
  // CMake's unity builds and precompiled headers include by absolute path.
  constexpr StringLiteral Include = "#include \"";
  return replaceFile(inside(Path), join(split(Text, (Include + "/").str()),
                                        Include.str() + Top + "/"));
}

void Mirror::link(const std::string &Path, const std::string &Target) const {
  fs::create_symlink(Target.starts_with("/") ? inside(Target) : Target,
                     inside(Path));
}

Error Mirror::lay() const {
  // Links come last, so that nothing is ever written through one.
  fs::remove_all(Top);
  auto IsReplaced = [&](StringRef Path) {
    for (; !Path.empty(); Path = sys::path::parent_path(Path))
      if (const auto Found = Edits.Files.find(Path.str());
          Found != Edits.Files.end() && Found->second.Is != Kind::Absent)
        return true;
    return false;
  };
  for (const std::string &Folder : Opened)
    if (!IsReplaced(Folder))
      fs::create_directories(inside(Folder));
  for (const std::string &File : Copied) {
    if (Edits.Files.contains(File) || IsReplaced(File))
      continue;
    auto Text = readFile(File);
    if (Error Failed = Text ? write(File, *Text) : Text.takeError())
      return Failed;
  }
  for (const auto &[Path, Content] : Edits.Files)
    if (Content.Is == Kind::File)
      if (Error Failed = write(Path, Content.Text))
        return Failed;

  for (const auto &[Path, Content] : Edits.Files)
    if (Content.Is == Kind::Link)
      link(Path, Content.Text);
  for (const std::string &Folder : Opened) {
    if (IsReplaced(Folder) || fs::is_symlink(Folder))
      continue;
    // It may be in the other version only, or be passable but not readable.
    std::error_code Unlisted;
    for (const fs::directory_entry &Entry :
         fs::directory_iterator(Folder, Unlisted)) {
      const std::string Path = Entry.path();
      if (Path == Top || Edits.Files.contains(Path) || Opened.contains(Path) ||
          Copied.contains(Path))
        continue;
      std::error_code IsNoLink;
      if (const fs::path Target = fs::read_symlink(Path, IsNoLink); IsNoLink)
        fs::create_symlink(Path, inside(Path));
      else
        link(Path, Target);
    }
  }
  return Error::success();
}

bool Mirror::holds(StringRef Path) const { return isWithin(Path, Top); }

std::string Mirror::outside(StringRef Text) const {
  // Messages give a path below the working directory as a relative one.
  const std::string Whole = join(split(Text, Top), "");
  return join(split(Whole, displayPath(Top)), "");
}

} // namespace regtrim
