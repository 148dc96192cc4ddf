// Tells which loads no store can reach, and which statements stop the rest.
#include "regtrim/Analysis/LoadOrder.h"

#include "regtrim/Analysis/FixedTypes.h"
#include "regtrim/Analysis/Operands.h"
#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

bool LoadOrder::mayBecomeVolatile(const Expr &Value) const {
  const UnitText &Unit = Function.Text.unit();
  auto MaySpellIt = [&](SourceRange Range) {
    return Unit.activeNamesIn(Range).contains("volatile") ||
           Unit.inactiveNamesIn(Range).contains("volatile");
  };
  const bool InOtherBuild = Unit.occursInInactiveCode("volatile");
  return MaySpellIt(Value.getSourceRange()) ||
         anyNode(Value, [&](const Stmt &Node) {
           const ValueDecl *Named = nullptr;
           if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
             Named = dyn_cast<VarDecl>(Ref->getDecl());
           if (const auto *Member = dyn_cast<MemberExpr>(&Node))
             Named = Member->getMemberDecl();
           if (Named &&
               MaySpellIt({Named->getBeginLoc(), Named->getLocation()}))
             return true;
           const auto *Object = dyn_cast<Expr>(&Node);
           return InOtherBuild && Object && Object->isGLValue() &&
                  typeVariesByBuild(Object->getType(), Function);
         });
}

/// In every build, it is what its declaration makes it.
bool LoadOrder::keepsItsValue(const Local &Pointer) const {
  const FunctionText &Text = Function.Text;
  if (!Pointer.isTracked() || !Pointer.Decl->getType()->isPointerType() ||
      Pointer.isWrittenIn(Text.body()))
    return false;
  if (isa<ParmVarDecl>(Pointer.Decl))
    return !Text.differsByBuild({Text.whole().Begin, Text.body().Begin});
  const Span Own = Text.coverOf(Pointer.Decl->getSourceRange());
  return Pointer.Piece && Pointer.Decl->hasInit() &&
         !Text.differsByBuild(Own) && !Text.usesVaryingMacro(Own) &&
         !Own.contains(Pointer.Uses.front().Offset);
}

bool LoadOrder::pointsToConstants(const Expr &Pointer) {
  bool Holds = !Function.Calls.effectsOf(Function.Decl).DefeatsConst &&
               Pointer.getType()->isPointerType();
  Values.forEachSource({&Pointer, &Function.Decl}, [&](Origins::Value Source) {
    const Expr &Node = *Source.Node;
    const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
    const auto *Sum = dyn_cast<BinaryOperator>(&Node);
    if (!Ref) {
      Holds &= Node.getType()->isPointerType() &&
               (isa<ParenExpr, ImplicitCastExpr>(Node) ||
                (Sum && Sum->isAdditiveOp()));
      return Holds;
    }
    const Local *Variable = Function.Variables.find(Ref->getDecl());
    const bool IsParameter = isa<ParmVarDecl>(Ref->getDecl());
    Holds &= Variable && keepsItsValue(*Variable) &&
             (!IsParameter || isConstRestrict(*Variable));
    return Holds && !IsParameter;
  });
  return Holds;
}

bool LoadOrder::isConstRestrict(const Local &Parameter) const {
  const VarDecl &Declared = *Parameter.Decl;
  // Both words must be spelled out, since a macro or a typedef may vary.
  const ArrayRef<RawToken> Type = Function.source().tokens(
      {Function.Text.offsetOf(Declared.getBeginLoc()), Parameter.Offset});
  const auto *Star =
      find_if(Type, [](const RawToken &Each) { return Each.Text == "*"; });
  auto Spells = [](ArrayRef<RawToken> Tokens, StringRef Word) {
    return is_contained(map_range(Tokens, std::mem_fn(&RawToken::Text)), Word);
  };
  const QualType Pointee = Declared.getType()->getPointeeType();
  return Declared.getType().isRestrictQualified() &&
         Pointee.isConstQualified() && Pointee->isArithmeticType() &&
         (Spells({Star, Type.end()}, "__restrict__") ||
          Spells({Star, Type.end()}, "__restrict")) &&
         (Spells({Type.begin(), Star}, "const") ||
          Function.source().tokenBefore(Type.front().Begin).Text == "const");
}

bool LoadOrder::loadsOnlyConstants(const Expr &Value) {
  return !anyNode(Value, [&](const Stmt &Node) {
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Node))
      return !pointsToConstants(*Element->getBase());
    if (const auto *Unary = dyn_cast<UnaryOperator>(&Node))
      return Unary->getOpcode() == UO_Deref &&
             !pointsToConstants(*Unary->getSubExpr());
    // A math function may read through a pointer.
    if (const auto *Call = dyn_cast<CallExpr>(&Node))
      return any_of(Call->arguments(), [](const Expr *Each) {
        return !Each->getType()->isArithmeticType();
      });
    const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
    if (Ref && !isa<FunctionDecl>(Ref->getDecl()))
      return operandsOf(*Ref, Function).Loads && !isBuiltInIndex(*Ref);
    const auto *Member = dyn_cast<MemberExpr>(&Node);
    return Member && !isa<CXXMethodDecl>(Member->getMemberDecl()) &&
           operandsOf(*Member, Function).Loads;
  });
}

bool LoadOrder::stops(const Item &Statement, bool LoadsOnlyConstants) const {
  const Effects Does = Function.effectsOf(Statement);
  return Does.ordersMemory() ||
         !all_of(Statement.Statements,
                 [&](const Stmt *Node) {
                   return Function.Calls.callsOnlyToolkit(*Node,
                                                          Function.Context);
                 }) ||
         (Does.WritesMemory && !LoadsOnlyConstants) ||
         Function.Text.usesVaryingMacro(Statement);
}

} // namespace regtrim
