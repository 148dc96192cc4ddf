// What a recording holds. This module is linked into users' programs, so it has
// no LLVM in it, and fails by throwing std::runtime_error.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace regtrim {

class BlobStore;

/// Device memory is stored, mapped and restored in aligned pages of this size.
constexpr uint64_t PageBytes = 2U << 20;
/// Fills what no buffer covers in a page, so that a stray zero shows.
constexpr char GapByte = 0x5A;

struct LaunchShape {
  std::array<unsigned, 3> Grid = {}, Block = {};
  unsigned DynamicShared = 0;
  auto operator<=>(const LaunchShape &) const = default;

  unsigned blockThreads() const { return Block[0] * Block[1] * Block[2]; }
  double threads() const {
    return 1.0 * Grid[0] * Grid[1] * Grid[2] * blockThreads();
  }
};

struct DeviceBuffer {
  uint64_t Address = 0, Bytes = 0;
  std::string Variable; ///< The symbol, for a variable of the kernel's module.
  auto operator<=>(const DeviceBuffer &) const = default;
};

using Bytes = std::vector<unsigned char>;
/// Blob ids by the page's address.
using PageTable = std::map<uint64_t, std::string>;

/// A texture or a surface. The bytes are those of the driver's own structs.
struct TextureObject {
  uint64_t Handle = 0;
  Bytes Resource;
  Bytes Sampling; ///< Empty for a surface.
  Bytes View;     ///< Empty if it has none.
  Bytes Array;    ///< Empty if the object reads plain device memory.
  /// The buffer that holds the array's elements, row after row.
  uint64_t ElementsAt = 0;
};

/// All that it takes to run one launch again.
struct Capture {
  LaunchShape Shape;
  std::vector<Bytes> Arguments;
  std::map<int, int> FunctionAttributes; ///< By CUfunction_attribute.
  std::map<int, Bytes> LaunchAttributes; ///< By CUlaunchAttributeID.
  std::map<int, uint64_t> Limits;        ///< By CUlimit.
  int CacheConfig = 0;
  std::vector<DeviceBuffer> Buffers; ///< By address.
  PageTable Pages;
  /// The pages that the launch changed. Only their ids are kept. Empty for a
  /// launch in a graph, whose own changes cannot be seen.
  PageTable Written;
  std::vector<TextureObject> Textures;

  bool isCooperative() const;
};

struct RecordedLaunch {
  std::string CaptureId;
  LaunchShape Shape;
  /// Its part of the time of all the program's launches of this shape.
  uint64_t Nanoseconds = 0;
  uint64_t LongestNanoseconds = 0;
};

struct RecordedKernel {
  std::string Symbol;
  int Registers = 0;
  unsigned LargestBlock = 0;
  uint64_t LaunchCount = 0, Nanoseconds = 0;
  std::vector<RecordedLaunch> Launches;
  std::string Obstacle; ///< Why there are none.

  /// The part of its time that it spent in the shapes of those launches.
  double coverage() const;
};

struct Manifest {
  std::string Device;
  std::vector<RecordedKernel> Kernels; ///< The most time first.
  std::vector<std::string> Warnings;
  uint64_t StoredBytes = 0;

  double shareOf(const RecordedKernel &Kernel) const;
};

/// Checks the version, the checksum, and that no data is missing.
Manifest readManifest(const std::filesystem::path &Directory);
void writeManifest(const std::filesystem::path &Directory,
                   const Manifest &Contents);
bool hasManifest(const std::filesystem::path &Directory);

/// Returns its id.
std::string storeCapture(BlobStore &Store, const Capture &Launch);
Capture loadCapture(const BlobStore &Store, const std::string &Id);

/// The ids of the captures of \p Kernels, and of their pages.
std::set<std::string> blobsOf(const std::vector<RecordedKernel> &Kernels,
                              const BlobStore &Store);

} // namespace regtrim
