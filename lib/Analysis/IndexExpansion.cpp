// Expands integer arithmetic where that keeps its value.
#include "regtrim/Analysis/IndexExpansion.h"

#include "regtrim/Analysis/FixedTypes.h"
#include "regtrim/Source/Spelling.h"
#include "clang/AST/ASTContext.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

bool isIndexArithmetic(const Expr &Node) {
  const auto *Binary = dyn_cast<BinaryOperator>(&Node);
  return Binary && (Binary->isAdditiveOp() || Binary->getOpcode() == BO_Mul) &&
         Binary->getLHS()->getType()->isIntegerType() &&
         Binary->getRHS()->getType()->isIntegerType();
}

/// Whether the cast keeps its operand's value, or is to an unsigned type that
/// is no narrower, in every build.
static bool onlyWidens(const ExplicitCastExpr &Cast,
                       const FunctionView &Function) {
  const QualType From = Cast.getSubExpr()->IgnoreImpCasts()->getType(),
                 To = Cast.getTypeAsWritten();
  if (!From->isIntegerType() || !To->isIntegerType() ||
      typeVariesByBuild(To, Function))
    return false;
  const bool LosesTopBit =
      From->isUnsignedIntegerType() && To->isSignedIntegerType();
  return Function.Context.getIntWidth(To) >=
         Function.Context.getIntWidth(From) + LosesTopBit;
}

std::optional<IndexExpansion::Result>
IndexExpansion::expand(const Expr &Index) {
  Result Into;
  auto Value = expand(Index, Index.getType(), Into);
  if (!Value || !all_of(make_second_range(*Value), isInt<31>))
    return std::nullopt;
  Into.Value = std::move(*Value);
  return Into;
}

std::optional<Polynomial> IndexExpansion::unknownFor(const Expr &Node,
                                                     Result &Into) {
  Operands Value = operandsOf(Node, Function);
  auto Text = spellOperand(Node, Function.Text);
  if (!Value.Pure || !Text)
    return std::nullopt;
  // The same text may name other variables in another scope.
  const auto Known = find_if(Unknowns, [&](const Unknown &Each) {
    return Each.Text == *Text && Each.Value.Variables == Value.Variables &&
           Function.Context.hasSameUnqualifiedType(Each.Type, Node.getType());
  });
  const auto Number = static_cast<unsigned>(Known - Unknowns.begin());
  if (Known == Unknowns.end())
    Unknowns.push_back({std::move(*Text), std::move(Value), Node.getType()});
  Into.Occurrences.try_emplace(Number, &Node);
  return Polynomial{{{Number}, 1}};
}

std::optional<Polynomial>
IndexExpansion::expand(const Expr &Node, QualType ResultType, Result &Into) {
  const ASTContext &Context = Function.Context;
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(&Node)) {
    // Arithmetic converts implicitly only to a type at least as wide.
    const bool Transparent = is_contained(
        {CK_LValueToRValue, CK_NoOp, CK_IntegralCast}, Cast->getCastKind());
    const bool Wraps =
        Node.getType()->isUnsignedIntegerType() &&
        Context.getIntWidth(Node.getType()) < Context.getIntWidth(ResultType) &&
        Cast->getCastKind() == CK_IntegralCast;
    if (!Transparent || Wraps)
      return std::nullopt;
    return expand(*Cast->getSubExpr(), ResultType, Into);
  }

  // A named constant keeps its name, whatever another build makes of it.
  const bool Named = isa<ParenExpr, IntegerLiteral, DeclRefExpr>(Node) &&
                     !objectMacroOf(Node, Context).empty();
  const bool Exact =
      Node.getType()->isSignedIntegerType() ||
      (ResultType->isUnsignedIntegerType() &&
       Context.getIntWidth(Node.getType()) >= Context.getIntWidth(ResultType));
  if (Named)
    return unknownFor(Node, Into);
  if (const auto *Paren = dyn_cast<ParenExpr>(&Node))
    return expand(*Paren->getSubExpr(), ResultType, Into);
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(&Node);
      Cast && Exact && onlyWidens(*Cast, Function))
    return expand(*Cast->getSubExpr(), ResultType, Into);
  if (const auto *Literal = dyn_cast<IntegerLiteral>(&Node);
      Literal && Literal->getValue().isIntN(30)) {
    Polynomial Constant;
    addTo(Constant, {{{}, 1}},
          static_cast<int64_t>(Literal->getValue().getZExtValue()));
    return Constant;
  }
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Node);
      Unary && Exact && Unary->getOpcode() == UO_Minus) {
    const auto Inner = expand(*Unary->getSubExpr(), ResultType, Into);
    return Inner ? multiply(*Inner, {{{}, -1}}) : std::nullopt;
  }
  if (!isIndexArithmetic(Node) || !Exact)
    return unknownFor(Node, Into);

  const auto &Binary = cast<BinaryOperator>(Node);
  auto Left = expand(*Binary.getLHS(), ResultType, Into);
  const auto Right = expand(*Binary.getRHS(), ResultType, Into);
  if (!Left || !Right)
    return std::nullopt;
  if (Binary.getOpcode() == BO_Mul)
    return multiply(*Left, *Right);
  addTo(*Left, *Right, Binary.getOpcode() == BO_Add ? 1 : -1);
  return Left;
}

} // namespace regtrim
