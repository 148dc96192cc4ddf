// Puts recorded memory back on the GPU.
#pragma once

#include "Gpu.h"
#include "Textures.h"
#include "regtrim/Recording/BlobStore.h"
#include "regtrim/Recording/Manifest.h"

#include <optional>

namespace regtrim {

/// The memory of one capture at a time, at its recorded addresses, so that
/// pointers stored in it hold. Each page has a pristine copy on the GPU.
class CaptureMemory {
public:
  /// Reserves the recorded addresses, so it must come before any allocation.
  explicit CaptureMemory(const std::filesystem::path &Recording);

  /// The live pages are undefined until they are restored.
  void load(const std::string &CaptureId);

  const Capture &capture() const { return Current; }
  /// Each live page with its pristine copy, by address.
  const std::vector<PagePair> &pages() const { return Pairs; }
  CUdeviceptr pristine(uint64_t Address) const;
  const Textures &textures() const { return *Objects; }

private:
  /// Ends by beginnings.
  using Ranges = std::map<uint64_t, uint64_t>;

  void map(const Ranges &Runs);
  void makeRoom();
  void fetchPages();

  const BlobStore Store;
  Ranges Mapped;
  std::string CurrentId;
  Capture Current;
  std::vector<PagePair> Pairs;
  /// By blob id. Captures share most of their pages.
  std::map<std::string, DeviceMemory> Pristine;
  std::optional<Textures> Objects;
};

} // namespace regtrim
