// Explains the kernels of one unit, from a build with line information.
#pragma once

#include "regtrim/Commands/Commands.h"
#include "regtrim/Measure/UnitSet.h"

namespace regtrim {

struct KernelToExplain {
  size_t Number; ///< Of its instance.
  KernelExplanation *Into;
};

/// All \p Kernels are instances of one unit of \p Files, whose texts are read.
llvm::Error explainUnit(UnitSet &Files, llvm::ArrayRef<KernelToExplain> Kernels,
                        const ExplainOptions &How);

} // namespace regtrim
