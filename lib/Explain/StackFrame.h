#pragma once

#include "regtrim/Explain/KernelSource.h"
#include "regtrim/MachineCode/PtxModule.h"

namespace regtrim {

/// Finds the slots of the frames in the PTX, and names each after the variable
/// of its size in the statements that use it. The largest come first.
std::vector<StackCause> findStackCauses(llvm::ArrayRef<PtxFunction> Functions,
                                        const KernelSource &Source);

} // namespace regtrim
