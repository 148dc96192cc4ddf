// Checks that the user's own command still prints what it printed.
#pragma once

#include "regtrim/Core/RunResult.h"
#include "llvm/ADT/StringRef.h"

#include <map>

namespace regtrim {

/// What a command prints every time. Other lines, such as timings, may vary in
/// their text but not in their number.
class UsualOutput {
public:
  void learn(llvm::StringRef Printed);
  OutputCheck check(llvm::StringRef Printed) const;
  size_t stableLines() const;

private:
  using Counts = std::map<std::string, size_t>;
  std::optional<Counts> Stable;
  size_t MostLines = 0;
};

} // namespace regtrim
