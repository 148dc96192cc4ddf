// Stores blobs with zstd, under their xxHash.
#include "regtrim/Recording/BlobStore.h"

#include <cstring>
#include <fstream>
#include <sstream>
#include <unistd.h>
#include <zstd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace fs = std::filesystem;

namespace regtrim {

static constexpr std::string_view Digits = "0123456789abcdef";
static constexpr size_t IdLength = 32;
/// Far above a page, or the description of a launch that fills any GPU.
static constexpr uint64_t LargestBlob = 64U << 20;

static bool isId(std::string_view Name) {
  return Name.size() == IdLength &&
         Name.find_first_not_of(Digits) == std::string_view::npos;
}

void writeWhole(const fs::path &Path, std::string_view Contents) {
  const fs::path Partial = Path.string() + "." + std::to_string(gettid());
  std::ofstream Out(Partial, std::ios::binary);
  Out << Contents;
  Out.close();
  if (!Out) {
    const std::string Why = std::strerror(errno);
    fs::remove(Partial);
    throw std::runtime_error("cannot write '" + Path.string() + "': " + Why);
  }
  fs::rename(Partial, Path);
}

BlobStore::BlobStore(const fs::path &Recording) : Folder(Recording / "data") {
  count();
}

fs::path BlobStore::pathOf(const std::string &Id) const {
  if (!isId(Id))
    throw std::runtime_error("the recording is damaged: it names no such data");
  return Folder / (Id + ".zst");
}

std::set<std::string> BlobStore::list() const {
  std::set<std::string> Ids;
  if (fs::is_directory(Folder))
    for (const fs::path &File : fs::directory_iterator(Folder))
      if (File.extension() == ".zst" && isId(File.stem().string()))
        Ids.insert(File.stem());
  return Ids;
}

void BlobStore::count() {
  Stored = 0;
  for (const std::string &Id : list())
    Stored += storedBytes(Id);
}

uint64_t BlobStore::storedBytes(const std::string &Id) const {
  return fs::file_size(pathOf(Id));
}

std::string BlobStore::idOf(std::string_view Contents) {
  XXH128_canonical_t Hash;
  XXH128_canonicalFromHash(&Hash,
                           XXH3_128bits(Contents.data(), Contents.size()));
  std::string Id;
  for (const unsigned char Byte : Hash.digest)
    Id += {Digits[Byte >> 4], Digits[Byte & 15]};
  return Id;
}

std::string BlobStore::put(std::string_view Contents) {
  std::string Id = idOf(Contents);
  if (fs::exists(pathOf(Id)))
    return Id;
  std::string Packed(ZSTD_compressBound(Contents.size()), '\0');
  const size_t Size =
      ZSTD_compress(Packed.data(), Packed.size(), Contents.data(),
                    Contents.size(), /*compressionLevel=*/1);
  if (ZSTD_isError(Size))
    throw std::runtime_error(ZSTD_getErrorName(Size));
  fs::create_directories(Folder);
  writeWhole(pathOf(Id), {Packed.data(), Size});
  Stored += Size;
  return Id;
}

std::string BlobStore::get(const std::string &Id) const {
  std::ostringstream File;
  File << std::ifstream(pathOf(Id), std::ios::binary).rdbuf();
  const std::string_view Packed = File.view();
  const uint64_t Size = ZSTD_getFrameContentSize(Packed.data(), Packed.size());
  std::string Contents(Size <= LargestBlob ? Size : 0, '\0');
  if (ZSTD_isError(ZSTD_decompress(Contents.data(), Contents.size(),
                                   Packed.data(), Packed.size())) ||
      idOf(Contents) != Id)
    throw std::runtime_error("the recording is damaged: '" +
                             pathOf(Id).string() +
                             "' is missing or fails its checksum");
  return Contents;
}

void BlobStore::take(const BlobStore &Other, const std::string &Id) {
  fs::create_directories(Folder);
  fs::rename(Other.pathOf(Id), pathOf(Id));
}

void BlobStore::keepOnly(const std::set<std::string> &Ids) {
  for (const std::string &Id : list())
    if (!Ids.contains(Id))
      fs::remove(pathOf(Id));
  count();
}

} // namespace regtrim
