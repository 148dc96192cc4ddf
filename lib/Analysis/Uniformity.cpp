// Finds the values and the barriers that a whole block shares.
#include "regtrim/Analysis/Uniformity.h"

#include "regtrim/Analysis/LoadOrder.h"
#include "regtrim/Analysis/Operands.h"
#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

DenseSet<const Local *> uniformVariables(const FunctionView &Kernel) {
  assert(isKernel(Kernel.Decl) && "only a launch is uniform");
  DenseSet<const Local *> Found;
  const LoadOrder Memory(Kernel);
  auto IsUniform = [&](const Local &Variable) {
    if (isa<ParmVarDecl>(Variable.Decl))
      return true;
    const Operands Value = operandsOf(*Variable.Decl->getInit(), Kernel);
    const Span Text =
        Kernel.Text.coverOf(Variable.Decl->getInit()->getSourceRange());
    return Value.Pure && !Value.ReadsThread &&
           !Kernel.Text.unit().mayDiffer(Kernel.source().text(Text)) &&
           !Memory.mayBecomeVolatile(*Variable.Decl->getInit()) &&
           !Kernel.Text.differsByBuild(
               Kernel.Text.coverOf(Variable.Decl->getSourceRange())) &&
           all_of(Value.Variables, [&](const Local *Operand) {
             return Operand->Offset < Variable.Offset &&
                    Found.contains(Operand);
           });
  };
  for (const Local &Variable : Kernel.Variables.all())
    if (Variable.isTracked() && Variable.isInitialised() &&
        !Variable.isWrittenIn(Kernel.Text.body()) && IsUniform(Variable))
      Found.insert(&Variable);
  return Found;
}

std::optional<unsigned> firstDivergence(const FunctionView &Kernel) {
  for (const Item &Each : Kernel.Blocks.root().Items)
    // A thread that waits for another may be the one that the barrier awaits.
    if (const Effects Does = Kernel.effectsOf(Each);
        Kernel.mayLeave(Each) || Does.Communicates || Does.Synchronises)
      return Each.Begin;
  return std::nullopt;
}

} // namespace regtrim
