#pragma once

#include "regtrim/Core/Explanation.h"
#include "regtrim/Project/Options.h"

namespace regtrim {

struct ExplainOptions {
  /// Empty to look beside ptxas, then on PATH.
  std::string NvdisasmPath;
  /// Fills in KernelExplanation::Suggested, which takes as long as `fix`.
  std::optional<FixOptions> Search;
};

/// Explains the kernels that reportKernels would report. Beyond that it costs
/// each unit one compile with line information, one parse, and two runs of
/// nvdisasm. A missing nvdisasm is no failure: see WhyNoLiveRanges.
llvm::Expected<Explanation> explainKernels(llvm::ArrayRef<std::string> Paths,
                                           const Options &Common,
                                           const ExplainOptions &How = {});

} // namespace regtrim
