// Bounds the trip counts of loops by arithmetic on intervals.
#include "regtrim/Analysis/CountedLoops.h"

#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

const VarDecl *convertedVariable(const Expr *Node) {
  return variableIn(*Node->IgnoreParenImpCasts());
}

/// The operands of \p Node's commas, or \p Node itself.
void collectParts(const Stmt *Node, SmallVectorImpl<const Expr *> &Parts) {
  const auto *Comma = dyn_cast_or_null<BinaryOperator>(Node);
  if (Comma && Comma->isCommaOp()) {
    collectParts(Comma->getLHS(), Parts);
    collectParts(Comma->getRHS(), Parts);
  } else if (const auto *Part = dyn_cast_or_null<Expr>(Node)) {
    Parts.push_back(Part->IgnoreParens());
  }
}

/// The part of a `for` clause that assigns or steps \p Counter, or null.
const Expr *writeIn(const Stmt *Clause, const VarDecl *Counter) {
  SmallVector<const Expr *> Parts;
  collectParts(Clause, Parts);
  for (const Expr *Part : Parts)
    if (isa<UnaryOperator, BinaryOperator>(Part) &&
        convertedVariable(cast<Expr>(*Part->child_begin())) == Counter)
      return Part;
  return nullptr;
}

const Expr *startOf(const ForStmt &For, const VarDecl *Counter) {
  if (const auto *List = dyn_cast_or_null<DeclStmt>(For.getInit()))
    return is_contained(List->decls(), Counter) ? Counter->getInit() : nullptr;
  const auto *Assign =
      dyn_cast_or_null<BinaryOperator>(writeIn(For.getInit(), Counter));
  return Assign && Assign->getOpcode() == BO_Assign ? Assign->getRHS()
                                                    : nullptr;
}

/// Products of two such values fit in 64 bits.
std::optional<Interval> spanning(std::initializer_list<int64_t> Values) {
  const auto [Low, High] = std::minmax(Values);
  if (!isInt<32>(Low) || !isInt<32>(High))
    return std::nullopt;
  return Interval{Low, High};
}

std::optional<Interval> combine(BinaryOperatorKind Operator, Interval A,
                                Interval B) {
  switch (Operator) {
  case BO_Add:
    return spanning({A.Low + B.Low, A.High + B.High});
  case BO_Sub:
    return spanning({A.Low - B.High, A.High - B.Low});
  case BO_Mul:
    return spanning(
        {A.Low * B.Low, A.Low * B.High, A.High * B.Low, A.High * B.High});
  case BO_Div:
    if (B.Low <= 0)
      return std::nullopt;
    return spanning(
        {A.Low / B.Low, A.Low / B.High, A.High / B.Low, A.High / B.High});
  default:
    return std::nullopt;
  }
}

class LoopFinder {
public:
  LoopFinder(const FunctionView &Function, Origins &Values)
      : Function(Function), Values(Values) {}

  std::deque<Loop> Found;

  void search(const Stmt &Node, Loop *Outer) {
    if (isa<Expr>(Node))
      return;
    if (isLoop(Node)) {
      if (Outer)
        Outer->Innermost = false;
      if (Function.Text.isTargetSpecific(
              Function.Text.offsetOf(Node.getBeginLoc())))
        return;
      Outer = &Found.emplace_back(Loop{&Node, Outer});
      if (const auto *For = dyn_cast<ForStmt>(&Node))
        count(*For, *Outer);
      if (const auto *For = dyn_cast<CXXForRangeStmt>(&Node))
        if (const auto *Array = Function.Context.getAsConstantArrayType(
                For->getRangeInit()->getType()))
          Outer->Trips = Array->getSExtSize();
    }
    for (const Stmt *Child : Node.children())
      if (Child)
        search(*Child, Outer);
  }

private:
  std::optional<Interval> rangeOf(const VarDecl &Variable, Loop &For) {
    for (const Loop *Around = For.Outer; Around; Around = Around->Outer)
      if (Around->Counter == &Variable && Around->Trips) {
        For.Needs.push_back(Around);
        For.NeedsInlining |= Around->NeedsInlining;
        return Around->Counts;
      }
    if (!Variable.hasLocalStorage() || is_contained(Following, &Variable))
      return std::nullopt;
    const Origins::Definitions All = Values.definitionsOf(Variable);
    if (All.Modified || All.Escapes)
      return std::nullopt;
    For.NeedsInlining |= isa<ParmVarDecl>(Variable);
    Following.push_back(&Variable);
    std::optional<Interval> Total;
    for (const Origins::Value &Each : All.Initial) {
      const std::optional<Interval> One = rangeOf(*Each.Node, For);
      Total = One && Total
                  ? spanning({One->Low, One->High, Total->Low, Total->High})
                  : One;
      if (!Total)
        break;
    }
    Following.pop_back();
    return Total;
  }

