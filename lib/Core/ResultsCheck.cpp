// The words for a verdict on results, which every output shares.
#include "regtrim/Core/ResultsCheck.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

static std::string describeStore(const ResultsCheck::Store &First) {
  auto Stored = [](StringRef Value) {
    return Value.empty() ? StringRef("nothing") : Value;
  };
  const std::string Place =
      First.Where.Line
          ? formatv("at {0}:{1}, ", sys::path::filename(First.Where.File),
                    First.Where.Line)
                .str()
          : "";
  return formatv("{0}thread ({1:$[, ]}) of block ({2:$[, ]}) stored {3} and "
                 "now stores {4} ({5})",
                 Place, iterator_range(First.Thread),
                 iterator_range(First.Block), Stored(First.Before),
                 Stored(First.After), First.Address);
}

static std::string describeFusion(ArrayRef<Location> Lines) {
  constexpr size_t MostShown = 6;
  std::string Text = "multiplies and adds are fused differently";
  StringRef File;
  for (const Location &Each : Lines.take_front(MostShown)) {
    Text += File.empty() ? " at " : ", ";
    if (std::exchange(File, Each.File) != Each.File)
      Text += sys::path::filename(Each.File).str() + ":";
    Text += utostr(Each.Line);
  }
  if (Lines.size() > MostShown)
    Text += formatv(" and {0} more lines", Lines.size() - MostShown);
  return Text + ", so last bits can change";
}

static std::string describeCoverage(const ResultsCheck::Coverage &Covered) {
  std::string Text = formatv(
      "on {0} made-up input{1} that reached all {2} instructions",
      Covered.Inputs, Covered.Inputs == 1 ? "" : "s", Covered.Instructions);
  if (Covered.InstructionsReached < Covered.Instructions)
    return formatv("on {0} made-up inputs that reached every store",
                   Covered.Inputs);
  if (Covered.InstructionsForced)
    Text += formatv(", {0} of them by forcing a condition",
                    Covered.InstructionsForced);
  return Text;
}

std::string describe(const ResultsCheck &Check) {
  using Verdict = ResultsCheck::Verdict;
  std::string Text = nameOf(Check.Found);
  if (Check.By == ResultsCheck::Evidence::EqualCode)
    return Text + ": the machine code is identical";
  if (Check.By == ResultsCheck::Evidence::EqualPtx)
    return Text + " bits: the PTX is identical, and ptxas fuses it alike";
  if (Check.Found == Verdict::Same)
    return Text + (Check.By == ResultsCheck::Evidence::Replay
                       ? " bits, on the recorded launches"
                       : " bits, checked " + describeCoverage(Check.Covered));
  if (Check.Found == Verdict::Rounding)
    return Text + ": close but not equal, checked " +
           describeCoverage(Check.Covered);
  Text += ": " + (Check.Found == Verdict::Contraction
                      ? describeFusion(Check.FusedOtherwise)
                      : Check.Reason);
  if (Check.FirstDifference)
    Text += "; " + describeStore(*Check.FirstDifference);
  return Text;
}

} // namespace regtrim
