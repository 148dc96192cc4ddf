#pragma once

#include "regtrim/Gate/Gate.h"

namespace regtrim {

struct Breach {
  Rule Broken;
  std::string Message;
};

/// What the rules say of \p Kernel, built as \p Now. \p Old is absent for a new
/// kernel.
std::vector<Breach> applyRules(const KernelReport &Kernel, const Figures &Now,
                               const std::optional<KernelRecord> &Old,
                               const Standard &Wanted);

} // namespace regtrim
