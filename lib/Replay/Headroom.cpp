// Hardware counters would show a kernel that is near the memory or arithmetic
// peak, but reading them usually needs an administrator. So this takes warps
// away instead: a kernel that does not miss them would not gain from more.
#include "regtrim/Replay/Headroom.h"

#include "regtrim/Core/LaunchModel.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace llvm;

namespace regtrim {

Expected<std::string> whyUnlikelyToGain(const Figures &AsWritten,
                                        const RecordedKernel &Kernel,
                                        GpuSize Gpu,
                                        ReplayComparator &Comparator) {
  const Resources &Used = AsWritten.Used;
  // Traffic to local memory can be what fills the memory system.
  if (!AsWritten.warps() || Used.spillBytes() || Used.stackBytes())
    return "";
  const int Resident = Gpu.Multiprocessors * AsWritten.warps() * WarpSize;
  if (all_of(Kernel.Launches, [&](const RecordedLaunch &Each) {
        return Each.Shape.threads() <= Resident;
      }))
    return formatv("its grid is too small to fill the GPU, which can hold "
                   "{0} of its threads at once",
                   Resident);

  // The first launch has the shape that takes the most time.
  const LaunchShape &Shape = Kernel.Launches.front().Shape;
  const int Blocks =
      AsWritten.warps() /
      static_cast<int>(divideCeil(Shape.blockThreads(), WarpSize));
  const int FewerBlocks = 3 * Blocks / 4;
  const int Padding = (Gpu.SharedPerMultiprocessor / (FewerBlocks + 1)) + 1 -
                      Gpu.ReservedShared - Used.Shared -
                      static_cast<int>(Shape.DynamicShared);
  auto Waves = [&](int PerMultiprocessor) {
    return std::ceil(Shape.threads() / Shape.blockThreads() /
                     Gpu.Multiprocessors / PerMultiprocessor);
  };
  // In as many waves it would be as fast, although more blocks may save one.
  if (!FewerBlocks || Padding <= 0 || Waves(FewerBlocks) == Waves(Blocks))
    return "";
  Build Padded = buildOf(Used);
  Padded.AddedDynamicShared = Padding;
  auto Ran = Comparator.evaluate(Padded, {});
  if (!Ran)
    return Ran.takeError();
  constexpr double AsFast = 0.98;
  if (!Ran->Time || Ran->Output.isWrong() || Ran->Time->Speedup < AsFast)
    return "";
  return formatv(
      "it is as fast with {0} of its {1} blocks on a multiprocessor, "
      "so memory or arithmetic limits it, and not registers",
      FewerBlocks, Blocks);
}

} // namespace regtrim
