// Builds the table of passes, and runs one.
#include "regtrim/Analysis/Pressure.h"
#include "regtrim/Passes/PassContext.h"

using namespace llvm;

namespace regtrim {

ArrayRef<Pass> allPasses() {
  static constexpr Pass Table[] = {
#define PASS(Propose, ...) {.Run = Propose, __VA_ARGS__},
#include "regtrim/Passes/Passes.def"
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
  PassContext Ctx(Which.Name, Function, Id, Index, Target);
  Which.Run(Ctx);
  PassResult Result = Ctx.takeResult();
  if (Result.Candidates.empty())
    return Result;
  const Pressure Live(Function);
  for (Candidate &Each : Result.Candidates)
    Each.Pressure = Live.peakIn(reachOf(Each, Function));
  return Result;
}

} // namespace regtrim
