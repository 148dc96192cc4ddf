// How a kernel is launched, as the passes, the search and the gate all see it.
#pragma once

#include "regtrim/Core/Figures.h"

#include <cstdint>

namespace regtrim {

constexpr int WarpSize = 32;
constexpr int MostThreadsInBlock = 1024;
/// The shared memory that a block can have unless the host opts in to more.
constexpr int DefaultSharedLimit = 48 * 1024;
/// The block size assumed for occupancy when nothing suggests another.
constexpr int AssumedBlockSize = 256;

/// The block size that occupancy is computed for.
struct BlockSize {
  enum class Source : char {
    Unknown,
    /// The largest launch that this build shows. There may be larger ones.
    SomeLaunches,
    Option,
    LaunchBounds,
    Launches,
    Attribute ///< __block_size__
  };
  Source From = Source::Unknown;
  int Threads = AssumedBlockSize;
  /// How the size is known, or why it is not.
  std::string Basis;

  /// No launch that can start is larger.
  bool known() const { return From > Source::SomeLaunches; }
};

/// A dim3. What is absent is known only at run time.
struct Extents {
  std::optional<int64_t> X, Y, Z;

  /// Absent unless all three are known. It saturates.
  std::optional<int64_t> volume() const;
};

/// What one launch in the source asks for, in this build.
struct LaunchRequest {
  std::string Place; ///< `file:line`
  Extents Grid, Block;
  std::optional<int64_t> DynamicShared;
};

/// What the attributes of a kernel demand of its launches, in this build.
struct DeclaredLimits {
  std::optional<int> MostThreads;       ///< From __launch_bounds__.
  std::optional<int> MostClusterBlocks; ///< Their third argument.
  /// From __block_size__. The grid of a launch then counts clusters, and its
  /// block is a placeholder.
  std::optional<Extents> Block;
  std::optional<Extents> Cluster;
};

/// What host code sets for a kernel, in this build.
struct HostSettings {
  /// The most dynamic shared memory that it opts in to.
  std::optional<int64_t> DynamicSharedLimit;
  /// Code may set that to a value which is not known.
  bool MayRaiseSharedLimit = false;
  bool MayAllowLargeClusters = false;
  /// The least percentage of shared memory that it prefers to L1 cache.
  std::optional<int> CarveOut;
};

/// One instantiation of a kernel, in one build.
struct LaunchModel {
  BlockSize Block;
  /// The most that a launch is seen to ask for.
  int DynamicShared = 0;
  std::vector<LaunchRequest> Requests;
  /// The largest grid that this build shows, if all that it shows are constant.
  std::optional<int64_t> MostBlocks;
  DeclaredLimits Declared;
  HostSettings Host;
  /// All the blocks of a launch may have to fit on the GPU at once.
  bool MayBeCooperative = false;
  /// It reaches `setmaxnreg`, which waits for ever for registers that the block
  /// did not start with.
  bool SetsRegisterCount = false;
  /// Why more static shared memory might stop a launch, or a build other than
  /// this one.
  std::optional<std::string> WhyNoMoreShared;
};

LaunchModel inSmallerBlocks(LaunchModel Kernel, BlockCut Cut);

/// What an architecture grants one block of a compiled kernel.
struct BlockLimits {
  int Threads = MostThreadsInBlock; ///< Given its registers.
  std::optional<int> Shared;        ///< With the opt-in.
};

/// A sentence for each launch of \p Kernel that cannot start.
std::vector<std::string> failedLaunches(const LaunchModel &Kernel,
                                        const Resources &Used,
                                        const BlockLimits &Limits);

/// Why a launch that \p Before allows might fail with \p After, be it one that
/// the source does not show. Absent if none can.
std::optional<std::string> whyLaunchMayFail(const LaunchModel &Kernel,
                                            const Figures &Before,
                                            const Figures &After);

} // namespace regtrim
