// Runs the analyses of one kernel, and sums their results by source line.
#include "regtrim/Explain/Explainer.h"

#include "Analyses.h"

using namespace llvm;

namespace regtrim {
namespace {

/// For a ptxas that does not mark them: spills lie above the variables.
void inferSpills(SassListing &Listing, int VariableBytes) {
  for (SassInstruction &Each : Listing.Code)
    if (const auto Offset = Each.frameOffset())
      Each.IsSpill =
          !Each.Function && std::cmp_greater_equal(*Offset, VariableBytes);
}

std::vector<LineUse> linesOf(const SassListing &Listing, const Liveness &Live,
                             const Peak &AtPeak) {
  std::map<Location, LineUse> Lines;
  for (const auto [Step, Count] : zip(Listing.Code, Live.Counts)) {
    for (const Location &Where :
         std::set<Location>(Step.Where.begin(), Step.Where.end())) {
      LineUse &Line = Lines[Where];
      Line.Where = Where;
      Line.Live = std::max(Line.Live, Count);
      ++Line.Instructions;
    }
    // Only the innermost line gets a spill, so that they add up.
    if (Step.IsSpill && !Step.Where.empty()) {
      LineUse &Line = Lines[Step.Where.front()];
      (Step.isStore() ? Line.SpillStores : Line.SpillLoads) += Step.bytes();
    }
  }
  for (const Location &Where : AtPeak.Where)
    Lines[Where].IsPeak = true;
  const auto Uses = make_second_range(Lines);
  return {Uses.begin(), Uses.end()};
}

Error addMachineCode(const KernelEvidence &Evidence, KernelExplanation &Into) {
  assert(!Evidence.Ptx.empty() && "the kernel's own PTX comes first");
  auto Listing = parseSass(*Evidence.Sass, Evidence.UserFile);
  if (!Listing)
    return Listing.takeError();
  Into.SpillsAreInferred =
      Evidence.Sass->Spills.empty() && Into.WithLineInfo.SpillStores > 0;
  if (Into.SpillsAreInferred)
    inferSpills(*Listing, Evidence.Ptx.front().LocalBytes);
  const BlockGraph Graph(*Listing);
  const Liveness Live = computeLiveness(*Listing, Graph);
  Into.AtPeak = describePeak(*Listing, Graph, Live, Evidence.Source,
                             Evidence.Sass->ParameterOffset);
  Into.Lines = linesOf(*Listing, Live, *Into.AtPeak);
  for (const auto [Step, Count] : zip(Listing->Code, Live.Counts))
    Into.Instructions.push_back({Step.Offset, std::move(Step.Text), Count,
                                 std::move(Step.Where), std::move(Step.Label),
                                 Step.IsSpill});
  if (Into.Lines.empty())
    Into.Caveats.emplace_back(
        "no instruction has a line in your files: the code is a library's, or "
        "#line or a prefix map renames them");
  return Error::success();
}

/// The functions that hold \p Lines. A line that is in none, as when Clang
/// cannot parse the file, gets a span from the lines around it.
std::vector<SourceSpan> spansOf(const std::set<Location> &Lines,
                                const KernelSource &Source) {
  constexpr unsigned WidestGap = 20;
  std::vector<SourceSpan> Spans;
  auto IsShown = [&](const Location &Where) {
    return any_of(Spans, [&](const auto &Each) { return Each.holds(Where); });
  };
  for (const SourceSpan &Each : Source.Functions)
    if (const auto First = Lines.lower_bound({Each.File, Each.First});
        First != Lines.end() && Each.holds(*First) &&
        !(IsShown({Each.File, Each.First}) && IsShown({Each.File, Each.Last})))
      Spans.push_back(Each);
  for (const Location &Where : Lines) {
    if (IsShown(Where))
      continue;
    if (Spans.empty() || !Spans.back().Function.empty() ||
        Spans.back().File != Where.File ||
        Spans.back().Last + WidestGap < Where.Line)
      Spans.push_back({Where.File, "", Where.Line});
    Spans.back().Last = Where.Line;
  }
  return Spans;
}

} // namespace

void explainCode(const KernelEvidence &Evidence, KernelExplanation &Into) {
  if (Evidence.Sass)
    if (Error Failed = addMachineCode(Evidence, Into))
      Into.WhyNoLiveRanges =
          "regtrim cannot read what nvdisasm says of this kernel: " +
          toString(std::move(Failed));
  Into.Costs = findHiddenCosts(Evidence.Ptx, Evidence.Source);
  // ptxas may yet move a variable of the PTX into registers.
  if (Into.WithLineInfo.stackBytes())
    Into.Stack = findStackCauses(Evidence.Ptx, Evidence.Source);

  std::set<Location> Lines;
  for (const LineUse &Each : Into.Lines)
    Lines.insert(Each.Where);
  for (const PtxFunction &Function : Evidence.Ptx)
    for (const PtxInstruction &Step : Function.Code)
      Lines.insert(Step.Where.begin(), Step.Where.end());
  Into.Spans = spansOf(Lines, Evidence.Source);
  // A lambda matters more than the launcher that runs it.
  const Location &Own = Into.Kernel.Where;
  stable_sort(Into.Spans, [&](const SourceSpan &A, const SourceSpan &B) {
    return std::pair(A.holds(Own), A.File == Own.File) >
           std::pair(B.holds(Own), B.File == Own.File);
  });
}

} // namespace regtrim
