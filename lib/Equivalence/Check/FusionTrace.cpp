// Runs the labelled PTX fused as the machine code was, and notes which term of
// each labelled sum that took.
#include "FusionTrace.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace llvm;

namespace regtrim::emu {

static std::optional<uint64_t> labelOf(const Program &Ptx, uint32_t At) {
  StringRef Rest = StringRef(Ptx.Origins[Ptx.Code[At].Origin].Text)
                       .split(LabelledSumPrefix)
                       .second;
  uint64_t Label = 0;
  return Rest.consumeInteger(10, Label) ? std::nullopt : std::optional(Label);
}

/// Two sums can have equal terms by chance, so a few runs may disagree.
static FusedTerm usualTerm(const FusionLog::Tally &Runs) {
  const auto *Most = max_element(Runs);
  const uint64_t All = std::reduce(Runs.begin(), Runs.end());
  return 20 * *Most >= 19 * All ? static_cast<FusedTerm>(Most - Runs.begin())
                                : FusedTerm::Varies;
}

SumFusions traceLabelledSums(Runner &Runs,
                             const std::deque<Trials::KeptInput> &Inputs) {
  std::map<uint64_t, FusionLog::Tally> ByLabel;
  for (const Trials::KeptInput &Each : Inputs) {
    InputMemory Given = Runs.memoryFor(Each.Given);
    // Only PTX knows what kind of value to make up for a load.
    Runs.runUnfused(Before, Given, generously(Each.Work), {});
    FusionLog Compiled, Labelled;
    if (Runs.runSass(Before, Given, generously(4 * Each.Work), Compiled).Ends !=
        Ending::Finished)
      continue;
    Labelled.Followed.emplace();
    Runs.runUnfused(After, Given, generously(Each.Work),
                    {.Sums = &Labelled, .Guide = &Compiled});
    for (const auto &[At, Counts] : *Labelled.Followed)
      if (const auto Label = labelOf(Runs.ptx(After), At))
        for (const auto [Total, Count] : zip(ByLabel[*Label], Counts))
          Total += Count;
  }
  SumFusions Found;
  for (const auto &[Label, Counts] : ByLabel)
    Found[Label] = usualTerm(Counts);
  return Found;
}

} // namespace regtrim::emu
