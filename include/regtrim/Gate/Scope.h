#pragma once

#include "regtrim/Gate/Baseline.h"

namespace regtrim {

/// What it means that a run does not find a kernel where it was; in this order.
enum class Reach : char {
  Outside, ///< Nothing: the run did not look there.
  Partly,  ///< It may have moved, or belong to a unit that was left out.
  Covered  ///< It has moved, or is gone.
};

/// The part of a project that a run measures; by default, all of it.
struct Scope {
  std::map<std::string, Reach> Files; ///< One that is not here is covered.
  std::vector<std::string> KernelPatterns, Architectures;
  bool OmitsFiles = false;  ///< Perhaps some that the baseline does not list.
  bool OnlyChanged = false; ///< It omits those that git calls unchanged.

  Reach reachOf(const KernelRecord &Kernel) const;
  bool covers(const KernelRecord &Kernel) const {
    return reachOf(Kernel) == Reach::Covered;
  }
  bool isWhole(const Baseline &Earlier) const;
};

} // namespace regtrim
