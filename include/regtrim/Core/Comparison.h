// The one rule for when a build of a kernel is worse than another. The search,
// the gate, `verify` and `fix` all apply it.
#pragma once

#include "regtrim/Core/LaunchModel.h"

namespace regtrim {

/// The figures that the rule compares, and that a baseline keeps.
struct KeyFigures {
  int Registers = 0;
  int SpillBytes = 0, StackBytes = 0; ///< With those of its callees.
  int Shared = 0;
  int Threads = 0; ///< In the block that the occupancy is for.
  bool ThreadsKnown = false;
  int Warps = 0, MaxWarps = 0; ///< Both 0 if the occupancy is unknown.
  bool Provisional = false;
  bool SetsRegisterCount = false; ///< A baseline's file lacks this.

  auto operator<=>(const KeyFigures &) const = default;
};

KeyFigures keyFiguresOf(const Figures &Built, const BlockSize &Block = {});

/// The ways in which a build is worse than an earlier one.
struct Regressions {
  bool Occupancy = false, Spills = false, Stack = false;
  /// It starts with fewer registers than its `setmaxnreg` had to hand out.
  bool MayHang = false;

  /// Overlooks the spills of \p After, and the stack that they take, if it
  /// stores at most \p MaxSpill bytes.
  void acceptSpills(const KeyFigures &Before, const Resources &After,
                    int MaxSpill);

  bool inResources() const { return Occupancy || Spills || Stack; }
  bool any() const { return inResources() || MayHang; }
};

Regressions regressionsOf(const KeyFigures &Before, const KeyFigures &After);
Regressions regressionsOf(const Figures &Before, const Figures &After,
                          int MaxSpill = 0);

enum class Verdict : char {
  Identical,
  Same,
  Better,
  Worse,
  Added,
  Removed,
  Undecided
};

const char *nameOf(Verdict Outcome);

/// The number of launches that cannot start decides first. Then any regression
/// is worse, whatever else is gained.
Verdict compare(const Figures &Before, const Figures &After, int MaxSpill = 0);

} // namespace regtrim
