// Finds the constants that may reach approximate math.
#include "regtrim/Analysis/FoldedMath.h"

#include "regtrim/Analysis/Origins.h"
#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// Whether IEEE 754 fixes the result of the toolkit's function \p Name.
static bool isExact(StringRef Name) {
  static constexpr StringRef Names[] = {
      "abs",     "fabs",       "min",      "max",     "fmin",      "fmax",
      "fma",     "floor",      "ceil",     "trunc",   "round",     "lround",
      "llround", "rint",       "lrint",    "llrint",  "nearbyint", "copysign",
      "isnan",   "isinf",      "isfinite", "signbit", "ldexp",     "frexp",
      "sqrt",    "__saturate", "printf"};
  const StringRef Mode = Name.take_back(3);
  return is_contained({"_rn", "_rz", "_ru", "_rd"}, Mode) ||
         Name.starts_with("make_") || Name.starts_with("atomic") ||
         Name.starts_with("__shfl") || Name.contains("_as_") ||
         Name.contains("tex") || Name.contains("2half") ||
         Name.contains("2bfloat") || is_contained(Names, Name) ||
         (Name.consume_back("f") && is_contained(Names, Name));
}

/// The operands of \p Node that it treats otherwise when they are constants.
static SmallVector<const Expr *> sensitiveOperands(const Stmt &Node,
                                                   bool FastMath) {
  auto IsFast = [&](const Expr &Value) {
    return FastMath &&
           Value.getType()->isSpecificBuiltinType(BuiltinType::Float);
  };
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node);
      Binary && is_contained({BO_Div, BO_DivAssign}, Binary->getOpcode()) &&
      IsFast(*Binary->getRHS()))
    return {Binary->getRHS()};
  const auto *Call = dyn_cast<CallExpr>(&Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || !Callee->getIdentifier() || !isFromToolkit(*Callee))
    return {};
  const StringRef Name = Callee->getName();
  const bool TakesReal = any_of(Call->arguments(), [](const Expr *Each) {
    return Each->getType()->isRealFloatingType();
  });
  if ((!TakesReal && !Call->getType()->isRealFloatingType()) ||
      (isExact(Name) && !(Name.starts_with("sqrt") && IsFast(*Call))))
    return {};
  SmallVector<const Expr *> Numbers;
  for (const Expr *Each : Call->arguments())
    if (Each->getType()->isArithmeticType())
      Numbers.push_back(Each);
  return Numbers;
}

/// The local variables that some definition computes from constants alone.
/// Origins merges the calls of a helper, and so suspects many more.
static std::set<const Local *> constantLocals(const FunctionView &Function,
                                              Origins &Values) {
  std::set<const Local *> Found;
  auto IsConstant = [&](const Origins::Value &Given) {
    return !anyNode(*Given.Node, [&](const Stmt &Node) {
      const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
      if (const Local *Own =
              Ref ? Function.Variables.find(Ref->getDecl()) : nullptr)
        return !Found.contains(Own);
      return isa<DeclRefExpr, PseudoObjectExpr, CXXThisExpr>(Node) &&
             Values.isKnownOnlyAtRunTime({cast<Expr>(&Node), Given.In});
    });
  };
  auto MayBeConstant = [&](const Local &Each) {
    if (Each.Uses.empty() ||
        Values.isKnownOnlyAtRunTime({Each.Uses.front().Ref, &Function.Decl}))
      return false;
    if (!Each.isTracked() || isa<ParmVarDecl>(Each.Decl))
      return true;
    const Origins::Definitions All = Values.definitionsOf(*Each.Decl);
    return (Each.isInitialised() && any_of(All.Initial, IsConstant)) ||
           any_of(All.Assigned, IsConstant);
  };
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const Local &Each : Function.Variables.all())
      if (!Found.contains(&Each) && MayBeConstant(Each))
        Grew = Found.insert(&Each).second;
  return Found;
}

std::set<const Decl *> inputsOfFoldableMath(const FunctionView &Function,
                                            const TargetFacts &Target) {
  Origins Values(Function, Origins::Standard::Lenient);
  Origins::Inputs Inputs;
  for (const FunctionDecl *In : Values.inlinedTogether())
    forEachNode(*In->getBody(), [&](const Stmt &Node) {
      for (const Expr *Each : sensitiveOperands(Node, Target.FastMath))
        Values.collectInputs({Each, In}, Inputs);
    });
  if (Inputs.Found.empty())
    return {};
  const std::set<const Local *> Constants = constantLocals(Function, Values);
  for (const Local &Each : Function.Variables.all())
    if (!Constants.contains(&Each))
      Inputs.Found.erase(Each.Decl);
  return Inputs.Found;
}

bool mayFoldMath(const FunctionView &Function, const TargetFacts &Target) {
  Origins Values(Function);
  return any_of(Values.inlinedTogether(), [&](const FunctionDecl *In) {
    auto MayChange = [&](const Expr *Operand) {
      return !isa<FloatingLiteral, IntegerLiteral>(
                 Operand->IgnoreParenImpCasts()) &&
             !Values.isKnownOnlyAtRunTime({Operand, In});
    };
    return anyNode(*In->getBody(), [&](const Stmt &Node) {
      return any_of(sensitiveOperands(Node, Target.FastMath), MayChange);
    });
  });
}

} // namespace regtrim