  std::optional<Interval> rangeOf(const Expr &Node, Loop &For) {
    if (!Node.getType()->isIntegralOrEnumerationType())
      return std::nullopt;
    if (Expr::EvalResult Result; Node.EvaluateAsInt(Result, Function.Context)) {
      const std::optional<int64_t> Value = Result.Val.getInt().tryExtValue();
      return Value ? spanning({*Value}) : std::nullopt;
    }
    if (const VarDecl *Variable = convertedVariable(&Node))
      return rangeOf(*Variable, For);
    const auto *Binary = dyn_cast<BinaryOperator>(Node.IgnoreParenCasts());
    const auto Left = Binary ? rangeOf(*Binary->getLHS(), For) : std::nullopt;
    const auto Right = Left ? rangeOf(*Binary->getRHS(), For) : std::nullopt;
    return Right ? combine(Binary->getOpcode(), *Left, *Right) : std::nullopt;
  }

  /// The most steps that it takes \p Step to cross \p Into's counts.
  std::optional<int64_t> stepsOf(const Expr &Step, bool Inclusive, Loop &Into) {
    const auto [Low, High] = Into.Counts;
    if (const auto *Unary = dyn_cast<UnaryOperator>(&Step);
        Unary && Unary->isIncrementDecrementOp())
      return High - Low + Inclusive;
    const auto *Update = dyn_cast<CompoundAssignOperator>(&Step);
    const auto By = Update ? rangeOf(*Update->getRHS(), Into) : std::nullopt;
    if (!By || By->Low <= 0)
      return std::nullopt;
    const BinaryOperatorKind Operator = Update->getOpcode();
    if (Operator == BO_AddAssign || Operator == BO_SubAssign)
      return divideCeilSigned(High - Low + Inclusive, By->Low);
    if (Update->isShiftAssignOp() ||
        (By->Low > 1 && (Operator == BO_MulAssign || Operator == BO_DivAssign)))
      return bit_width(static_cast<uint64_t>(High - Low));
    return std::nullopt;
  }

  void count(const ForStmt &For, Loop &Into) {
    const auto *Test = dyn_cast_or_null<BinaryOperator>(
        For.getCond() ? For.getCond()->IgnoreParens() : nullptr);
    if (!Test || !Test->isComparisonOp())
      return;
    const Expr *Limit = Test->getRHS();
    const VarDecl *Counter = convertedVariable(Test->getLHS());
    if (!Counter || !writeIn(For.getInc(), Counter)) {
      Limit = Test->getLHS();
      Counter = convertedVariable(Test->getRHS());
    }
    const Expr *Step = Counter ? writeIn(For.getInc(), Counter) : nullptr;
    const Local *Own = Function.Variables.find(Counter);
    if (!Step || !Own)
      return;
    Into.Counter = Counter;
    const bool BodyWrites = any_of(Own->Uses, [&](const Use &Each) {
      return Each.writes() && anyNode(*For.getBody(), [&](const Stmt &Node) {
               return &Node == Each.Ref;
             });
    });
    const Expr *Start = startOf(For, Counter);
    const auto From = Start ? rangeOf(*Start, Into) : std::nullopt;
    const auto To = rangeOf(*Limit, Into);
    if (BodyWrites || Values.definitionsOf(*Counter).Escapes || !From || !To)
      return;
    Into.Counts = *spanning({From->Low, From->High, To->Low, To->High});
    Into.Trips = stepsOf(
        *Step, Test->getOpcode() == BO_LE || Test->getOpcode() == BO_GE, Into);
  }

  const FunctionView &Function;
  Origins &Values;
  SmallVector<const VarDecl *> Following;
};

} // namespace

std::deque<Loop> loopsOf(const FunctionView &Function, Origins &Values) {
  LoopFinder Finder(Function, Values);
  Finder.search(*Function.Decl.getBody(), nullptr);
  return std::move(Finder.Found);
}

} // namespace regtrim
