// The folder that holds a recording's pages and captures.
#pragma once

#include <atomic>
#include <filesystem>
#include <set>
#include <string>

namespace regtrim {

/// Compressed files named by the hash of their contents, which is both their
/// checksum and how equal pages are shared. put and get are thread-safe.
class BlobStore {
public:
  /// The blobs of the recording in \p Recording.
  explicit BlobStore(const std::filesystem::path &Recording);

  static std::string idOf(std::string_view Contents);
  std::string put(std::string_view Contents);
  std::string get(const std::string &Id) const;

  /// Moves a blob here from a store on the same file system.
  void take(const BlobStore &Other, const std::string &Id);
  void keepOnly(const std::set<std::string> &Ids);
  /// The size of the files, as last counted plus what was put since.
  uint64_t storedBytes() const { return Stored; }
  uint64_t storedBytes(const std::string &Id) const;

private:
  std::filesystem::path pathOf(const std::string &Id) const;
  std::set<std::string> list() const;
  void count();

  std::filesystem::path Folder;
  std::atomic<uint64_t> Stored = 0;
};

/// Writes a file so that it is never seen half-written.
void writeWhole(const std::filesystem::path &Path, std::string_view Contents);

} // namespace regtrim
