// Checks what would change if a variable became a constant.
#include "regtrim/Analysis/ConstantFolding.h"

#include "clang/AST/ASTContext.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool reachesFloatingPoint(const Use &Read, const ParentMap &Parents) {
  for (const auto *Node = Read.Operation; Node && Node->getType()->isRealType();
       Node = dyn_cast_or_null<Expr>(Parents.getParent(Node)))
    if (Node->getType()->isFloatingType())
      return true;
  return false;
}

/// A changed sign or value, a zero divisor, a pointless comparison, or a shift
/// or a subscript out of range.
static bool drawsWarning(const Use &Read, const APValue &Value,
                         const FunctionView &Function) {
  const ASTContext &Context = Function.Context;
  const Expr *Operand = Read.Operation;
  const Stmt *Parent = Function.Parents.getParent(Operand);
  for (; isa_and_nonnull<ImplicitCastExpr, ParenExpr>(Parent);
       Parent = Function.Parents.getParent(Operand)) {
    Operand = cast<Expr>(Parent);
    const QualType Type = Operand->getType();
    if (!Value.isInt() || !Type->isIntegerType() || Type->isBooleanType())
      continue;
    APSInt Converted = Value.getInt().extOrTrunc(Context.getIntWidth(Type));
    Converted.setIsUnsigned(Type->isUnsignedIntegerType());
    if (!APSInt::isSameValue(Converted, Value.getInt()))
      return true;
  }

  const bool IsZero =
      Value.isInt() ? Value.getInt().isZero() : Value.getFloat().isZero();
  auto IsOutside = [&](uint64_t Limit) {
    return Value.isInt() &&
           (Value.getInt().isNegative() || Value.getInt().uge(Limit));
  };
  if (const auto *Element = dyn_cast_or_null<ArraySubscriptExpr>(Parent)) {
    const ConstantArrayType *Array = Context.getAsConstantArrayType(
        Element->getBase()->IgnoreParenImpCasts()->getType());
    return Array && IsOutside(Array->getZExtSize());
  }
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(Parent);
  if (!Binary)
    return false;
  if (Binary->isRelationalOp())
    return IsZero && Operand->getType()->isUnsignedIntegerType();
  if (Binary->getRHS() != Operand)
    return false;
  if (Binary->isShiftOp() || Binary->isShiftAssignOp())
    return IsOutside(Context.getIntWidth(Binary->getType()));
  return IsZero && is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign},
                                Binary->getOpcode());
}

Legality checkFolding(const Local &Variable, const Expr &Value,
                      const FunctionView &Function, const TargetFacts &Target) {
  if (Function.Calls.effectsOf(Value, Function.Context).TestsConstness &&
      Value.isEvaluatable(Function.Context))
    return refused(
        "has an initialiser that may give another value as a constant");
  Expr::EvalResult Result;
  if (!Variable.Decl->getType()->isRealType() ||
      !Value.EvaluateAsRValue(Result, Function.Context) ||
      !(Result.Val.isInt() || Result.Val.isFloat()))
    return legal();
  for (const Use &Each : Variable.Uses) {
    if (Each.How != Access::Read)
      continue;
    if (Target.FastMath && reachesFloatingPoint(Each, Function.Parents))
      return refused("would be folded more exactly than fast math computes");
    if (drawsWarning(Each, Result.Val, Function))
      return refused("would draw a warning as a constant", Each.Offset);
  }
  return legal();
}

} // namespace regtrim
