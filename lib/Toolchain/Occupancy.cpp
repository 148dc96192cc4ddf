// Computes occupancy with the toolkit's own calculator.
//
// Uses NVIDIA's cuda_occupancy.h, which is provided "as is" without warranty
// and is a "commercial item" for U.S. Government end users. The disclaimer and
// the notice that it asks for are in docs/notices.md, and apply here.
#include "regtrim/Toolchain/Occupancy.h"

#include "llvm/ADT/STLExtras.h"

#include <cuda_occupancy.h>

namespace regtrim {
namespace {

/// The calculator takes these from a device, which need not be present.
struct Multiprocessor {
  int Level, Threads, SharedKiB;
};

constexpr Multiprocessor Multiprocessors[] = {
    {.Level = 50, .Threads = 2048, .SharedKiB = 64},
    {.Level = 52, .Threads = 2048, .SharedKiB = 96},
    {.Level = 60, .Threads = 2048, .SharedKiB = 64},
    {.Level = 61, .Threads = 2048, .SharedKiB = 96},
    {.Level = 70, .Threads = 2048, .SharedKiB = 96},
    {.Level = 72, .Threads = 2048, .SharedKiB = 96},
    {.Level = 75, .Threads = 1024, .SharedKiB = 64},
    {.Level = 80, .Threads = 2048, .SharedKiB = 164},
    {.Level = 86, .Threads = 1536, .SharedKiB = 100},
    {.Level = 87, .Threads = 1536, .SharedKiB = 164},
    {.Level = 88, .Threads = 1536, .SharedKiB = 100},
    {.Level = 89, .Threads = 1536, .SharedKiB = 100},
    {.Level = 90, .Threads = 2048, .SharedKiB = 228},
    {.Level = 100, .Threads = 2048, .SharedKiB = 228},
    {.Level = 101, .Threads = 1536, .SharedKiB = 228},
    {.Level = 103, .Threads = 2048, .SharedKiB = 228},
    {.Level = 110, .Threads = 1536, .SharedKiB = 228},
    {.Level = 120, .Threads = 1536, .SharedKiB = 100},
    {.Level = 121, .Threads = 1536, .SharedKiB = 100},
};

std::optional<cudaOccDeviceProp> describeDevice(int Level) {
  const auto *Found = llvm::find_if(
      Multiprocessors, [&](const auto &Each) { return Each.Level == Level; });
  if (Found == std::end(Multiprocessors))
    return std::nullopt;
  cudaOccDeviceProp Device;
  Device.computeMajor = Level / 10;
  Device.computeMinor = Level % 10;
  Device.maxThreadsPerBlock = MostThreadsInBlock;
  Device.maxThreadsPerMultiprocessor = Found->Threads;
  Device.regsPerBlock = Device.regsPerMultiprocessor = 64 * 1024;
  Device.warpSize = WarpSize;
  Device.numSms = 1;
  Device.sharedMemPerBlock = DefaultSharedLimit;
  Device.sharedMemPerMultiprocessor = Found->SharedKiB * size_t{1024};
  Device.reservedSharedMemPerBlock = Level >= 80 ? 1024 : 0;
  Device.sharedMemPerBlockOptin =
      Device.sharedMemPerMultiprocessor - Device.reservedSharedMemPerBlock;
  return Device;
}

struct Launch {
  int Registers, StaticShared, DynamicShared, Barriers, Threads;
  std::optional<int> CarveOut = {};
};

std::optional<cudaOccResult> calculate(const cudaOccDeviceProp &Device,
                                       const Launch &Shape) {
  cudaOccFuncAttributes Kernel;
  Kernel.maxThreadsPerBlock = MostThreadsInBlock;
  Kernel.numRegs = Shape.Registers;
  Kernel.sharedSizeBytes = Shape.StaticShared;
  Kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  Kernel.maxDynamicSharedSizeBytes = Shape.DynamicShared;
  Kernel.numBlockBarriers = Shape.Barriers;
  cudaOccDeviceState State;
  State.carveoutConfig = Shape.CarveOut.value_or(SHAREDMEM_CARVEOUT_DEFAULT);
  cudaOccResult Result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&Result, &Device, &Kernel, &State,
                                              Shape.Threads,
                                              Shape.DynamicShared))
    return std::nullopt;
  return Result;
}

std::vector<std::string> nameLimits(unsigned Factors) {
  const std::pair<unsigned, const char *> Names[] = {
      {OCC_LIMIT_REGISTERS, "registers"},
      {OCC_LIMIT_SHARED_MEMORY, "shared memory"},
      {OCC_LIMIT_WARPS, "warps"},
      {OCC_LIMIT_BLOCKS, "blocks"},
      {OCC_LIMIT_BARRIERS, "barriers"},
  };
  std::vector<std::string> Limits;
  for (const auto &[Bit, Name] : Names)
    if (Factors & Bit)
      Limits.emplace_back(Name);
  return Limits;
}

