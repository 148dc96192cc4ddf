// float: keeps float arithmetic in float, and multiplies out small powers.
//
//   float y = 0.5 * exp(x / 3.0);    ->    float y = 0.5f * expf(x / 3.0f);
//   d = pow(a - b, 2);                     d = (a - b) * (a - b);
//
// Legal because only rounding changes. An expression is narrowed whole, and
// only where it ends up in a float, so no overload or deduction sees its new
// type. A product has the type of its call, and a base without side effects.
#include "FixedTypes.h"
#include "Site.h"
#include "regtrim/Analysis/Operands.h"
#include "regtrim/Analysis/Origins.h"
#include "regtrim/Analysis/Spelling.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"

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
constexpr unsigned MostNamesInBase = 8;

using Replacements = std::map<Span, std::string>;

bool isFloat(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Float);
}

bool isDouble(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Double);
}

std::optional<double> constantOf(const Expr &Node, const ASTContext &Context) {
  Expr::EvalResult Result;
  if (!Node.EvaluateAsRValue(Result, Context) || Result.HasSideEffects)
    return std::nullopt;
  if (Result.Val.isInt())
    return Result.Val.getInt().roundToDouble(Result.Val.getInt().isSigned());
  if (Result.Val.isFloat() &&
      (isFloat(Node.getType()) || isDouble(Node.getType())))
    return Result.Val.getFloat().convertToDouble();
  return std::nullopt;
}

/// The name of the toolkit's math function that \p Call spells out, or empty.
StringRef mathNameOf(const CallExpr &Call, const FunctionView &Function) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Function.Calls.isPureMath(*Callee) ||
      !Call.getBeginLoc().isFileID() || !Call.getEndLoc().isFileID())
    return "";
  StringRef Qualifier = Function.source().text(
      Function.Text.coverOf(Call.getCallee()->getSourceRange()));
  const StringRef Name = Callee->getName();
  return Qualifier.consume_back(Name) &&
                 is_contained({"", "::", "std::"}, Qualifier) &&
                 !Function.Text.unit().isDeclaredInInactiveCode(Name)
             ? Name
             : "";
}

/// The exponent of a call to pow, if it is written as 2, 3 or 4; else 0.
unsigned smallExponentOf(const CallExpr &Call, const FunctionView &Function) {
  if (!is_contained({"pow", "powf"}, mathNameOf(Call, Function)))
    return 0;
  const Expr *Exponent = Call.getArg(1)->IgnoreParenImpCasts();
  if (!isa<IntegerLiteral, FloatingLiteral>(Exponent) ||
      !Exponent->getBeginLoc().isFileID())
    return 0;
  const double Value = constantOf(*Exponent, Function.Context).value_or(0);
  return is_contained({2.0, 3.0, 4.0}, Value) ? static_cast<unsigned>(Value)
                                              : 0;
}

/// Why the base of a small power cannot be written several times, or empty.
StringRef whyNotRepeatable(const CallExpr &Power,
                           const FunctionView &Function) {
  const Expr &Base = *Power.getArg(0)->IgnoreImpCasts();
  const Operands Value = operandsOf(Base, Function);
  if (!Value.Pure)
    return "its base has a side effect";
  if (!isFloat(Base.getType()) && !isDouble(Base.getType()))
    return "its base is not a float or a double";
  if (Value.Names > MostNamesInBase ||
      !Function.Text.exactSpanOf(Base.getSourceRange()) ||
      Function.source().hasComment(
          Function.Text.coverOf(Power.getSourceRange())))
    return "its base is too long to repeat, or has a comment";
  return "";
}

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
    if (const unsigned Exponent = smallExponentOf(*Call, Function))
      return std::pow(scaleOf(*Call->getArg(0), Function), Exponent);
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

/// Whether the user's code may give \p Name a meaning of its own here.
bool isRedeclared(StringRef Name, const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  auto Declares = [&](const DeclContext *Scope) {
    return any_of(Scope->lookup(&Function.Context.Idents.get(Name)),
                  [](const NamedDecl *Found) {
                    const FunctionDecl *Callee =
                        Found->getUnderlyingDecl()->getAsFunction();
                    return !Callee || !isToolkits(*Callee);
                  });
  };
  for (const DeclContext *Scope = Function.Decl.getDeclContext(); Scope;
       Scope = Scope->getParent()) {
    const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
    if (Declares(Scope->getRedeclContext()) ||
        (Class && !Class->forallBases([&](const CXXRecordDecl *Base) {
          return !Declares(Base);
        })))
      return true;
  }
  return Unit.isMacro(Name) || Unit.isDeclaredInInactiveCode(Name) ||
         Function.Variables.isDeclaredIn(Name, Function.Text.whole());
}

/// Plans the edits after which no operation of one expression is in double.
class Narrowing {
public:
  explicit Narrowing(const Site &At) : At(At), Function(At.Function) {}

