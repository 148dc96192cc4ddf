// What a gate can find, and how much each kind of finding matters.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace regtrim {

enum class Severity : char { Off, Note, Warning, Error };

constexpr llvm::StringRef SeverityNames[] = {"off", "note", "warning", "error"};

inline llvm::StringRef nameOf(Severity Level) {
  return SeverityNames[static_cast<size_t>(Level)];
}

enum class Rule : char {
  Occupancy,
  Spills,
  Stack,
  Budget,
  Launch,
  Fixable,
  Undecided,
  CompilerWarning,
  KnownWarning,
  Growth,
  Improved,
  Added,
  Removed,
  Moved,
  Toolkit,
  UnusedWaiver,
  // The rest are `verify`'s, which has no settings.
  Worse,
  Results,
  NoGain
};

struct RuleInfo {
  llvm::StringRef Name; ///< In the settings and in every output.
  Severity Default = Severity::Error;
  llvm::StringRef Summary;
};

/// In the order of the enumeration.
inline constexpr RuleInfo AllRules[] = {
    {.Name = "occupancy", .Summary = "A kernel lost an occupancy step"},
    {.Name = "spills", .Summary = "A kernel has new or larger spills"},
    {.Name = "stack", .Summary = "A kernel has a new or larger stack"},
    {.Name = "budget", .Summary = "A kernel breaks its budget"},
    {.Name = "launch",
     .Summary = "A launch asks for more than the hardware has"},
    {.Name = "fixable", .Summary = "regtrim fix would improve a kernel"},
    {.Name = "undecided", .Summary = "A kernel's final figures are not known"},
    {.Name = "compiler-warning",
     .Summary = "ptxas or nvlink has a new warning or note about a kernel"},
    {.Name = "known-warning",
     .Default = Severity::Note,
     .Summary = "ptxas or nvlink repeats a warning or note about a kernel"},
    {.Name = "growth",
     .Default = Severity::Note,
     .Summary = "A kernel uses more registers within its occupancy step"},
    {.Name = "improved",
     .Default = Severity::Note,
     .Summary = "A kernel has improved"},
    {.Name = "added", .Default = Severity::Note, .Summary = "A kernel is new"},
    {.Name = "removed",
     .Default = Severity::Note,
     .Summary = "A kernel is gone"},
    {.Name = "moved",
     .Default = Severity::Note,
     .Summary = "A kernel has another name or file"},
    {.Name = "toolkit",
     .Default = Severity::Warning,
     .Summary = "The compiler is not the baseline's"},
    {.Name = "unused-waiver",
     .Default = Severity::Warning,
     .Summary = "A waiver waives nothing"},
    {.Name = "worse", .Summary = "An edit makes a kernel worse"},
    {.Name = "same-results",
     .Summary = "An edit changes what a kernel computes"},
    {.Name = "no-gain", .Summary = "An edit makes no kernel better"}};
static_assert(std::size(AllRules) == static_cast<size_t>(Rule::NoGain) + 1);

inline const RuleInfo &infoOf(Rule Id) {
  return AllRules[static_cast<size_t>(Id)];
}

} // namespace regtrim
