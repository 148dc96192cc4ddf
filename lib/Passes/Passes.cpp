#include "regtrim/Analysis/Pressure.h"
#include "regtrim/Passes/PassContext.h"

using namespace llvm;

namespace regtrim {

ArrayRef<Pass> allPasses() {
  static constexpr Pass Table[] = {
      {"float", proposeFloat, "all", false, Safety::Rounding},
      {"reassociate", proposeReassociate, "coarse fine", false,
       Safety::Rounding},
      {"restrict", proposeRestrict, "all", false, Safety::Assumptions},
      {"specialise", proposeSpecialise, "all", false, Safety::Assumptions},
      {"reroll", proposeReroll, "all", true},
      {"scope", proposeScope, "chunks"},
      {"const", proposeConst, "all"},
      {"collapse-index", proposeCollapseIndex, "offset wrap horner pointer"},
      {"unroll", proposeUnroll, "arrays 1 2 4", true},
      {"shared-dynamic", proposeSharedDynamic, "all half third", true,
       Safety::Assumptions},
      {"shared", proposeShared, "all arrays uniform scalars"},
      {"hoist", proposeHoist, "all"},
      {"narrow", proposeNarrow, "all", false, Safety::Assumptions},
      {"sink", proposeSink, "declarations loads assignments", true},
      {"remat", proposeRemat, "by-4 by-16 by-2 by-8", true},
      {"outline", proposeOutline, "double all helpers", true},
      {"params", proposeParams, "grid-constant", true},
      {"align", proposeAlign, "16", true, Safety::Assumptions},
      {"split", proposeSplit, "chunks by-2 by-4 by-8 by-16 by-32 by-64 remove"},
      {"bounds", proposeBounds, "block"},
  };
  return Table;
}

/// The part of the body that is edited; all of it for an edit to the head
/// alone.
static Span reachOf(const Candidate &Offer, const FunctionView &Function) {
  const Span Body = Function.Text.body();
  const StringRef Old = Function.source().text(Body);
  for (const Edit &Each : Offer.Edits) {
    if (Each.Begin != Body.Begin || Each.End != Body.End)
      continue;
    const auto Head = std::ranges::mismatch(Old, Each.Text).in1 - Old.begin();
    const auto Tail = std::mismatch(Old.rbegin(), Old.rend() - Head,
                                    Each.Text.rbegin(), Each.Text.rend())
                          .first -
                      Old.rbegin();
    return {Body.Begin + static_cast<unsigned>(Head),
            Body.End - static_cast<unsigned>(Tail)};
  }
  return Body;
}

PassResult runPass(const Pass &Which, const FunctionView &Function,
                   const FunctionId &Id, const ProjectIndex &Index,
                   const TargetFacts &Target) {
  Site At(Which.Name, Function, Id, Index, Target);
  Which.Run(At);
  PassResult Result = At.takeResult();
  if (Result.Candidates.empty())
    return Result;
  const Pressure Live(Function);
  for (Candidate &Each : Result.Candidates)
    Each.Pressure = Live.peakIn(reachOf(Each, Function));
  return Result;
}

} // namespace regtrim
