// Counts the lines that a reviewer of a patch must read.
#include "PatchPrice.h"

#include "regtrim/Support/Diff.h"

#include <algorithm>
#include <array>

namespace regtrim {

double priceOf(EditStyle Style, const Sources &Base, const Sources &Edited) {
  constexpr std::array PriceOfStyle = {0.006, 0.01, 0.04, 0.08};
  constexpr double PriceOfLine = 0.003;
  // Some gain is worth a patch of any length.
  constexpr double MostLines = 100;
  double Added = 0, Removed = 0;
  for (const auto &[File, Text] : Edited)
    for (const auto &[Old, New] : differingLines(Base.at(File), Text)) {
      Added += static_cast<double>(New.count('\n'));
      Removed += static_cast<double>(Old.count('\n'));
    }
  // Each line by which the code gets shorter makes up for one that is new.
  const double Lines =
      std::clamp(Added - std::max(0.0, Removed - Added), 0.0, MostLines);
  return PriceOfStyle[static_cast<size_t>(Style)] + (PriceOfLine * Lines);
}

} // namespace regtrim
