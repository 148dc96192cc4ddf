// Tries the inputs that were kept again: with other values, with floats of
// other sizes, with zeros, with large integers and with pointers that overlap.
#include "SearchState.h"

#include "Overlap.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

/// The solver leaves odd values behind, on which different code may agree.
void tryOtherValues(SearchState &Search) {
  for (size_t Number = Search.Tried.Kept.size();
       Number-- && Search.mayGoOn(WorkPerRound / 4);) {
    Input Again = Search.Tried.Kept[Number].Given;
    if (Again.Chosen.empty())
      continue;
    Again.Seed = mix(Again.Seed, 1);
    Search.Tried.run(Again, {.MostWork = Search.usualWork()});
  }
}

/// With T near 1, exp(-1e5 / T) is zero and hides all that it multiplies.
void tryOtherMagnitudes(SearchState &Search) {
  Trials &Tried = Search.Tried;
  const Trials::KeptInput *Start = Tried.firstThatStoresFloats();
  if (!Start)
    return;
  Input Scaled = Start->Given;
  const uint64_t MostWork = 4 * Start->Work + 20'000;
  for (const ValueRanges::Range Exponents :
       {ValueRanges::Range{7, 12}, {12, 15}, {-14, -7}}) {
    Scaled.Ranges.Exponents = Exponents;
    if (Search.mayGoOn(WorkPerRound / 4))
      Tried.run(Scaled, {.MostWork = MostWork,
                         .Input = Tried.lacksRoundedStore()
                                      ? TrialOptions::Keeps::Always
                                      : TrialOptions::Keeps::Never});
  }
}

/// Real data has zeros, and terms that cancel exactly. Only then does the sign
/// of a zero show where a negation has moved.
void tryZeros(SearchState &Search) {
  Trials &Tried = Search.Tried;
  const Trials::KeptInput *Start = Tried.firstThatStoresFloats();
  if (!Start)
    return;
  Input Plain = Start->Given;
  Plain.Ranges.Exponents = {0, 2};
  Plain.Ranges.FloatsArePowersOfTwo = true;
  const uint64_t MostWork = 2 * Start->Work + 20'000;
  for (unsigned Number = 0; Number < 6 && Search.mayGoOn(WorkPerRound / 16);
       ++Number) {
    Plain.Ranges.FloatsHaveSigns = Number % 2;
    Plain.Ranges.ZerosInEight = Number / 2 * 2;
    Tried.run(Plain, {.MostWork = MostWork,
                      .Input = TrialOptions::Keeps::Never,
                      .ComparesHistory = false});
  }
}

/// Small integers keep indices in range, but say nothing of the high bits.
void tryLargeIntegers(SearchState &Search) {
  Trials &Tried = Search.Tried;
  for (size_t Number = 0;
       Number < Tried.Kept.size() && Search.mayGoOn(WorkPerRound / 4); ++Number)
    for (const auto Which : {&ValueRanges::Elements, &ValueRanges::Settings}) {
      const Trials::KeptInput &Start = Tried.Kept[Number];
      Input Large = Search.Shapes.around(Start.Given, Start.Storer, 1);
      Large.Ranges.*Which = {0, 0};
      if (!Tried.isOver())
        Tried.run(Large, {.MostWork = Start.Work + 20'000,
                          .Input = TrialOptions::Keeps::Never});
    }
}

/// A trace follows no value from one thread to another. So elements become what
/// the code looks for, plus a step that a narrower type would lose.
void tryDistantElements(SearchState &Search) {
  Trials &Tried = Search.Tried;
  std::vector<int64_t> Distant;
  for (const int64_t Each : Search.Shapes.soughtIntegers())
    for (const unsigned Bits : {8, 16, 32})
      Distant.push_back(static_cast<int64_t>(Each + (1ULL << Bits)));
  for (size_t Number = 0; !Distant.empty() && Number < Tried.Kept.size() &&
                          Search.mayGoOn(WorkPerRound / 16);
       ++Number) {
    const Trials::KeptInput &Start = Tried.Kept[Number];
    Input Far = Start.Given;
    Far.Ranges.SoughtElements = Distant;
    Tried.run(Far, {.MostWork = Start.Work + 20'000,
                    .Input = TrialOptions::Keeps::Never});
  }
}

void tryOverlaps(SearchState &Search) {
  Trials &Tried = Search.Tried;
  size_t Count = 0;
  for (size_t Number = 0;
       Number < Tried.Kept.size() && Count < 2 * RangeCount && !Tried.isOver();
       ++Number) {
    const Trials::KeptInput &Start = Tried.Kept[Number];
    const uint32_t Thread = Start.Storer;
    const Input Alone = Search.Shapes.around(Start.Given, Thread, 1);
    InputMemory Memory = Search.Runs.memoryFor(Alone);
    const Trace Was = Search.trace(Before, Memory, Thread, Start.Work);
    const Trace Is = Search.trace(After, Memory, Thread, Start.Work);
    for (const Input &Each :
         overlappingInputs(Was, Is, Memory, Search.Runs.ptx(Before).Variables))
      if (++Count, Search.mayGoOn(WorkPerRound / 4))
        Tried.run(Each, {.MostWork = Search.usualWork(),
                         .Input = TrialOptions::Keeps::Never});
  }
}

} // namespace

void varyKeptInputs(SearchState &Search, bool PointersMayOverlap) {
  // Each has a budget of its own, so that none is left out of a large kernel.
  Search.beginRound();
  tryOtherValues(Search);
  Search.beginRound();
  tryOtherMagnitudes(Search);
  Search.beginRound();
  tryZeros(Search);
  Search.beginRound();
  tryLargeIntegers(Search);
  Search.beginRound();
  tryDistantElements(Search);
  for (const Side Of : BothSides) {
    Search.beginRound();
    tryDistantBoundaries(Search, Of);
  }
  Search.beginRound();
  if (PointersMayOverlap)
    tryOverlaps(Search);
}

} // namespace regtrim::emu
