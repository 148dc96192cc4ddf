// Checks and ranks the variables for `shared` and `shared-dynamic`.
#include "SharedValues.h"

#include "regtrim/Analysis/FoldedMath.h"
#include "regtrim/Analysis/Lifetimes.h"
#include "regtrim/Analysis/Uniformity.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// A scalar that lives across fewer tokens than this is left in its register.
constexpr unsigned ShortestLife = 40;

/// Zeros that are written out, and so are the same in every build.
bool isAllZero(const Expr &Initial, const FunctionView &Function) {
  if (const auto *List = dyn_cast<InitListExpr>(&Initial))
    return all_of(List->inits(),
                  [&](const Expr *Each) { return isAllZero(*Each, Function); });
  Expr::EvalResult Result;
  if (Initial.IgnoreCasts()->getBeginLoc().isMacroID() ||
      operandsOf(Initial, Function).Names ||
      !Initial.EvaluateAsRValue(Result, Function.Context) ||
      Result.HasSideEffects)
    return false;
  return Result.Val.isInt()
             ? Result.Val.getInt().isZero()
             : Result.Val.isFloat() && Result.Val.getFloat().isPosZero();
}

/// C++20 deprecates `x += y` and `++x` on a volatile, so they are spelled out
/// as `x = x + y`, which names the object twice.
bool canSpellOut(const Use &Write, const Local &Variable,
                 const FunctionView &Function) {
  const auto Whole =
      Function.Text.exactSpanOf(Write.Operation->getSourceRange());
  const Operands Object = operandsOf(*Write.Object, Function);
  if (!Whole || Write.Operation->getExprLoc().isMacroID() || !Object.Pure ||
      Function.Text.differsByBuild(*Whole) ||
      !Function.Text.exactSpanOf(Write.Object->getSourceRange()) ||
      count_if(Variable.usesIn(*Whole), std::mem_fn(&Use::writes)) > 1)
    return false;
  const auto *Binary = dyn_cast<BinaryOperator>(Write.Operation);
  // `x + y` could find an overload that `x += y` does not.
  if (Binary && !Binary->getRHS()
                     ->IgnoreUnlessSpelledInSource()
                     ->getType()
                     ->isBuiltinType())
    return false;
  if (Write.Object == Write.Ref)
    return true;
  // The right side must not change which element is meant.
  for (const Expr *Part = Write.Object; Part != Write.Ref;) {
    const auto *Element = cast<ArraySubscriptExpr>(Part);
    const Operands Index = operandsOf(*Element->getIdx(), Function);
    const bool Steady =
        !Index.Loads && all_of(Index.Variables, [&](const Local *Each) {
          return Each->isTracked() && !Each->isWrittenIn(*Whole);
        });
    if (any_of(Index.Variables,
               [](const Local *Each) {
                 return Each->Decl->getType()->isArrayType();
               }) ||
        (!Steady && Binary && !operandsOf(*Binary->getRHS(), Function).Pure))
      return false;
    Part = Element->getBase()->IgnoreParenImpCasts();
  }
  return true;
}

/// The first use that cannot be redirected to a volatile slot.
const Use *firstFixedUse(const Local &Variable, const FunctionView &Function) {
  const bool IsArray = Variable.Decl->getType()->isArrayType();
  for (const Use &Each : Variable.Uses) {
    const auto *Assign = dyn_cast_or_null<BinaryOperator>(Each.Operation);
    const bool Updates =
        Each.writes() && !(Assign && Assign->getOpcode() == BO_Assign);
    const bool IsElement = isa<ArraySubscriptExpr>(Each.Object) &&
                           Each.Object->getType()->isArithmeticType();
    const RawToken *Last = Function.Text.spelledToken(Each.Object->getEndLoc());
    if ((IsArray && (!IsElement || !Last ||
                     (Each.Object->getEndLoc().isMacroID() &&
                      Function.Text.spellingMatters()))) ||
        (Each.writes() && !isDiscarded(*Each.Operation, Function.Parents)) ||
        (Updates && !canSpellOut(Each, Variable, Function)))
      return &Each;
  }
  return Function.firstQualifierSensitiveUse(Variable);
}

Legality checkMovable(const Local &Variable,
                      const std::set<const Decl *> &Folded,
                      const FunctionView &Function) {
  const VarDecl &Decl = *Variable.Decl;
  const bool IsArray = Decl.getType()->isConstantArrayType();
  const QualType Element = Function.Context.getBaseElementType(Decl.getType());
  const StringRef Head = Function.source().text(
      {Variable.Piece->Begin, Variable.Piece->headEnd()});
  if (!Variable.mutableType() ||
      (IsArray && (!Head.ends_with("]") || Head.contains("[]") ||
                   Element.getLocalUnqualifiedType()->isArrayType())))
    return refused("has a type that is not spelled out");
  if (IsArray && Decl.hasInit() &&
      (!isAllZero(*Decl.getInit(), Function) ||
       Function.source().hasComment(*Variable.Piece)))
    return refused("has an initialiser other than zero");
  if (Function.Text.unit().mayDiffer(Head.substr(Head.find('['))))
    return refused("may be larger in another build");
  if (mayBeHalf(Decl, Function))
    return refused("may have a type that cannot be volatile in another build");
  if (Folded.contains(&Decl))
    return refused("may bring a constant to approximate math");
  if (const Use *Fixed = firstFixedUse(Variable, Function))
    return refused("has a use that cannot be redirected", Fixed->Offset);
  return legal();
}

