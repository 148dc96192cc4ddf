// The first half of hoist: variables that only hold constants become constexpr.
//
//   int e;                  constexpr int e_1 = 1;
//   e = 1; f(a[e]);   ->    f(a[e_1]);
//   e = 2; f(a[e]);         constexpr int e_2 = 2;
//                           f(a[e_2]);
//
// The expressions stay as they are written, so their types and rounding do. A
// constant that this makes of another is found by the next application.
#include "Hoist.h"
#include "regtrim/Analysis/ConstantFolding.h"
#include "regtrim/Analysis/Lifetimes.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// One value of a variable, and the code that sees it.
struct Constant {
  Lifetime Life;
  const Expr *Value = nullptr;
  const BinaryOperator *Assignment = nullptr; ///< Null for an initialiser.
};

/// The variable's values, if each is set once, where its life starts.
std::vector<Constant> singleValuesOf(const Local &Variable,
                                     const FunctionView &Function) {
  std::vector<Constant> Values;
  for (const Lifetime &Life : lifetimesOf(Variable, Function)) {
    Constant Next = {Life};
    Next.Assignment = cast_or_null<BinaryOperator>(
        asDefinition(Life.first().only(), Variable, Function));
    if (Life.first().contains(Variable.Offset))
      Next.Value = Variable.Decl->getInit();
    else if (Next.Assignment)
      Next.Value = Next.Assignment->getRHS();
    const ArrayRef<Use> Uses = Variable.usesIn(Life.span());
    const auto Writes = count_if(Uses, std::mem_fn(&Use::writes));
    if (!Next.Value || Life.In->HasLabels ||
        Writes != (Next.Assignment ? 1 : 0) || Writes == std::ssize(Uses))
      return {};
    Values.push_back(Next);
  }
  return Values;
}

bool isConstant(const Constant &Each, const FunctionView &Function) {
  return !Function.Text.usesVaryingMacro(Each.Life.first()) &&
         isConstantInEveryBuild(*Each.Value, Function);
}

/// Whether the declaration can follow the constants.
Legality checkRedeclarable(const Local &Variable, ArrayRef<Constant> Values,
                           const PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  for (const Constant &Each : Values)
    if (Legality Folds =
            checkFolding(Variable, *Each.Value, Function, Ctx.Target);
        Folds.isRefused())
      return Folds;
  if (mayBeHalf(*Variable.Decl, Function))
    return refused("may have a type that cannot be constexpr in another build");
  if (Legality Calls = Function.checkQualifiers(Variable); Calls.isRefused())
    return Calls;
  if (!Variable.mutableType())
    return refused("has a deduced type");
  if (Values.back().Assignment &&
      (Function.Variables.isDeclaredIn(Variable.name(), *Variable.Scope,
                                       Variable.Decl) ||
       !Function.readsTheSame(Variable.typeAndName(), Variable.Piece->End,
                              Values.back().Life.span().End)))
    return refused("would mean something else further down");
  for (const Use &Each : Variable.Uses)
    if (Values.size() > 1 && Each.Ref->getLocation().isMacroID() &&
        (Function.Text.spellingMatters() ||
         !Function.Text.spelledToken(Each.Ref->getLocation())))
      return refused("is named by a macro, so it keeps its name", Each.Offset);
  return legal();
}

void declareConstants(const Local &Variable, ArrayRef<Constant> Values,
                      const FunctionView &Function, EditBuilder &Edits) {
  const std::string Type = "constexpr " + *Variable.mutableType();
  if (Values.front().Assignment) {
    Edits.redeclare(Variable, {});
    if (Variable.Statement->Declarators.size() == 1)
      Edits.moveComment(*Variable.Statement, Values.front().Life.first());
  }
  for (const auto [Index, Each] : enumerate(Values)) {
    const std::string Name = Values.size() == 1
                                 ? Variable.name().str()
                                 : Edits.freshName(Variable.name().rtrim('_') +
                                                   "_" + Twine(Index + 1));
    if (!Each.Assignment)
      Edits.redeclare(Variable, {Type + Name});
    // A macro may expand one argument several times.
    SmallPtrSet<const RawToken *, 16> Done;
    for (const Use &Mention : Variable.usesIn(Each.Life.span())) {
      const RawToken *Token =
          Function.Text.spelledToken(Mention.Ref->getLocation());
      if ((Mention.writes() || Values.size() > 1) && Done.insert(Token).second)
        Edits.replace(*Token, Mention.writes() ? Type + Name : Name);
    }
  }
}

} // namespace

size_t foldConstants(PassContext &Ctx, EditBuilder &Edits) {
  const FunctionView &Function = Ctx.Function;
  size_t Count = 0;
  for (const Local &Variable : Function.Variables.all()) {
    if (!Variable.Piece || !Variable.isTracked() || Variable.Uses.empty() ||
        Variable.Decl->isConstexpr() || Variable.Decl->hasAttrs() ||
        !Variable.Decl->getType()->isArithmeticType())
      continue;
    const std::vector<Constant> Values = singleValuesOf(Variable, Function);
    if (Values.empty() ||
        !all_of(
            Values,
            [&](const Constant &Each) { return isConstant(Each, Function); }) ||
        !Ctx.accepts(Variable, checkRedeclarable(Variable, Values, Ctx)))
      continue;
    declareConstants(Variable, Values, Function, Edits);
    Count += Values.size();
  }
  return Count;
}

} // namespace regtrim
