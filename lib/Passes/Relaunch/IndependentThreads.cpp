// Goes by the kernel's effects, which cover other builds.
#include "IndependentThreads.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool usesSharedMemory(const FunctionView &Kernel) {
  return any_of(Kernel.Calls.reachableFrom(Kernel.Decl),
                [](const FunctionDecl *Each) {
                  return anyNode(*Each->getBody(), [](const Stmt &Node) {
                    const VarDecl *Named = variableIn(Node);
                    return Named && Named->hasAttr<CUDASharedAttr>();
                  });
                });
}

Legality checkIndependentThreads(const PassContext &Ctx,
                                 std::vector<EditableLaunch> &Launches) {
  const FunctionView &Function = Ctx.Function;
  const KernelInfo &Kernel = Ctx.kernel();
  // The index does not know of earlier edits.
  Effects Does = Function.Calls.effectsOf(Function.Decl);
  Does |= Kernel.Does;
  if (Does.UsesDynamicShared || usesSharedMemory(Function) ||
      Kernel.StaticShared != SharedGrowth::Nothing ||
      Function.Text.bodyHolds("enable_smem_spilling"))
    return refused("it uses shared memory");
  if (Does.ordersMemory() || Does.CallsUnknown || Does.Exits)
    return refused("it may synchronise, print, trap, or use atomic or volatile "
                   "accesses");
  if (Kernel.Launch.MayBeCooperative || Kernel.Launch.Declared.Block ||
      Kernel.Launch.Declared.Cluster)
    return refused(
        "its launches are cooperative, or its attributes shape them");
  return findEditableLaunches(Function, Ctx.Id, Ctx.Index, Launches);
}

Legality checkAlikeInEveryBuild(const FunctionText &Text) {
  const UnitText &Unit = Text.unit();
  for (const RawToken &Token : Text.source().tokens(Text.body())) {
    const bool MayBeCode = Token.isWord() && Text.usesVaryingMacro(Token) &&
                           (Unit.expansionsOf(Token.Text).contains("(") ||
                            Text.differsByBuild(Token));
    if (Token.Is == Directive::If || MayBeCode ||
        Text.isTargetSpecific(Token.Begin))
      return refused(
          "another build or instantiation may have other code in it");
  }
  return legal();
}

} // namespace regtrim