bool drivesLoop(const Local &Variable, const FunctionView &Function) {
  return any_of(Variable.Uses, [&](const Use &Each) {
    if (!Each.writes())
      return false;
    const Stmt *Node = Each.Ref;
    while (isa<Expr>(Node) &&
           isa_and_nonnull<Expr>(Function.Parents.getParent(Node)))
      Node = Function.Parents.getParent(Node);
    const auto *For =
        dyn_cast_or_null<ForStmt>(Function.Parents.getParent(Node));
    return For && For->getBody() != Node;
  });
}

/// The compiler keeps no register for a variable that is only ever one
/// constant.
bool isOneConstant(const Local &Variable, const FunctionView &Function) {
  const auto Writes =
      to_vector(make_filter_range(Variable.Uses, std::mem_fn(&Use::writes)));
  const Expr *Value = Variable.Decl->getInit();
  if (Writes.size() + (Value != nullptr) != 1)
    return false;
  if (!Value && Writes.front().How == Access::Write)
    Value = cast<BinaryOperator>(Writes.front().Operation)->getRHS();
  return Value && Value->isEvaluatable(Function.Context);
}

unsigned longestLife(const Local &Variable, const FunctionView &Function) {
  size_t Longest = 0;
  for (const Lifetime &Life : lifetimesOf(Variable, Function))
    Longest = std::max(
        Longest,
        Function.source().tokens({Life.first().End, Life.span().End}).size());
  return static_cast<unsigned>(Longest);
}

/// One thread can compute a uniform \p Variable for all, behind a barrier that
/// all of them reach.
bool canShareOneCopy(const Local &Variable, std::optional<unsigned> Divergence,
                     PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  if (Variable.Statement->Declarators.size() > 1)
    return false;
  // The compiler recomputes plain arithmetic on parameters by itself.
  const Operands Value = operandsOf(*Variable.Decl->getInit(), Function);
  if (!Value.Loads && !Value.Calls)
    return false;
  const Block &Body = Function.Blocks.root();
  if (Variable.Scope != &Body)
    Divergence = Variable.Offset;
  else if (!Divergence || *Divergence >= Body.itemAt(Variable.Offset).Begin)
    return true;
  Ctx.refuse(*Divergence, "'" + Variable.name() +
                              "' is uniform, but some threads may not reach a "
                              "barrier after it");
  return false;
}

} // namespace

int largestSizeOf(const VarDecl &Decl, const FunctionView &Function) {
  const ASTContext &Context = Function.Context;
  const QualType Element = Context.getBaseElementType(Decl.getType());
  int64_t Bytes = Context.getTypeSizeInChars(Decl.getType()).getQuantity();
  if (typeVariesByBuild(Element, Function) || typeVariesByBuild(Decl, Function))
    Bytes = Bytes / Context.getTypeSizeInChars(Element).getQuantity() * 8;
  return static_cast<int>(std::min<int64_t>(Bytes, 1 << 20));
}

std::vector<SharedValue> findSharedValues(PassContext &Ctx, bool OnlyArrays) {
  const FunctionView &Function = Ctx.Function;
  const ASTContext &Context = Function.Context;
  const std::set<const clang::Decl *> Folded =
      inputsOfFoldableMath(Ctx.Function, Ctx.Target);
  const DenseSet<const Local *> Uniform = Ctx.Info.IsKernel
                                              ? uniformVariables(Function)
                                              : DenseSet<const Local *>();
  const std::optional<unsigned> Divergence = firstDivergence(Function);
  std::vector<SharedValue> Found;
  for (const Local &Variable : Function.Variables.all()) {
    const VarDecl &Decl = *Variable.Decl;
    const bool IsArray = Decl.getType()->isConstantArrayType();
    const QualType Element = Context.getBaseElementType(Decl.getType());
    if ((OnlyArrays && !IsArray) || !Variable.Piece ||
        !Decl.hasLocalStorage() || Decl.hasAttrs() ||
        !Element->isArithmeticType() || Element->isEnumeralType() ||
        Variable.Scope->HasLabels ||
        Variable.Piece->Initialiser == Declarator::Style::Direct ||
        none_of(Variable.Uses,
                [](const Use &Each) { return Each.How == Access::Read; }) ||
        isOneConstant(Variable, Function) || Ctx.refuseIfUntracked(Variable))
      continue;
    const unsigned Life = longestLife(Variable, Function);
    if (!IsArray && (Life < ShortestLife || drivesLoop(Variable, Function)))
      continue;

    if (!Ctx.accepts(Variable, checkMovable(Variable, Folded, Function)))
      continue;
    SharedValue Value = {.Is = IsArray ? SharedValue::Kind::Array
                                       : SharedValue::Kind::Scalar,
                         .Variable = &Variable,
                         .Bytes = largestSizeOf(Decl, Function)};
    Value.Benefit = 1.0 * Life * std::max(Value.Bytes, 4) /
                    static_cast<double>(Variable.Uses.size());
    Found.push_back(Value);
    Value.Is = SharedValue::Kind::Uniform;
    if (!IsArray && Uniform.contains(&Variable) &&
        canShareOneCopy(Variable, Divergence, Ctx))
      Found.push_back(Value);
  }
  stable_sort(Found, [](const SharedValue &A, const SharedValue &B) {
    return A.Benefit > B.Benefit;
  });
  return Found;
}

} // namespace regtrim
