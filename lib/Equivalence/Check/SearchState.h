// What the stages of the search for inputs share: the trials so far, and a
// budget of work.
#pragma once

#include "Launches.h"
#include "Trials.h"

namespace regtrim::emu {

// In the units of Outcome::Work. They are counts and not times, so that the
// verdict does not depend on the machine.
constexpr uint64_t WorkPerRound = 200'000'000, MostWorkPerRun = 24'000'000,
                   UsualWorkPerRun = 1'500'000;

struct SearchState {
  Runner &Runs;
  Trials Tried;
  Launches Shapes;
  uint64_t RoundBegan = 0;

  void beginRound() { RoundBegan = Runs.Work; }
  /// Whether the verdict is open, and the round has done less than \p Until.
  bool mayGoOn(uint64_t Until = WorkPerRound) const {
    return !Tried.isOver() && Runs.Work - RoundBegan < Until;
  }

  bool lacks(Gap::Kind Wanted) const {
    return llvm::any_of(BothSides, [&](Side Of) {
      return llvm::is_contained(
          llvm::map_range(Tried.coverage(Of).gaps(Shapes.indicesInUse()),
                          std::mem_fn(&Gap::Lacks)),
          Wanted);
    });
  }

  /// Enough for a run on an input like those that were kept.
  uint64_t usualWork() const {
    uint64_t Most = 0;
    for (const Trials::KeptInput &Each : Tried.Kept)
      Most = std::max(Most, Each.Work);
    return std::min(std::max(UsualWorkPerRun, 2 * Most), MostWorkPerRun);
  }

  Trace trace(Side Of, InputMemory &Given, uint32_t Thread, uint64_t Work) {
    Trace Steps(Runs.ptx(Of), Given.Given.Shape, Thread);
    Runs.runUnfused(Of, Given, generously(Work), {.Traces = &Steps});
    return Steps;
  }

  /// Runs \p Count threads around \p Thread. One alone is cheaper, and has no
  /// races.
  TrialResult tryAround(const Input &Given, uint32_t Thread, uint32_t Count,
                        TrialOptions Options) {
    const TrialResult Result =
        Tried.run(Shapes.around(Given, Thread, Count), Options);
    if ((Result.Finished && Result.IsSound) || Shapes.ThreadsCooperate ||
        Count == 1 || !mayGoOn())
      return Result;
    return Tried.run(Shapes.around(Given, Thread, 1), Options);
  }
};

// In MadeUpInputs.cpp.
/// One warp on inputs of each range, and on the launches that are known.
void trySingleWarps(SearchState &Search);
/// Those, then the edges of the grid and a whole block.
void tryFirstInputs(SearchState &Search);
/// Others for each \p Round, with the constants that the code looks for.
void tryFurtherInputs(SearchState &Search, unsigned Round);
/// For a kernel whose constant sizes may fit into one block.
void trySecondBlocks(SearchState &Search);

/// In DistantBoundaries.cpp. For the integer conditions of one build.
void tryDistantBoundaries(SearchState &Search, Side Of);

/// In VariedInputs.cpp. Looks for a difference in code that has been reached.
void varyKeptInputs(SearchState &Search, bool PointersMayOverlap);

} // namespace regtrim::emu