  Replacements Changes;
  /// Powers that become products of floats.
  std::set<const CallExpr *> Powers;
  /// Why the expression must stay as it is, or empty.
  StringRef Obstacle;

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
    if (isFloat(Node.getType()))
      return;
    if (!isa<FloatingLiteral>(Node))
      return stop("an operand is a double on purpose");
    const Span Literal = Function.Text.coverOf(Node.getSourceRange());
    if (!Node.getBeginLoc().isFileID())
      return stop("a macro holds a literal");
    Changes[Literal] = (Function.source().text(Literal) + "f").str();
  }

private:
  void stop(StringRef Why) { Obstacle = Why; }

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
    Changes[*Where] = ("float(" + Macro + ")").str();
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
      const bool Swamps = anyNode(Node, [&](const Stmt &Part) {
        const auto *Literal = dyn_cast<FloatingLiteral>(&Part);
        return Literal && !Literal->getValue().isZero() &&
               Literal->getValueAsApproximateDouble() < Size / ExactInFloat;
      });
      if (Swamps || Size > ExactInFloat ||
          (Value && std::abs(*Value) < Size / 1024))
        stop("a sum needs the precision of a double");
    }
  }

  void planCall(const CallExpr &Call) {
    const StringRef Name = mathNameOf(Call, Function);
    if (Name == "pow" && smallExponentOf(Call, Function) &&
        whyNotRepeatable(Call, Function).empty()) {
      Powers.insert(&Call);
      return plan(*Call.getArg(0));
    }
    // Not floor or fmod: a rounding of their argument moves them by a step.
    const bool Exact = is_contained({"fabs", "fmin", "fmax"}, Name);
    const bool Smooth =
        Exact ||
        is_contained({"sqrt", "rsqrt", "cbrt", "hypot", "pow",   "exp",
                      "exp2", "expm1", "log",  "log2",  "log10", "log1p",
                      "sin",  "cos",   "tan",  "atan",  "atan2", "sinh",
                      "cosh", "tanh",  "erf",  "erfc"},
                     Name);
    if (isFloat(Call.getType())) {
      // An argument such as pow(x, 2) is a float to Clang, but not to nvcc.
      if (Smooth && Name != "pow" && !At.Target.FastMath)
        for (const Expr *Argument : Call.arguments())
          plan(*Argument);
      return;
    }
    if (!Smooth)
      return stop("a call has no float form that only rounds differently");
    if (!Exact && At.Target.FastMath)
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
    Changes[Function.Text.coverOf(Call.getCallee()->getSourceRange())] = Narrow;
    for (const Expr *Argument : Call.arguments())
      plan(*Argument);
  }

  const Site &At;
  const FunctionView &Function;
};

class FloatPass {
public:
  explicit FloatPass(Site &At)
      : At(At), Function(At.Function), Types(At.Function) {}

  void run() {
    std::vector<const CallExpr *> Calls;
    forEachExpression(Function, [&](const Expr &Node) {
      visit(Node);
      if (const auto *Call = dyn_cast<CallExpr>(&Node))
        Calls.push_back(Call);
      return true;
    });
    // Inner calls first, as a product repeats the new text of its base.
    for (const CallExpr *Call : reverse(Calls))
      if (const unsigned Exponent = smallExponentOf(*Call, Function))
        multiplyOut(*Call, Exponent);

    EditBuilder Edits(Function);
    for (const auto &[Where, Text] : Changes)
      Edits.replace(Where, Text);
    SmallVector<std::string> Parts;
    if (Narrowed)
      Parts.push_back(counted(Narrowed, "expression") + " in float");
    if (Products)
      Parts.push_back(counted(Products, "power") + " multiplied out");
    At.propose("all", join(Parts, ", "), Edits, {.IsDefault = true});
  }

private:
  /// Narrows \p Node or its operand, if that is where a value becomes a float.
  void visit(const Expr &Node) {
    if (!isFloat(Node.getType()))
      return;
    if (const auto *Assign = dyn_cast<BinaryOperator>(&Node);
        Assign && Assign->isAssignmentOp())
      narrow(*Assign->getRHS(), Types.holdIn(*Assign->getLHS()),
             Assign->isCompoundAssignmentOp());
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(&Node);
        Cast && !isa<BuiltinBitCastExpr>(Cast))
      narrow(*Cast->getSubExpr(), Types.holdIn(*Cast));

