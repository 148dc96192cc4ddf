#include "Prospects.h"

#include "regtrim/Support/Process.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

static std::optional<OccupancyStep> nextStepOf(const KernelReport &Kernel) {
  const std::optional<Occupancy> &Resident = Kernel.Before->Resident;
  return Resident ? Resident->nextStep() : std::nullopt;
}

static SuggestedFix suggestionFor(const KernelExplanation &Kernel,
                                  const KernelReport &Fixed,
                                  ArrayRef<Refusal> Refusals) {
  SuggestedFix Suggested = {.Fixed = Fixed};
  Suggested.Fixed.BudgetMet.reset();
  if (Fixed.Edits.empty())
    Suggested.Fixed.After.reset();
  const auto Next = nextStepOf(Kernel.Kernel);
  Suggested.ReachesNextStep = Next && Fixed.After->warps() >= Next->Warps;
  copy_if(Refusals, std::back_inserter(Suggested.Refusals),
          [&](const Refusal &Each) {
            return any_of(Kernel.Spans, [&](const SourceSpan &Span) {
              return Span.holds(Each.Where);
            });
          });
  return Suggested;
}

void addProspects(ArrayRef<std::string> Paths, const Options &Common,
                  const FixOptions &Fix, Explanation &Result) {
  Report &Summary = Result.Summary;
  // A replay can find time to gain where occupancy has none.
  if (Common.Replay.Directory.empty() &&
      none_of(Summary.Kernels, [](const KernelReport &Each) {
        return nextStepOf(Each) || Each.Before->Used.spillBytes();
      }))
    return;
  auto Fixed = fixKernels(Paths, Common, Fix);
  if (!Fixed) {
    const std::string Why = toString(Fixed.takeError());
    return (isOutOfSpace(Why) ? Summary.Errors : Summary.Warnings)
        .push_back("no search for edits: " + Why);
  }
  std::map<KernelReport::Key, const KernelReport *> ByKernel;
  for (const KernelReport &Each : Fixed->Kernels)
    ByKernel[Each.key()] = &Each;
  for (const auto [Each, Entry] : zip(Result.Kernels, Summary.Kernels))
    if (const KernelReport *Found = ByKernel[Each.Kernel.key()]) {
      Each.Suggested = suggestionFor(Each, *Found, Fixed->Refusals);
      if (Found->Replay)
        Each.Kernel.Replay = Entry.Replay = Found->Replay;
    }
  Summary.Changes = std::move(Fixed->Changes);
  Summary.Withheld = std::move(Fixed->Withheld);
  Summary.addWarnings(Fixed->Warnings);
  Summary.addWarnings(Fixed->Skipped);
}

} // namespace regtrim
