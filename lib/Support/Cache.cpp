// Each entry of the cache is one file, which starts with its checksum.
#include "regtrim/Support/Cache.h"

#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace regtrim {

Digest &Digest::add(StringRef Part) {
  Hasher.update(utostr(Part.size()) + ":");
  Hasher.update(Part);
  return *this;
}

std::string Digest::hex() {
  return toHex(Hasher.final<16>(), /*LowerCase=*/true);
}

Cache::Cache(std::string Path) : Directory(std::move(Path)) {
  if (Directory.empty() || sys::fs::create_directories(Directory))
    return;
  CachePruningPolicy Policy;
  unsigned Mebibytes = 0;
  if (!to_integer(sys::Process::GetEnv("REGTRIM_CACHE_MIB").value_or(""),
                  Mebibytes, 10) ||
      !Mebibytes)
    Mebibytes = 256;
  Policy.MaxSizeBytes = uint64_t{Mebibytes} << 20;
  // Pruning reads the whole directory, which runs in quick succession can skip.
  Policy.Interval = std::chrono::minutes(1);
  pruneCache(Directory, Policy);
}

std::string Cache::defaultDirectory() {
  if (auto Chosen = sys::Process::GetEnv("REGTRIM_CACHE_DIR"))
    return *Chosen;
  SmallString<128> Base;
  return sys::path::cache_directory(Base) ? (Base + "/regtrim").str() : "";
}

// pruneCache looks only at files with this prefix.
std::string Cache::pathOf(StringRef Key) const {
  return (Directory + "/llvmcache-" + Key).str();
}

/// It covers the key, so that one entry cannot pass for another.
static std::string checksumLine(StringRef Key, StringRef Text) {
  return Digest().add(Key).add(Text).hex() + "\n";
}

std::optional<std::string> Cache::load(StringRef Key) const {
  if (Directory.empty())
    return std::nullopt;
  const std::string Entry =
      expectedToOptional(readFile(pathOf(Key))).value_or("");
  const StringRef Text = StringRef(Entry).split('\n').second;
  if (!Entry.starts_with(checksumLine(Key, Text)))
    return std::nullopt;
  return Text.str();
}

void Cache::store(StringRef Key, StringRef Text) const {
  if (!Directory.empty())
    consumeError(
        replaceFile(pathOf(Key), checksumLine(Key, Text) + Text.str()));
}

} // namespace regtrim
