// Large integers at random hardly ever meet a test for equality. So where one
// build's test ignores a change that the other's notices, this puts a thread on
// the boundary of that test, and then makes the change.
#include "SearchState.h"

#include "IgnoredChanges.h"
#include "Solver.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

constexpr uint64_t MostWork = WorkPerRound / 16;

/// One thread in both builds.
class TracedPair {
public:
  TracedPair(SearchState &Search, Side Of, const Input &Given, uint32_t Thread,
             uint64_t Work)
      : Search(Search), Of(Of), Work(Work),
        Alone(Search.Shapes.around(Given, Thread, 1)),
        Memory(Search.Runs.memoryFor(Alone)),
        Own(Search.trace(Of, Memory, Thread, Work)),
        Other(Search.trace(Of == Before ? After : Before, Memory, Thread,
                           Work)) {}

  void tryCondition(uint32_t At) {
    if (ignoredAt(nearestVisit(Own, At)).empty())
      return;
    for (const Solution &Each :
         solve(Search.Runs.ptx(Of), Search.Tried.flow(Of), Own, Memory, {At},
               /*Attempt=*/0, Search.Runs.Work))
      if (Search.mayGoOn(MostWork))
        TracedPair(Search, Of, Each.Changed, Each.Thread, Work).runChanges(At);
  }

private:
  std::vector<IgnoredChange> ignoredAt(std::optional<size_t> Visit) {
    if (!Visit)
      return {};
    return findIgnoredChanges(Own, Own.Decisions[*Visit].Decider, Other, Memory,
                              Search.Runs.Work);
  }

  void runChanges(uint32_t At) {
    const auto Visit = nearestVisit(Own, At);
    if (!Visit)
      return;
    for (const IgnoredChange Each : ignoredAt(Visit)) {
      if (!Search.mayGoOn(MostWork))
        return;
      if (const auto Far =
              solveAfter(Search.Runs.ptx(Of), Search.Tried.flow(Of), Own,
                         Memory, *Visit, Each.Made, Search.Runs.Work))
        Search.Tried.run(Search.Shapes.around(Far->Changed, Far->Thread, 1),
                         {.MostWork = 2 * Work + 20'000,
                          .Input = TrialOptions::Keeps::Never,
                          .MayOverflow = Each.MayOverflow});
    }
  }

  SearchState &Search;
  const Side Of;
  const uint64_t Work;
  const Input Alone;
  InputMemory Memory;
  const Trace Own, Other;
};

} // namespace

void tryDistantBoundaries(SearchState &Search, Side Of) {
  for (const auto &[Witness, Conditions] :
       Search.Tried.coverage(Of).integerConditionsByWitness()) {
    if (!Search.mayGoOn(MostWork))
      return;
    const Trials::KeptInput &Start = Search.Tried.Kept[Witness.first];
    TracedPair Pair(Search, Of, Start.Given, Witness.second, Start.Work);
    for (const uint32_t At : Conditions)
      if (Search.mayGoOn(MostWork))
        Pair.tryCondition(At);
  }
}

} // namespace regtrim::emu
