// Checks each operation of an expression for what float would lose.
#include "FloatPlan.h"

#include "Powers.h"

#include <cfloat>
#include <cmath>

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// Up to here a float holds every integer.
constexpr double ExactInFloat = 1 << 24;
/// Leaves the variables of a product eight of float's decimal orders.
constexpr double LargestScale = 1e30;

/// The size of a product if all that is not a constant in it is 1.
double scaleOf(const Expr &Written, const FunctionView &Function) {
  const Expr &Node = *Written.IgnoreParenImpCasts();
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node);
      Binary && Binary->isMultiplicativeOp()) {
    const double Left = scaleOf(*Binary->getLHS(), Function);
    const double Right = scaleOf(*Binary->getRHS(), Function);
    return Binary->getOpcode() == BO_Mul ? Left * Right : Left / Right;
  }
  if (const auto *Call = dyn_cast<CallExpr>(&Node))
    if (const auto Exponent = cheapExponentOf(*Call, Function))
      return std::pow(scaleOf(*Call->getArg(0), Function), Exponent->value());
  const double Value = constantOf(Node, Function.Context).value_or(0);
  return Value == 0 ? 1 : std::abs(Value);
}

/// Whether \p Root calls, in double, a function that overflows a float for an
/// argument of about 89.
bool holdsExponential(const Expr &Root, const FunctionView &Function) {
  return anyNode(Root, [&](const Stmt &Node) {
    const auto *Call = dyn_cast<CallExpr>(&Node);
    return Call && isDouble(Call->getType()) &&
           is_contained({"exp", "exp2", "expm1", "sinh", "cosh"},
                        mathNameOf(*Call, Function));
  });
}

/// Whether \p Node may lose a result that a float holds to a part that it does
/// not, as `log(1 + exp(x))` and `x * 1e-30 * 1e-30 / 1e-35` do.
bool mayLeaveRange(const Expr &Node, const FunctionView &Function) {
  const double Scale = scaleOf(Node, Function);
  if (Scale > LargestScale || Scale < 1 / LargestScale)
    return true;
  if (const auto *Call = dyn_cast<CallExpr>(&Node))
    return mathNameOf(*Call, Function).starts_with("log") &&
           holdsExponential(Node, Function);
  const auto *Quotient = dyn_cast<BinaryOperator>(&Node);
  return Quotient && Quotient->getOpcode() == BO_Div &&
         holdsExponential(*Quotient->getRHS(), Function) &&
         holdsExponential(*Quotient->getLHS(), Function);
}

bool isExactMath(StringRef Name) {
  return is_contained({"fabs", "fmin", "fmax"}, Name);
}

/// Not floor or fmod: a rounding of their argument moves them by a step.
bool isSmoothMath(StringRef Name) {
  return isExactMath(Name) ||
         is_contained({"sqrt", "rsqrt", "cbrt", "hypot", "pow",   "exp",
                       "exp2", "expm1", "log",  "log2",  "log10", "log1p",
                       "sin",  "cos",   "tan",  "atan",  "atan2", "sinh",
                       "cosh", "tanh",  "erf",  "erfc"},
                      Name);
}

class Planner {
public:
  Planner(const PassContext &Ctx, StringRef Generic)
      : Ctx(Ctx), Function(Ctx.Function), Generic(Generic) {}

  FloatPlan Result;

  void plan(const Expr &Written) {
    const Expr &Node = *Written.IgnoreParenImpCasts();
    const std::optional<double> Value = constantOf(Node, Function.Context);
    if (Node.getType()->isIntegralOrUnscopedEnumerationType())
      return planInteger(Node, Value);
    if (!isFloat(Node.getType()) && !isDouble(Node.getType()))
      return stop("an operand is neither a float nor an integer");
    if (isDouble(Node.getType()) && Value) {
      if (*Value != 0 &&
          !(FLT_MIN <= std::abs(*Value) && std::abs(*Value) <= FLT_MAX))
        return stop("a constant is outside the range of float");
      if (planMacro(Written))
        return;
    }
    if (isDouble(Node.getType()) && !Value && mayLeaveRange(Node, Function))
      return stop("a part of it may be outside the range of float");

    const auto *Unary = dyn_cast<UnaryOperator>(&Node);
    const auto *Binary = dyn_cast<BinaryOperator>(&Node);
    if (Unary && Unary->isArithmeticOp())
      return plan(*Unary->getSubExpr());
    if (Binary && (Binary->isAdditiveOp() || Binary->isMultiplicativeOp()))
      return planArithmetic(*Binary, Value);
    if (const auto *Choice = dyn_cast<ConditionalOperator>(&Node)) {
      plan(*Choice->getLHS());
      return plan(*Choice->getRHS());
    }
    if (const auto *Call = dyn_cast<CallExpr>(&Node))
      return planCall(*Call);
    if (Generic.empty()
            ? isFloat(Node.getType())
            : genericTypeOf(Node.getType(), Function).Name == Generic)
      return;
    if (isFloat(Node.getType()))
      return stop("an operand is a float whatever the type");
    if (!isa<FloatingLiteral>(Node))
      return stop("an operand is a double on purpose");
    const Span Literal = Function.Text.coverOf(Node.getSourceRange());
    if (!Node.getBeginLoc().isFileID())
      return stop("a macro holds a literal");
    StringRef Text = Function.source().text(Literal);
    // `1.0` reads better as `T(1)`, but `010` would be octal.
    if (const auto [Whole, Rest] = Text.split('.');
        !Generic.empty() && is_contained({"", "0"}, Rest) && !Whole.empty() &&
        Whole.size() < 7 && (Whole == "0" || Whole.front() != '0'))
      Text = Whole;
    Result.Changes[Literal] =
        (Generic.empty() ? Text + "f" : Generic + "(" + Text + ")").str();
  }

private:
  void stop(StringRef Why) { Result.Allowed = refused(Why); }

