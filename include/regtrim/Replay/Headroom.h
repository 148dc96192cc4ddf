// Tells, before any variant is compiled, whether fewer registers could help.
#pragma once

#include "regtrim/Replay/ReplayComparator.h"

namespace regtrim {

struct GpuSize {
  int Multiprocessors = 0;
  int SharedPerMultiprocessor = 0; ///< In bytes.
  int ReservedShared = 0;          ///< What the driver adds to each block.
};

/// The reason as a clause, or empty if a search is worth its time. \p AsWritten
/// is the original of \p Comparator, which has been calibrated.
llvm::Expected<std::string> whyUnlikelyToGain(const Figures &AsWritten,
                                              const RecordedKernel &Kernel,
                                              GpuSize Gpu,
                                              ReplayComparator &Comparator);

} // namespace regtrim
