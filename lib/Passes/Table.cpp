// table: makes an array of constants static.
//
//   float gains[32] = {1.0f, 0.73f, ...};
//   ->  static const float gains[32] = {1.0f, 0.73f, ...};
//
// Each thread otherwise fills a copy on its stack before it can index one.
// Legal because every element is a constant in every build, and nothing can
// write the array.
#include "regtrim/Passes/PassContext.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool holdsOnlyConstants(const Expr &Value,
                               const FunctionView &Function) {
  const auto *List = dyn_cast<InitListExpr>(&Value);
  if (!List)
    return isa<ImplicitValueInitExpr>(Value) ||
           (isConstantInEveryBuild(Value, Function) &&
            !anyNode(Value, [&](const Stmt &Node) {
              // In another instantiation `P::a` may be a variable.
              const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
              return Ref && Ref->hasQualifier() &&
                     Function.Decl.isTemplateInstantiation();
            }));
  return all_of(List->inits(), [&](const Expr *Each) {
    return holdsOnlyConstants(*Each, Function);
  });
}

/// The compiler folds an array away if it knows every subscript.
static bool isIndexedAtRunTime(const Local &Array,
                               const FunctionView &Function) {
  return any_of(Array.Uses, [&](const Use &Each) {
    return Each.How == Access::Escape ||
           anyNode(*Each.Object, [&](const Stmt &Node) {
             const auto *Element = dyn_cast<ArraySubscriptExpr>(&Node);
             return Element &&
                    !Element->getIdx()->isEvaluatable(Function.Context);
           });
  });
}

static Legality checkStatic(const Local &Array, bool IsConst,
                            const FunctionView &Function) {
  if (Function.Text.differsByBuild(*Array.Statement) ||
      !holdsOnlyConstants(*Array.Decl->getInit(), Function))
    return refused("has an element that is not a constant in every build");
  if (mayBeHalf(*Array.Decl, Function) || Array.MayBeOtherKind)
    return refused("may be of a class in another build");
  if (any_of(Array.Uses, [](const Use &Each) {
        return Each.Ref->refersToEnclosingVariableOrCapture();
      }))
    return refused("is captured by a lambda");
  // Others may read it, as long as none asks which memory it is in.
  if (IsConst && !Array.HasUnknownUses && !Array.isTracked())
    return refusedIf(Function.Calls.effectsOf(Function.Decl).DefeatsConst,
                     "is passed to code that may look at its address");
  if (!Array.isTracked())
    return Array.checkTracked();
  return IsConst ? legal() : Function.checkQualifiers(Array);
}

void proposeTable(PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  EditBuilder Edits(Function);
  std::vector<const Local *> Tables;
  for (const Local &Array : Function.Variables.all()) {
    const VarDecl &Decl = *Array.Decl;
    const QualType Element =
        Function.Context.getBaseElementType(Decl.getType());
    if (!Array.Piece || !Decl.hasLocalStorage() || Decl.hasAttrs() ||
        !Decl.getType()->isConstantArrayType() ||
        !Element->isArithmeticType() || Element.isVolatileQualified() ||
        !isa_and_nonnull<InitListExpr>(Decl.getInit()) ||
        Array.isWrittenIn(Function.Text.body()) ||
        !isIndexedAtRunTime(Array, Function))
      continue;
    const bool IsConst = Element.isConstQualified();
    if (!Ctx.accepts(Array, checkStatic(Array, IsConst, Function)))
      continue;
    const StringRef Words = IsConst ? "static " : "static const ";
    if (Array.Statement->Declarators.size() == 1)
      Edits.insert(Array.Statement->Begin, Words);
    else
      Edits.redeclare(Array, {Words.str() + Array.typeAndName()});
    Tables.push_back(&Array);
  }
  if (!Tables.empty())
    Ctx.propose("all", listNames(Tables) + " made static", Edits,
                {.IsDefault = true,
                 .SavesWork = true,
                 .Intent = {.MakesStatic = true}});
}

} // namespace regtrim