int largestBlock(const cudaOccDeviceProp &Device, int Registers) {
  int Threads = MostThreadsInBlock;
  for (; Threads > 0; Threads -= WarpSize)
    if (const auto Fit =
            calculate(Device, {.Registers = Registers, .Threads = Threads});
        Fit && Fit->activeBlocksPerMultiprocessor)
      break;
  return Threads;
}

/// What costs none of the launches a block, and leaves the opt-in valid on any
/// GPU.
int spareShared(int Level, const Resources &Used, const LaunchModel &Launch,
                int AtLargest) {
  if (Launch.WhyNoMoreShared)
    return 0;
  auto Spare = std::min<int64_t>(
      AtLargest, DefaultSharedLimit - Used.Shared -
                     Launch.Host.DynamicSharedLimit.value_or(0));
  std::set<int64_t> Sizes;
  for (const LaunchRequest &Each : Launch.Requests)
    if (const auto Threads = Each.Block.volume();
        !Launch.Declared.Block && Threads > 0 && Threads < Launch.Block.Threads)
      Sizes.insert(*Threads);
  for (const int64_t Threads : Sizes)
    if (const auto Smaller =
            computeOccupancy(Level, Used, static_cast<int>(Threads),
                             Launch.DynamicShared, Launch.Host.CarveOut))
      Spare = std::min<int64_t>(Spare, Smaller->SpareShared);
  return static_cast<int>(std::max<int64_t>(Spare, 0));
}

} // namespace

std::optional<TargetFacts::Architecture> limitsOf(int Level) {
  const auto Device = describeDevice(Level);
  const auto Empty =
      Device ? calculate(*Device, {.Threads = WarpSize}) : std::nullopt;
  if (!Device || !Empty)
    return std::nullopt;
  return TargetFacts::Architecture{
      Level * 10, Device->maxThreadsPerMultiprocessor, Empty->blockLimitBlocks};
}

std::optional<Occupancy> computeOccupancy(int Level, const Resources &Used,
                                          int Threads, int DynamicShared,
                                          std::optional<int> CarveOut) {
  const Launch Actual = {Used.Registers, Used.Shared, DynamicShared,
                         Used.Barriers,  Threads,     CarveOut};
  const auto Device = describeDevice(Level);
  const auto Calculated = Device ? calculate(*Device, Actual) : std::nullopt;
  if (!Device || !Calculated)
    return std::nullopt;
  auto BlocksWith = [&](int Launch::*Field, int Value) {
    Launch Changed = Actual;
    Changed.*Field = Value;
    const auto Other = calculate(*Device, Changed);
    return Other ? Other->activeBlocksPerMultiprocessor : 0;
  };

  const int WarpsInBlock = (Threads + WarpSize - 1) / WarpSize;
  Occupancy Result;
  Result.Blocks = Calculated->activeBlocksPerMultiprocessor;
  Result.Warps = Result.Blocks * WarpsInBlock;
  Result.MaxWarps = Device->maxThreadsPerMultiprocessor / WarpSize;
  Result.LimitedBy = nameLimits(Calculated->limitingFactors);
  Launch Uncarved = Actual;
  Uncarved.CarveOut.reset();
  if (const auto Other = calculate(*Device, Uncarved);
      Other && Other->activeBlocksPerMultiprocessor > Result.Blocks)
    Result.LimitedBy.emplace_back("carve-out");

  int Best = std::max(Result.Blocks - 1, 0);
  for (int Registers = MostRegisters; Registers > 0; --Registers)
    if (const int Blocks = BlocksWith(&Launch::Registers, Registers);
        Blocks > Best) {
      Result.Steps.push_back({Registers, Blocks, Blocks * WarpsInBlock});
      Best = Blocks;
    }

  Result.LargestBlock = largestBlock(*Device, Used.Registers);

  // Past 48 KiB a launch needs the kernel to have opted in.
  constexpr int Granule = 128;
  for (int Shared = Used.Shared + Granule;
       Shared + DynamicShared <= DefaultSharedLimit &&
       BlocksWith(&Launch::StaticShared, Shared) >= Result.Blocks;
       Shared += Granule)
    Result.SpareShared += Granule;
  return Result;
}

Figures figuresOf(int Level, const Resources &Used,
                  const LaunchModel &Written) {
  const LaunchModel Launch = inSmallerBlocks(Written, Used.Cut);
  Figures Result = {
      Used, computeOccupancy(Level, Used, Launch.Block.Threads,
                             Launch.DynamicShared + Used.AddedDynamicShared,
                             Launch.Host.CarveOut)};
  BlockLimits Limits;
  if (const auto Device = describeDevice(Level); Device && Result.Resident) {
    Limits = {Result.Resident->LargestBlock,
              static_cast<int>(Device->sharedMemPerBlockOptin)};
    Result.Resident->SpareShared =
        spareShared(Level, Used, Launch, Result.Resident->SpareShared);
  }
  Result.FailedLaunches = failedLaunches(Launch, Used, Limits);
  return Result;
}

} // namespace regtrim
