// Runs each build's machine code, and then its PTX, fused in the same way. The
// two must store the same bits, or the machine code was not understood.
#include "FusionCheck.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim::emu {

FusionCheck::FusionCheck(Runner &Runs, bool IsOpen)
    : IsOpen(IsOpen), Runs(Runs) {
  for (const Side Of : BothSides)
    if (!Runs.build(Of).Sass)
      WhyNoMachineCode = Runs.build(Of).WhyNoSass;
}

FusionCheck::Result FusionCheck::run(InputMemory &Given,
                                     std::array<uint64_t, 2> Work,
                                     bool IsSound) {
  std::array<FusionLog, 2> Sums, OfPtxSums;
  std::array<Outcome, 2> OfSass, OfPtx;
  auto Name = [](Side Of) {
    return Of == Before ? "the original's machine code"
                        : "the edited machine code";
  };
  for (const Side Of : BothSides) {
    if (!WhyNoMachineCode.empty())
      break;
    OfSass[Of] = Runs.runSass(Of, Given, generously(4 * Work[Of]), Sums[Of]);
    if (OfSass[Of].Ends == Ending::Finished)
      continue;
    const std::string Why =
        whyNotFinished(*Runs.build(Of).Sass, OfSass[Of], Name(Of));
    if (OfSass[Of].Ends != Ending::NotModelled)
      return {Why};
    WhyNoMachineCode = Why;
  }

  const bool RanSass = WhyNoMachineCode.empty();
  Result Found;
  for (const Side Of : BothSides) {
    Observer Observes(Runs.ptx(Of), Given.Given.Shape, nullptr);
    FusionLog &Own = OfPtxSums[Of];
    OfPtx[Of] = Runs.runAsCompiled(Of, Given, generously(Work[Of]), Own,
                                   RanSass ? &Sums[Of] : nullptr, Observes);
    if (OfPtx[Of].Ends != Ending::Finished)
      return {whyNotFinished(Runs.ptx(Of), OfPtx[Of], "the PTX")};
    Found.Seen[Of] = std::move(Observes.Facts);
    if (!RanSass)
      continue;
    const Differences From =
        compareRuns(OfPtx[Of], OfSass[Of], /*SecondIsPtx=*/false, Given);
    if (From.inResults() && Own.WasGuideAmbiguous)
      return {};
    if (From.inResults())
      return {formatv("{0} does not agree with its PTX{1}", Name(Of),
                      From.InBits && From.InBits->First
                          ? atPlaceOf(Runs.ptx(Of), From.InBits->First->Last.At)
                          : "")};
  }
  for (const Side Of : BothSides) {
    Foldable[Of].merge(OfPtx[Of].Approximations);
    RunByMachineCode[Of].insert_range(
        make_first_range(OfSass[Of].Approximations));
  }
  if (RanSass) {
    Executed = Executed.value_or(ResultsCheck::ExecutedCounts());
    Executed->Before += OfSass[Before].Executed;
    Executed->After += OfSass[After].Executed;
  }
  // With no choice left to ptxas, the PTX shows the fusion.
  if (!RanSass && IsOpen)
    return Found;

  std::array<FusionLog, 2> &Logs = RanSass ? Sums : OfPtxSums;
  for (const Side Of : BothSides) {
    for (const FusionLog &Each : OfPtxSums)
      if (&Each != &Logs[Of])
        Logs[Of].learnExactProducts(Each);
    Logs[Of].matchWith(Logs[1 - Of], Matched[Of]);
  }
  for (const uint32_t At :
       concat<const uint32_t>(Matched[Before].FusedOtherwise,
                              Matched[Before].FusedOtherwiseOnZeros))
    Places.try_emplace(
        At, locate(RanSass ? *Runs.build(Before).Sass : Runs.ptx(Before), At));
  // Without fusion they agreed, so fusion is also what explains any other bit.
  const auto Word = IsSound ? compareRuns(OfPtx[Before], OfPtx[After],
                                          /*SecondIsPtx=*/true, Given)
                                  .InBits
                            : std::nullopt;
  if (Word && !fusedOtherwise())
    return {"the builds round a store" +
            atPlaceOf(Runs.ptx(Word->First ? Before : After),
                      Word->either().Last.At) +
            " differently, for no reason that was found"};

  if (Word && !FirstRoundedOtherwise)
    FirstRoundedOtherwise =
        describeStore(*Word, {Runs.ptx(Before), OfPtx[Before]},
                      {Runs.ptx(After), OfPtx[After]}, Given);
  return Found;
}

std::optional<std::set<Location>> FusionCheck::fusedOtherwise() const {
  std::optional<std::set<Location>> Lines;
  for (const Side Of : BothSides) {
    std::set<uint32_t> Changed = set_difference(
        Matched[Of].FusedOtherwiseOnZeros, Matched[Of].FusedAlike);
    set_union(Changed, Matched[Of].FusedOtherwise);
    if (!Lines && !Changed.empty())
      Lines.emplace();
    for (const uint32_t At : Changed)
      if (Of == Before && Places.at(At).Line)
        Lines->insert(Places.at(At));
  }
  return Lines;
}

/// The hardware's approximation is not the value that a compiler works out,
/// even where the interpreter's is.
std::string FusionCheck::changedApproximation() const {
  for (const Side Of : BothSides)
    for (const auto &[Key, At] : Foldable[Of])
      if (WhyNoMachineCode.empty() && RunByMachineCode[Before].contains(Key) !=
                                          RunByMachineCode[After].contains(Key))
        return formatv(
            "an approximate instruction{0} is a constant in the {1} kernel",
            atPlaceOf(Runs.ptx(Of), At),
            RunByMachineCode[Before].contains(Key) ? "edited" : "original");
  return "";
}

} // namespace regtrim::emu
