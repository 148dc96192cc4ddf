#include "regtrim/Search/Problem.h"

namespace regtrim {

bool Aim::isMetBy(const Figures &Kernel) const {
  return (!MaxRegisters || Kernel.Used.Registers <= *MaxRegisters) &&
         (!MinBlocks ||
          (Kernel.Resident && Kernel.Resident->Blocks >= *MinBlocks));
}

bool stillStarts(const Instance &Kernel, const Figures &Before,
                 const Figures &After) {
  if (!Before.Resident || !After.Resident)
    return true;
  if (Kernel.IsCooperative && After.warps() < Before.warps())
    return false;
  return Kernel.BlockKnown
             ? After.warps() || !Before.warps()
             : After.Resident->LargestBlock >= Before.Resident->LargestBlock;
}

} // namespace regtrim
