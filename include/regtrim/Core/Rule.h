// What a gate can find, and how much each kind of finding matters.
#pragma once

#include "llvm/ADT/ArrayRef.h"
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
  Growth,
  Improved,
  Added,
  Removed,
  Moved,
  Toolkit,
  UnusedWaiver,
  // These two are `verify`'s, which has no settings.
  Worse,
  NoGain
};

struct RuleInfo {
  Rule Id;
  llvm::StringRef Name; ///< In the settings and in every output.
  Severity Default;
  llvm::StringRef Summary;
};

/// In the order of the enumeration.
llvm::ArrayRef<RuleInfo> allRules();

inline const RuleInfo &infoOf(Rule Id) {
  return allRules()[static_cast<size_t>(Id)];
}

} // namespace regtrim
