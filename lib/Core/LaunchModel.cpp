// The rules by which the CUDA runtime refuses a launch.
#include "regtrim/Core/LaunchModel.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regtrim {

std::optional<int64_t> Extents::volume() const {
  if (!X || !Y || !Z)
    return std::nullopt;
  const auto Product =
      SaturatingMultiply<uint64_t>(SaturatingMultiply<uint64_t>(*X, *Y), *Z);
  return static_cast<int64_t>(std::min<uint64_t>(Product, INT64_MAX));
}

namespace {

using Fault = std::optional<std::string>;

struct Axis {
  char Name;
  std::optional<int64_t> Extents::*Length;
  int64_t MostInBlock, MostInGrid;
};

constexpr Axis Axes[] = {
    {.Name = 'x',
     .Length = &Extents::X,
     .MostInBlock = 1024,
     .MostInGrid = INT32_MAX},
    {.Name = 'y',
     .Length = &Extents::Y,
     .MostInBlock = 1024,
     .MostInGrid = 65535},
    {.Name = 'z',
     .Length = &Extents::Z,
     .MostInBlock = 64,
     .MostInGrid = 65535},
};

Fault checkAxes(StringRef What, const Extents &Shape, int64_t Axis::*Most) {
  for (const Axis &Each : Axes)
    if (const std::optional<int64_t> Length = Shape.*Each.Length;
        Length && (*Length < 1 || *Length > Each.*Most))
      return formatv("invalid configuration: a {0} can be 1 to {1} long in "
                     "{2}, not {3}",
                     What, Each.*Most, Each.Name, *Length);
  return std::nullopt;
}

Fault checkThreads(int64_t Threads, const DeclaredLimits &Declared,
                   const Resources &Used, const BlockLimits &Limits) {
  if (Threads > MostThreadsInBlock)
    return formatv("invalid configuration: a block can have {0} threads, not "
                   "{1}",
                   MostThreadsInBlock, Threads);
  if (Declared.MostThreads && Threads > *Declared.MostThreads)
    return formatv(
        "its __launch_bounds__ allow {0} threads in a block, not {1}",
        *Declared.MostThreads, Threads);
  if (Threads > Limits.Threads)
    return formatv("too many resources requested for launch: {0} registers "
                   "allow {1} threads in a block, not {2}",
                   Used.Registers, Limits.Threads, Threads);
  return std::nullopt;
}

Fault checkCluster(const Extents &Grid, const LaunchModel &Kernel) {
  constexpr int MostPortableBlocks = 8;
  const DeclaredLimits &Declared = Kernel.Declared;
  if (!Declared.Cluster)
    return std::nullopt;
  const int64_t Blocks = Declared.Cluster->volume().value_or(1);
  if (Declared.MostClusterBlocks && Blocks > *Declared.MostClusterBlocks)
    return formatv("its __launch_bounds__ allow {0} blocks in a cluster, not "
                   "{1}",
                   *Declared.MostClusterBlocks, Blocks);
  if (Blocks > MostPortableBlocks && !Kernel.Host.MayAllowLargeClusters)
    return formatv("a cluster can have {0} blocks, not {1}, without "
                   "cudaFuncAttributeNonPortableClusterSizeAllowed",
                   MostPortableBlocks, Blocks);
  for (const Axis &Each : Axes) {
    const std::optional<int64_t> Whole = Grid.*Each.Length,
                                 Part = *Declared.Cluster.*Each.Length;
    if (!Declared.Block && Whole && Part > 0 && *Whole % *Part)
      return formatv("its clusters are {0} blocks long in {1}, which does not "
                     "divide a grid of {2}",
                     *Part, Each.Name, *Whole);
  }
  return std::nullopt;
}

Fault checkShared(int64_t Dynamic, const HostSettings &Host,
                  const Resources &Used, const BlockLimits &Limits) {
  auto Exceeds = [&](StringRef Limit) -> std::string {
    return formatv("{0} B of static and {1} B of dynamic shared memory exceed "
                   "{2}",
                   Used.Shared, Dynamic, Limit);
  };
  if (Limits.Shared && Dynamic > *Limits.Shared - Used.Shared)
    return Exceeds(
        formatv("the {0} B that a block can have", *Limits.Shared).str());
  if (Host.MayRaiseSharedLimit)
    return std::nullopt;
  const std::optional<int64_t> Asked = Host.DynamicSharedLimit;
  if (Asked && Dynamic > *Asked)
    return formatv("cudaFuncSetAttribute allows {0} B of dynamic shared "
                   "memory, not {1} B",
                   *Asked, Dynamic);
  if (Dynamic <= DefaultSharedLimit - Used.Shared)
    return std::nullopt;
  if (!Asked)
    return Exceeds("48 KiB, and nothing raises "
                   "cudaFuncAttributeMaxDynamicSharedMemorySize");
  if (Limits.Shared && *Asked > *Limits.Shared - Used.Shared)
    return Exceeds(formatv("48 KiB, and cudaFuncSetAttribute cannot grant the "
                           "{0} B that it is asked for",
                           *Asked)
                       .str());
  return std::nullopt;
}

Fault checkRequest(const LaunchRequest &Request, const LaunchModel &Kernel,
                   const Resources &Used, const BlockLimits &Limits) {
  const Extents &Block = Kernel.Declared.Block.value_or(Request.Block);
  // An extent that is not known is at least 1.
  const Extents Least = {Block.X.value_or(1), Block.Y.value_or(1),
                         Block.Z.value_or(1)};
  for (const Fault &Found :
       {checkAxes("block", Block, &Axis::MostInBlock),
        checkAxes("grid", Request.Grid, &Axis::MostInGrid),
        checkThreads(Least.volume().value_or(1), Kernel.Declared, Used, Limits),
        checkCluster(Request.Grid, Kernel),
        checkShared(Request.DynamicShared.value_or(0) + Used.AddedDynamicShared,
                    Used.AddedDynamicShared
                        ? HostSettings{.MayRaiseSharedLimit = true}
                        : Kernel.Host,
                    Used, Limits)})
    if (Found)
      return Found;
  return std::nullopt;
}

/// A warp is given its registers in steps of eight a thread.
bool takesMoreRegisters(const Resources &Before, const Resources &After) {
  return divideCeil(After.Registers, 8) > divideCeil(Before.Registers, 8);
}

} // namespace

