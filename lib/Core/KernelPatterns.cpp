// Ranks the names of kernels by their distance from a pattern.
#include "regtrim/Core/KernelPatterns.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

/// A place is near the other lines of its file, and a name near any name that
/// holds it.
static std::tuple<bool, bool, unsigned> distance(StringRef Pattern,
                                                 StringRef Name) {
  const auto [File, LineText] = Pattern.rsplit(':');
  const auto [OwnFile, OwnLineText] = Name.rsplit(':');
  unsigned Line = 0, OwnLine = 0;
  const bool WantsPlace = to_integer(LineText, Line, 10),
             IsPlace = to_integer(OwnLineText, OwnLine, 10);
  if (WantsPlace && IsPlace &&
      (OwnFile.ends_with(File) || File.ends_with(OwnFile)))
    return {false, false, std::max(Line, OwnLine) - std::min(Line, OwnLine)};
  Pattern = Pattern.trim('*');
  return {WantsPlace != IsPlace, !Name.contains_insensitive(Pattern),
          Name.edit_distance_insensitive(Pattern)};
}

std::string describeMiss(const std::set<std::string> &Patterns,
                         const std::set<std::string> &Names) {
  constexpr size_t MostNames = 5;
  std::vector<std::pair<std::tuple<bool, bool, unsigned>, StringRef>> Ranked;
  for (const std::string &Pattern : Patterns)
    for (const std::string &Name : Names)
      Ranked.emplace_back(distance(Pattern, Name), Name);
  sort(Ranked);
  SmallVector<StringRef> Nearest;
  for (const auto &[Distance, Name] : Ranked)
    if (Nearest.size() < MostNames && !is_contained(Nearest, Name) &&
        std::get<0>(Distance) == std::get<0>(Ranked.front().first))
      Nearest.push_back(Name);

  std::string Miss = "--kernel '" + join(Patterns, "', '") + "'";
  if (Nearest.empty())
    return Miss;
  const std::string Last = "'" + Nearest.pop_back_val().str() + "'";
  return Nearest.empty() ? Miss + "; the nearest name is " + Last
                         : Miss + "; the nearest names are '" +
                               join(Nearest, "', '") + "' and " + Last;
}

} // namespace regtrim
