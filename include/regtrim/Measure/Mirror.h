#pragma once

#include "regtrim/Git/TreeEdits.h"
#include "regtrim/Support/Files.h"

#include <memory>
#include <optional>

namespace regtrim {

/// The file system as another version of the sources has it: each path is the
/// same below a directory of regtrim's own. What a build reads is copied, and
/// all else is a link to the original. It throws what std::filesystem throws.
class Mirror {
public:
  /// The compile cache is keyed on paths, so if it can, the mirror of one
  /// project is always at one place in \p CacheDirectory.
  static llvm::Expected<std::unique_ptr<Mirror>>
  create(TreeEdits Edits, const std::string &CacheDirectory);
  Mirror(const Mirror &) = delete;
  ~Mirror();

  /// These take effect at the next lay(), and return whether they add anything.
  bool addFile(const std::string &Spelled);
  bool addDirectory(const std::string &Spelled);
  /// With all the files below it.
  void addTree(const std::string &Directory);

  llvm::Error lay() const;

  std::string inside(llvm::StringRef Path) const { return Top + Path.str(); }
  bool holds(llvm::StringRef Path) const;
  /// \p Text with each path in the mirror turned into the original's.
  std::string outside(llvm::StringRef Text) const;

  const TreeEdits Edits;

private:
  explicit Mirror(TreeEdits Edits) : Edits(std::move(Edits)) {}
  bool open(llvm::StringRef RealDirectory);
  llvm::Error write(const std::string &Path, llvm::StringRef Text) const;
  void link(const std::string &Path, const std::string &Target) const;

  std::string Top;
  int Lock = -1;
  std::optional<ScratchDirectory> Scratch;
  std::set<std::string> Copied, Opened; ///< Real paths.
  std::set<std::string> Walked;         ///< Directories as they were spelled.
};

} // namespace regtrim
