#pragma once

#include "regtrim/Explain/KernelSource.h"
#include "regtrim/MachineCode/PtxModule.h"

namespace regtrim {

/// By line. Each is in the PTX, so nothing that was optimised away is blamed.
std::vector<HiddenCost> findHiddenCosts(llvm::ArrayRef<PtxFunction> Functions,
                                        const KernelSource &Source);

/// Whether the instruction belongs to the exact reduction of a large angle.
bool reducesAngle(const PtxInstruction &Step);

} // namespace regtrim
