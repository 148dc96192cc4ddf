// Shows a compiler other text than is on disk, and touches none of the user's
// files. nvcc has no virtual file system, so the overlay is a real directory in
// which every file has its usual path: /src/a.cu becomes ROOT/src/a.cu.
#pragma once

#include "llvm/Support/Error.h"

#include <map>
#include <set>
#include <string>

namespace regtrim {

struct FileContent {
  enum class Kind : char { Absent, File, Link } Is = Kind::Absent;
  std::string Text; ///< The text of a file, or the target of a link.
};

/// What differs from the disk, by absolute path in a real directory.
using FileEdits = std::map<std::string, FileContent>;

FileEdits asFileEdits(const std::map<std::string, std::string> &Texts);

class Overlay {
public:
  /// What the overlay holds besides the edits.
  enum class Layout : char {
    /// Links to the added files. It is quick, but all reads must be known.
    AddedFiles,
    /// Links to everything, for text that may include any file.
    AllFiles,
    /// The same with copies of the added files, whose real paths are then in
    /// the overlay too. Includes by absolute path are redirected.
    AllFilesWithCopies
  };

  /// \p Root is deleted by write(), and need not exist.
  Overlay(std::string Root, FileEdits Edits, Layout Holds);

  /// Each takes an absolute path as a compiler spells it, makes that spelling
  /// stay in the overlay, and returns whether the next write() gains anything.
  bool addFile(const std::string &Spelled);
  bool addDirectory(const std::string &Spelled);
  /// Adds all the files below \p Directory. It throws as std::filesystem does.
  void addTree(const std::string &Directory);

  llvm::Error write() const;

  const FileEdits &edits() const { return Edits; }
  std::string inside(llvm::StringRef Path) const { return Root + Path.str(); }
  bool holds(llvm::StringRef Path) const;
  /// Whether the overlay, once written, decides what is at this path.
  bool covers(llvm::StringRef Path) const;
  /// \p Text with each path in the overlay turned into the original's.
  std::string outside(llvm::StringRef Text) const;

private:
  bool addRealDirectory(llvm::StringRef Directory);
  bool isReplaced(llvm::StringRef Path) const;
  llvm::Error writeText(const std::string &Path, llvm::StringRef Text) const;
  llvm::Error writeTexts() const;
  void link(const std::string &Path, const std::string &Target) const;
  void linkAddedFiles() const;
  void linkAllFiles() const;

  const std::string Root;
  const FileEdits Edits;
  const Layout Holds;
  std::set<std::string> Files, Directories; ///< By real path.
  std::set<std::string> Spellings; ///< Of those, and of the ways to them.
};

} // namespace regtrim
