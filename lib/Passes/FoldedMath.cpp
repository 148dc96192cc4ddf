#include "FoldedMath.h"

#include "regtrim/Analysis/Origins.h"
#include "clang/AST/ASTContext.h"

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
  if (!Callee || !Callee->getIdentifier() || !isToolkits(*Callee))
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

std::set<const Decl *> inputsOfFoldableMath(const Site &At) {
  Origins Values(At.Function, Origins::Standard::Lenient);
  std::set<const Decl *> Inputs;
  for (const FunctionDecl *Function : Values.inlinedTogether())
    forEachNode(*Function->getBody(), [&](const Stmt &Node) {
      for (const Expr *Each : sensitiveOperands(Node, At.Target.FastMath))
        if (!Values.isKnownOnlyAtRunTime({Each, Function}))
          Values.collectInputs({Each, Function}, Inputs);
    });
  for (const Local &Each : At.Function.Variables.all())
    if (Inputs.contains(Each.Decl) && !Each.Uses.empty() &&
        Values.isKnownOnlyAtRunTime({Each.Uses.front().Ref, &At.Function.Decl}))
      Inputs.erase(Each.Decl);
  return Inputs;
}

} // namespace regtrim
