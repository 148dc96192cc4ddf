// Finds the files that each unit reads.
#pragma once

#include "regtrim/Toolchain/Unit.h"
#include "llvm/ADT/StringSet.h"

namespace regtrim {

struct Preprocessing;

/// Finds out what units read. An earlier run's answer stands while those files
/// have the same contents and no new one hides any of them. Each file is read
/// once. Thread-safe.
class Scanner {
public:
  /// \p Unsaved takes the place of files on disk.
  explicit Scanner(const Cache &Results, Sources Unsaved = {})
      : Results(Results), Unsaved(std::move(Unsaved)),
        Environment(toolEnvironment()) {}

  /// Completes \p Source, whose fields up to ExtraFlags are set. Fails with the
  /// compiler's own diagnostics if preprocessing does.
  llvm::Expected<Unit> scan(Unit Source);

  /// Whether some unit has read the file with this real path as a system
  /// header.
  bool isSystemHeader(llvm::StringRef File);

  /// The hash of the file at \p Path on disk, as the scans have seen it.
  const std::string &hashOf(const std::string &Path) {
    return stateOf(Path).Hash;
  }

private:
  struct FileState {
    std::string Real; ///< Empty if there is no such file.
    /// With the directory's links followed, but not the file's own.
    std::string Place;
    std::string Hash;
  };
  /// \p Texts take the place of files on disk.
  llvm::Expected<Unit> scanVersion(Unit Source, const Sources &Texts);
  const FileState &stateOf(const std::string &Path);
  const llvm::StringSet<> &entriesOf(const std::string &Directory);
  /// A hash of the user's files that an #include could find in place of one
  /// that it found before.
  std::string hashOfAlternatives(const Preprocessing &Found,
                                 const Unit &Source);
  Unit complete(Unit Source, const Preprocessing &Found,
                llvm::StringRef Command, std::vector<llvm::StringRef> &System);

  const Cache &Results;
  const Sources Unsaved;
  const std::string Environment;
  Memo<FileState> Files;
  Memo<llvm::StringSet<>> Listings;
  std::mutex SystemLock;
  llvm::StringSet<> SystemHeaders;
};

} // namespace regtrim
