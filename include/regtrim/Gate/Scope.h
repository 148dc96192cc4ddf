// Which part of a project a run of the gate has looked at.
#pragma once

#include "regtrim/Gate/Baseline.h"

namespace regtrim {

/// What it means if a run does not find a kernel where it was, from least to
/// most.
enum class Coverage : char {
  Outside, ///< Nothing: the run did not look there.
  Partly,  ///< It may have moved, or belong to a unit that was left out.
  Covered  ///< It has moved, or is gone.
};

/// The part of a project that a run measures; by default, all of it.
struct Scope {
  std::map<std::string, Coverage> Files; ///< One that is not here is covered.
  std::vector<std::string> KernelPatterns, Architectures;
  bool OmitsFiles = false;  ///< Perhaps some that the baseline does not list.
  bool OnlyChanged = false; ///< It omits those that git calls unchanged.

  Coverage coverageOf(const KernelRecord &Kernel) const;
  bool covers(const KernelRecord &Kernel) const {
    return coverageOf(Kernel) == Coverage::Covered;
  }
  bool isWhole(const Baseline &Earlier) const;
};

} // namespace regtrim
