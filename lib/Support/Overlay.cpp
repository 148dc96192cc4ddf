// Lays out an overlay: directories first, then texts, and links last, so that
// nothing is ever written through a link to the user's files.
#include "regtrim/Support/Overlay.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;
namespace fs = std::filesystem;

namespace regtrim {

using Kind = FileContent::Kind;

FileEdits asFileEdits(const std::map<std::string, std::string> &Texts) {
  FileEdits Edits;
  for (const auto &[File, Text] : Texts)
    Edits[File] = {Kind::File, Text};
  return Edits;
}

Overlay::Overlay(std::string Root, FileEdits Edits, Layout Holds)
    : Root(std::move(Root)), Edits(std::move(Edits)), Holds(Holds) {
  assert(this->Root.size() > 1 && "without a root, edits would hit the disk");
  for (const auto &[Path, Content] : this->Edits) {
    StringRef Folder = sys::path::parent_path(Path);
    // The directory of an absent file may have become a file or a link.
    while (Content.Is == Kind::Absent && this->Edits.contains(Folder.str()))
      Folder = sys::path::parent_path(Folder);
    addRealDirectory(Folder);
  }
}

bool Overlay::addRealDirectory(StringRef Directory) {
  const size_t Known = Directories.size();
  for (StringRef Up = Directory; !Up.empty(); Up = sys::path::parent_path(Up))
    Directories.emplace(Up);
  return Directories.size() > Known;
}

bool Overlay::addDirectory(const std::string &Spelled) {
  // Each link on the way is then the overlay's own.
  bool Adds = false;
  for (StringRef Up = Spelled; !Up.empty() && Spellings.emplace(Up).second;
       Up = sys::path::parent_path(Up))
    Adds |= addRealDirectory(realPath(Up));
  return Adds;
}

bool Overlay::addFile(const std::string &Spelled) {
  const std::string Real = realPath(Spelled);
  bool Adds = addDirectory(sys::path::parent_path(Spelled).str());
  if (Real.empty())
    return Adds;
  Spellings.insert({Spelled, Real});
  Adds |= addRealDirectory(sys::path::parent_path(Real));
  return Files.insert(Real).second || Adds;
}

void Overlay::addTree(const std::string &Directory) {
  for (fs::recursive_directory_iterator Entry(Directory), End; Entry != End;
       ++Entry)
    if (Entry->path().filename() == ".git" || Entry->path() == Root)
      Entry.disable_recursion_pending();
    else if (Entry->is_regular_file())
      addFile(Entry->path());
}

/// Whether an edit puts a file or a link at \p Path or above it.
bool Overlay::isReplaced(StringRef Path) const {
  for (; !Path.empty(); Path = sys::path::parent_path(Path))
    if (const auto Found = Edits.find(Path.str());
        Found != Edits.end() && Found->second.Is != Kind::Absent)
      return true;
  return false;
}

Error Overlay::writeText(const std::string &Path, StringRef Text) const {
  if (Holds != Layout::AllFilesWithCopies)
    return replaceFile(inside(Path), Text);
  // CMake's unity builds and precompiled headers include by absolute path.
  constexpr StringLiteral Include = "#include \"";
  return replaceFile(inside(Path), join(split(Text, (Include + "/").str()),
                                        Include.str() + Root + "/"));
}

Error Overlay::writeTexts() const {
  for (const std::string &File : Files) {
    if (Holds != Layout::AllFilesWithCopies || Edits.contains(File) ||
        isReplaced(File))
      continue;
    auto Text = readFile(File);
    if (Error Failed = Text ? writeText(File, *Text) : Text.takeError())
      return Failed;
  }
  for (const auto &[Path, Content] : Edits)
    if (Content.Is == Kind::File)
      if (Error Failed = writeText(Path, Content.Text))
        return Failed;
  return Error::success();
}

void Overlay::link(const std::string &Path, const std::string &Target) const {
  fs::create_symlink(Target.starts_with("/") ? inside(Target) : Target,
                     inside(Path));
}

void Overlay::linkAddedFiles() const {
  for (const fs::path Spelled : Spellings) {
    const std::string Path =
        realPath(Spelled.parent_path().string()) / Spelled.filename();
    if (!fs::exists(Spelled) || Edits.contains(Path) ||
        fs::exists(fs::symlink_status(inside(Path))))
      continue;
    // Every spelling leads to one file, which is what #pragma once needs.
    if (fs::is_symlink(Path))
      link(Path, realPath(Path));
    else
      fs::create_symlink(Path, inside(Path));
  }
}

void Overlay::linkAllFiles() const {
  for (const std::string &Folder : Directories) {
    if (isReplaced(Folder) || fs::is_symlink(Folder))
      continue;
    // It may exist only in the overlay, or be passable but not readable.
    std::error_code Unlisted;
    for (const auto &Entry : fs::directory_iterator(Folder, Unlisted)) {
      const std::string Path = Entry.path();
      if (Path == Root || Edits.contains(Path) || Directories.contains(Path) ||
          (Holds == Layout::AllFilesWithCopies && Files.contains(Path)))
        continue;
      std::error_code IsNoLink;
      if (const fs::path Target = fs::read_symlink(Path, IsNoLink); IsNoLink)
        fs::create_symlink(Path, inside(Path));
      else
        link(Path, Target);
    }
  }
}

Error Overlay::write() const {
  return catching([&]() -> Error {
    fs::remove_all(Root);
    for (const std::string &Folder : Directories)
      if (!isReplaced(Folder))
        fs::create_directories(inside(Folder));
    if (Error Failed = writeTexts())
      return Failed;
    for (const auto &[Path, Content] : Edits)
      if (Content.Is == Kind::Link)
        link(Path, Content.Text);
    if (Holds == Layout::AddedFiles)
      linkAddedFiles();
    else
      linkAllFiles();
    return Error::success();
  });
}

bool Overlay::holds(StringRef Path) const { return isWithin(Path, Root); }

bool Overlay::covers(StringRef Path) const {
  return sys::fs::exists(inside(Path)) ||
         (Holds != Layout::AddedFiles && sys::fs::exists(Path));
}

std::string Overlay::outside(StringRef Text) const {
  // Messages give a path below the working directory as a relative one.
  const std::string Whole = join(split(Text, Root), "");
  return join(split(Whole, displayPath(Root)), "");
}

} // namespace regtrim
