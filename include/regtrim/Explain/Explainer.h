// Explains where a kernel's registers and stack go, from its code and source.
#pragma once

#include "regtrim/Explain/KernelSource.h"
#include "regtrim/MachineCode/Disassembly.h"
#include "regtrim/MachineCode/PtxModule.h"

namespace regtrim {

/// What there is of one kernel, built with line information.
struct KernelEvidence {
  const KernelSource &Source;
  std::vector<PtxFunction> Ptx; ///< The kernel's, then its callees'.
  const Disassembly *Sass;      ///< Null without nvdisasm.
  UserFileOf UserFile;
};

/// Fills in the lines, the instructions, the peak, the spans, the stack and the
/// costs of \p Into, whose Kernel and WithLineInfo are set.
void explainCode(const KernelEvidence &Evidence, KernelExplanation &Into);

} // namespace regtrim
