// Counts the lines that a command prints, in any order.
#include "regtrim/Replay/UsualOutput.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

static std::map<std::string, size_t> countLines(StringRef Printed) {
  std::map<std::string, size_t> Counts;
  for (const StringRef Line : split(Printed, '\n'))
    if (!Line.trim().empty())
      ++Counts[Line.str()];
  return Counts;
}

static size_t totalOf(const std::map<std::string, size_t> &Counts) {
  return sum_of(make_second_range(Counts));
}

void UsualOutput::learn(StringRef Printed) {
  Counts Now = countLines(Printed);
  MostLines = std::max(MostLines, totalOf(Now));
  if (!Stable)
    Stable = Now;
  for (auto &[Line, Count] : *Stable)
    Count = std::min(Count, Now[Line]);
}

OutputCheck UsualOutput::check(StringRef Printed) const {
  if (!Stable)
    return {};
  Counts Now = countLines(Printed);
  for (const auto &[Line, Count] : *Stable)
    if (Now[Line] < Count)
      return {OutputCheck::Kind::Differs,
              "the command no longer prints: " + Line};
  if (totalOf(Now) > MostLines)
    return {OutputCheck::Kind::Differs,
            "the command prints more lines than before"};
  return {};
}

size_t UsualOutput::stableLines() const {
  return Stable ? totalOf(*Stable) : 0;
}

} // namespace regtrim