    const Stmt *Parent = Function.Parents.getParent(&Node);
    if (isa_and_nonnull<ReturnStmt>(Parent) &&
        !Function.Decl.getReturnType()->getContainedAutoType())
      narrow(Node, Types.holdFor(Function.Decl));
    if (const auto *List = dyn_cast_or_null<DeclStmt>(Parent))
      for (const Decl *Each : List->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Each);
            Variable && Variable->getInit() == &Node &&
            !Variable->getType()->getContainedAutoType())
          narrow(Node, Types.holdFor(*Variable));
    // The float functions of C have no overloads.
    if (const auto *Call = dyn_cast_or_null<CallExpr>(Parent)) {
      const StringRef Name = mathNameOf(*Call, Function);
      if (Name.ends_with("f") && !is_contained({"erf", "isinf"}, Name) &&
          !isRedeclared(Name, Function))
        narrow(Node, true);
    }
  }

  /// A constant is folded anyway, unless it is the \p Operand of `*=` or such.
  void narrow(const Expr &Root, bool StaysFloat, bool Operand = false) {
    if (!Operand && constantOf(Root, Function.Context))
      return;
    Narrowing Plan(At);
    Plan.plan(Root);
    const bool HasLiteral = anyNode(Root, [](const Stmt &Node) {
      const auto *Literal = dyn_cast<FloatingLiteral>(&Node);
      return Literal && isDouble(Literal->getType());
    });
    if (Plan.Changes.empty() && Plan.Powers.empty() &&
        (Plan.Obstacle.empty() || !HasLiteral))
      return;
    if (!StaysFloat || !Types.holdIn(Root))
      Plan.Obstacle = "another build or instantiation may use other types";
    if (!Plan.Obstacle.empty())
      return At.refuse(Function.Text.offsetOf(Root.getBeginLoc()),
                       "this stays in double: " + Plan.Obstacle);
    Narrowed += !Plan.Changes.empty();
    Roots.insert(&Root);
    Changes.merge(Plan.Changes);
    NarrowedPowers.merge(Plan.Powers);
  }

  /// Whether the product surely has the type of the call. Compilers disagree on
  /// that of pow(float, int).
  bool keepsType(const CallExpr &Power) const {
    const QualType Base = Power.getArg(0)->IgnoreImpCasts()->getType();
    if (Power.getDirectCallee()->getName() == "powf")
      return isFloat(Base) || Roots.contains(Power.getArg(0));
    return isDouble(Power.getType())
               ? isDouble(Base)
               : isFloat(Base) &&
                     isFloat(Power.getArg(1)->IgnoreImpCasts()->getType());
  }

  /// The text of \p Part with its changes, which are then dropped.
  std::string takeText(Span Part) {
    std::string Text;
    unsigned From = Part.Begin;
    for (auto Each = Changes.lower_bound({From, From});
         Each != Changes.end() && Part.contains(Each->first);
         Each = Changes.erase(Each)) {
      Text += Function.source().text({From, Each->first.Begin});
      Text += Each->second;
      From = Each->first.End;
    }
    Text += Function.source().text({From, Part.End});
    // The edit builder puts the file's line endings back.
    erase(Text, '\r');
    return Text;
  }

  void multiplyOut(const CallExpr &Power, unsigned Exponent) {
    const Span Whole = Function.Text.coverOf(Power.getSourceRange());
    StringRef Why = whyNotRepeatable(Power, Function);
    if (Why.empty() && !NarrowedPowers.contains(&Power)) {
      if (!Types.holdIn(Power))
        Why = "another build or instantiation may use other types";
      else if (!keepsType(Power))
        Why = "a product would have another type";
    }
    if (!Why.empty())
      return At.refuse(Whole.Begin, "this power stays a call: " + Why);

    const Expr *Base = Power.getArg(0)->IgnoreImpCasts();
    std::string Factor =
        takeText(Function.Text.coverOf(Base->getSourceRange()));
    if (!isa<ParenExpr, DeclRefExpr, MemberExpr, ArraySubscriptExpr,
             FloatingLiteral, CallExpr>(Base))
      Factor = "(" + Factor + ")";
    std::string Product =
        join(SmallVector<std::string>(Exponent, Factor), " * ");
    const Stmt *Parent = Function.Parents.getParent(&Power);
    while (isa_and_nonnull<ImplicitCastExpr>(Parent))
      Parent = Function.Parents.getParent(Parent);
    const auto *Binary = dyn_cast_or_null<BinaryOperator>(Parent);
    if (Binary ? Binary->isMultiplicativeOp()
               : !isa_and_nonnull<ParenExpr, CallExpr, DeclStmt, ReturnStmt,
                                  ConditionalOperator>(Parent) ||
                     isa<CXXOperatorCallExpr>(Parent))
      Product = "(" + Product + ")";
    takeText(Whole);
    Changes[Whole] = Product;
    ++Products;
  }

  Site &At;
  const FunctionView &Function;
  const FixedTypes Types;
  Replacements Changes;
  std::set<const Expr *> Roots; ///< Those that are narrowed.
  std::set<const CallExpr *> NarrowedPowers;
  size_t Narrowed = 0, Products = 0;
};

} // namespace

void proposeFloat(Site &At) { FloatPass(At).run(); }

} // namespace regtrim
