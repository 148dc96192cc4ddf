// Lets a later run finish or undo the writes of one that was killed.
#pragma once

#include "regtrim/Core/Report.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace regtrim {

/// A record on disk of changes that are under way, with both texts of each
/// file. It lies beside the first file, and is locked while its run lives.
/// Links to it lie beside the others, and in the user's state directory.
class Journal {
public:
  enum class Kind : char {
    Patch, ///< To be kept if it is whole.
    Trial  ///< Never to be kept.
  };

  /// Once this returns, the record survives a crash. There must be a change.
  static llvm::Expected<Journal> begin(Kind Is,
                                       llvm::ArrayRef<FileChange> Changes);

  /// Takes over from a run that died. Absent if the run lives, had changed
  /// nothing yet, or the journal was not written here by this user.
  static std::optional<Journal> adopt(const std::string &Path);

  /// Those with a name in one of \p Directories, by real path.
  static std::set<std::string> find(const std::set<std::string> &Directories);
  /// Where each run of this user's notes its journals; may be empty.
  static std::string stateDirectory();

  Journal(Journal &&Other) noexcept;
  /// Leaves the record for the next run, unless end() was called.
  ~Journal();

  /// Removes the record and whatever is still staged.
  void end();

  Kind kind() const { return Is; }
  llvm::ArrayRef<FileChange> changes() const { return Changes; }
  const std::string &path() const { return Path; }
  /// Where new text for a change's file waits to be moved into place.
  std::string stagedName(size_t Index) const;
  /// Puts \p Text in a change's file, in one step.
  llvm::Error write(size_t Index, llvm::StringRef Text) const;

private:
  Journal(std::string Path, int File) : Path(std::move(Path)), File(File) {}
  std::string encode() const;

  std::string Path;
  int File;
  Kind Is = Kind::Patch;
  std::vector<FileChange> Changes;
};

/// Leaves the files of \p Record with all of its changes or none, and ends it.
/// It overwrites only text that the journal holds. Returns what the user should
/// be told, if anything. After a failure the journal is still there.
llvm::Expected<std::string> resolveJournal(Journal &Record);

struct Recovery {
  std::vector<std::string> Messages;
  bool Failed = false; ///< A journal is left for a later run.
};

/// Resolves the journals that killed runs have left in or beside \p Paths.
Recovery recoverPatches(llvm::ArrayRef<std::string> Paths);

} // namespace regtrim
