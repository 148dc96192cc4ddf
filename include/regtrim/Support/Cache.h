// Keeps results on disk between runs, under a hash of their inputs.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/BLAKE3.h"

#include <optional>
#include <string>

namespace regtrim {

/// A hash of a sequence of strings, in which their boundaries count.
class Digest {
public:
  Digest &add(llvm::StringRef Part);
  std::string hex();

private:
  llvm::BLAKE3 Hasher;
};

/// Texts by key in a directory, safe under concurrent runs. Trouble with the
/// directory only costs time, so none is reported. Each entry has a checksum,
/// and one that is damaged counts as absent.
class Cache {
public:
  /// With an empty \p Directory nothing is stored.
  explicit Cache(std::string Directory);

  /// $REGTRIM_CACHE_DIR, else `regtrim` in the user's cache directory.
  static std::string defaultDirectory();

  std::optional<std::string> load(llvm::StringRef Key) const;
  void store(llvm::StringRef Key, llvm::StringRef Text) const;

private:
  std::string pathOf(llvm::StringRef Key) const;
  std::string Directory;
};

} // namespace regtrim
