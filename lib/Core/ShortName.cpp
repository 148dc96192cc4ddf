// Cuts a demangled name at a depth of template arguments.
#include "regtrim/Core/ShortName.h"

#include <optional>

using namespace llvm;

namespace regtrim {

/// Absent if the brackets do not match, as when an operator is among them.
static std::optional<std::string> cutBelow(StringRef Name, int Deepest) {
  std::string Kept;
  int Depth = 0;
  for (const char Each : Name) {
    if (Each == '>' && --Depth < 0)
      return std::nullopt;
    if (Depth <= Deepest)
      Kept += Each;
    if (Each == '<' && Depth++ == Deepest)
      Kept += "...";
  }
  return Depth ? std::nullopt : std::optional(Kept);
}

std::string shortName(StringRef Name) {
  constexpr size_t Room = 100;
  std::string Short = Name.str();
  for (int Depth = 3; Depth >= 0 && Short.size() > Room; --Depth)
    Short = cutBelow(Name, Depth).value_or(Short);
  return Short;
}

} // namespace regtrim