  void planInteger(const Expr &Node, std::optional<double> Value) {
    if (Value ? std::abs(*Value) > ExactInFloat
              : Function.Context.getTypeSize(Node.getType()) > 32)
      stop("an integer may need the precision of a double");
  }

  /// `PI` becomes `float(PI)`.
  bool planMacro(const Expr &Written) {
    const StringRef Macro = objectMacroOf(Written, Function.Context);
    const auto Where = Function.Text.exactSpanOf(Written.getSourceRange());
    if (Macro.empty() || !Where || Function.source().text(*Where) != Macro ||
        !isa<ParenExpr, FloatingLiteral>(Written.IgnoreImpCasts()))
      return false;
    if (Function.Text.unit().mayDiffer(Macro))
      stop("another build may set a constant otherwise");
    Result.Changes[*Where] =
        ((Generic.empty() ? "float" : Generic) + "(" + Macro + ")").str();
    return true;
  }

  void planArithmetic(const BinaryOperator &Node, std::optional<double> Value) {
    for (const Expr *Operand : {Node.getLHS(), Node.getRHS()}) {
      plan(*Operand);
      if (!Node.isAdditiveOp() || !isDouble(Node.getType()))
        continue;
      const double Size =
          std::abs(constantOf(*Operand, Function.Context).value_or(0));
      // In float, 1.0 + 1e-10 * x is just 1.
      const bool LosesTerm = anyNode(Node, [&](const Stmt &Part) {
        const auto *Literal = dyn_cast<FloatingLiteral>(&Part);
        return Literal && !Literal->getValue().isZero() &&
               Literal->getValueAsApproximateDouble() < Size / ExactInFloat;
      });
      if (LosesTerm || Size > ExactInFloat ||
          (Value && std::abs(*Value) < Size / 1024))
        stop("a sum needs the precision of a double");
    }
  }

  void planCall(const CallExpr &Call) {
    const StringRef Name = mathNameOf(Call, Function);
    if (Name == "pow" && checkCheapPower(Call, Ctx).isLegal()) {
      Result.Powers.insert(&Call);
      return plan(*Call.getArg(0));
    }
    if (!Generic.empty())
      return planGenericCall(Call, Name);

    const bool Exact = isExactMath(Name), Smooth = isSmoothMath(Name);
    if (isFloat(Call.getType())) {
      // An argument such as pow(x, 2) is a float to Clang, but not to nvcc.
      if (Smooth && Name != "pow" && !Ctx.Target.FastMath)
        for (const Expr *Argument : Call.arguments())
          plan(*Argument);
      return;
    }
    if (!Smooth)
      return stop("a call has no float form that only rounds differently");
    if (!Exact && Ctx.Target.FastMath)
      return stop("--use_fast_math would approximate a function");
    // Where a build approximates powf, a negative base gives NaN.
    if (Name == "pow") {
      const auto Base = constantOf(*Call.getArg(0), Function.Context);
      const auto Exponent = constantOf(*Call.getArg(1), Function.Context);
      if (Base.value_or(0) <= 0 &&
          (!Exponent || *Exponent == std::floor(*Exponent)))
        return stop("a power may have a negative base");
    }
    const std::string Narrow = (Name + "f").str();
    if (isRedeclared(Narrow, Function))
      return stop("the name of a float function means something else here");
    Result.Changes[Function.Text.coverOf(Call.getCallee()->getSourceRange())] =
        Narrow;
    for (const Expr *Argument : Call.arguments())
      plan(*Argument);
  }

  /// These functions have an overload for each type, so only the arguments
  /// change.
  void planGenericCall(const CallExpr &Call, StringRef Name) {
    if (!isSmoothMath(Name) || Name == "pow" ||
        any_of(Call.arguments(), [](const Expr *Each) {
          return Each->IgnoreImpCasts()->getType()->isIntegerType();
        }))
      return stop("a call has no float form that only rounds differently");
    if (!isExactMath(Name) && Ctx.Target.FastMath)
      return stop("--use_fast_math would approximate a function");
    for (const Expr *Argument : Call.arguments())
      plan(*Argument);
  }

  const PassContext &Ctx;
  const FunctionView &Function;
  const StringRef Generic;
};

} // namespace

FloatPlan planInFloat(const Expr &Root, const PassContext &Ctx,
                      StringRef Generic) {
  Planner Walk(Ctx, Generic);
  Walk.plan(Root);
  return std::move(Walk.Result);
}

} // namespace regtrim