LaunchModel inSmallerBlocks(LaunchModel Kernel, BlockCut Cut) {
  Kernel.Block.Threads /= Cut.pieces();
  for (LaunchRequest &Each : Kernel.Requests)
    for (const auto [Along, Pieces] : {std::pair(&Extents::X, Cut.X),
                                       {&Extents::Y, Cut.Y},
                                       {&Extents::Z, Cut.Z}}) {
      if (std::optional<int64_t> &Threads = Each.Block.*Along)
        *Threads /= Pieces;
      if (std::optional<int64_t> &Blocks = Each.Grid.*Along)
        *Blocks *= Pieces;
    }
  return Kernel;
}

std::vector<std::string> failedLaunches(const LaunchModel &Kernel,
                                        const Resources &Used,
                                        const BlockLimits &Limits) {
  std::vector<std::string> Failures;
  for (const LaunchRequest &Each : Kernel.Requests)
    if (const Fault Found = checkRequest(Each, Kernel, Used, Limits))
      // The instantiations of a host template may ask for the same.
      if (std::string Text = *Found + " (the launch at " + Each.Place + ")";
          !is_contained(Failures, Text))
        Failures.push_back(std::move(Text));
  // A stated size stands for launches that the source does not show.
  const BlockSize &Block = Kernel.Block;
  if (Failures.empty() && Block.known() &&
      Block.From != BlockSize::Source::Launches &&
      Block.Threads > Limits.Threads)
    if (const Fault Found = checkThreads(Block.Threads, {}, Used, Limits))
      Failures.push_back(*Found + " (" + Block.Basis + ")");
  return Failures;
}

std::optional<std::string> whyLaunchMayFail(const LaunchModel &Kernel,
                                            const Figures &Before,
                                            const Figures &After) {
  const Resources &Old = Before.Used, &New = After.Used;
  if (After.FailedLaunches.size() > Before.FailedLaunches.size())
    return "a launch would fail: " + After.FailedLaunches.back();
  if (Kernel.SetsRegisterCount && New.Registers != Old.Registers)
    return formatv("its setmaxnreg counts on the {0} registers that it starts "
                   "with",
                   Old.Registers);
  if (Kernel.WhyNoMoreShared && New.Shared > Old.Shared)
    return "it takes more shared memory, and " + *Kernel.WhyNoMoreShared;
  // Whatever the size of the block, no fewer fit if each takes no more.
  if (Kernel.MayBeCooperative &&
      (takesMoreRegisters(Old, New) || New.Shared > Old.Shared ||
       New.AddedDynamicShared > Old.AddedDynamicShared ||
       New.Barriers > Old.Barriers))
    return "fewer blocks might fit than a cooperative launch needs";
  if (!Before.Resident || !After.Resident)
    return takesMoreRegisters(Old, New)
               ? Fault("it takes more registers on an unknown architecture")
               : std::nullopt;
  if (Before.warps() && !After.warps())
    return "a block would no longer fit on a multiprocessor";
  const int Largest =
      std::min(Before.Resident->LargestBlock,
               Kernel.Declared.MostThreads.value_or(MostThreadsInBlock));
  if (!Kernel.Block.known() && After.Resident->LargestBlock < Largest)
    return formatv("its block size is unknown, and {0} registers would allow "
                   "only {1} threads, not {2}",
                   New.Registers, After.Resident->LargestBlock, Largest);
  return std::nullopt;
}

} // namespace regtrim
