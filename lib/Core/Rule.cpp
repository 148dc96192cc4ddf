#include "regtrim/Core/Rule.h"

namespace regtrim {

llvm::ArrayRef<RuleInfo> allRules() {
  using enum Severity;
  static constexpr RuleInfo Rules[] = {
      {Rule::Occupancy, "occupancy", Error, "A kernel lost an occupancy step"},
      {Rule::Spills, "spills", Error, "A kernel has new or larger spills"},
      {Rule::Stack, "stack", Error, "A kernel has a new or larger stack"},
      {Rule::Budget, "budget", Error, "A kernel breaks its budget"},
      {Rule::Launch, "launch", Error,
       "A launch asks for more than the hardware has"},
      {Rule::Fixable, "fixable", Error, "regtrim fix would improve a kernel"},
      {Rule::Undecided, "undecided", Error,
       "A kernel's final figures are not known"},
      {Rule::Growth, "growth", Note,
       "A kernel uses more registers within its occupancy step"},
      {Rule::Improved, "improved", Note, "A kernel has improved"},
      {Rule::Added, "added", Note, "A kernel is new"},
      {Rule::Removed, "removed", Note, "A kernel is gone"},
      {Rule::Moved, "moved", Note, "A kernel has another name or file"},
      {Rule::Toolkit, "toolkit", Warning, "The compiler is not the baseline's"},
      {Rule::UnusedWaiver, "unused-waiver", Warning, "A waiver waives nothing"},
      {Rule::Worse, "worse", Error, "An edit makes a kernel worse"},
      {Rule::NoGain, "no-gain", Error, "An edit makes no kernel better"}};
  return Rules;
}

} // namespace regtrim
