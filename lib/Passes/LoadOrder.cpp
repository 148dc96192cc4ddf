#include "LoadOrder.h"

#include "regtrim/Analysis/Operands.h"
#include "regtrim/Analysis/Origins.h"
#include "regtrim/Analysis/Spelling.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool castsConstAway(const Stmt &Node) {
  const auto *Cast = dyn_cast<ExplicitCastExpr>(&Node);
  if (!Cast)
    return false;
  QualType From = Cast->getSubExpr()->getType(), To = Cast->getType();
  if (!Cast->isGLValue()) {
    if (!To->isPointerType())
      return false;
    if (!From->isPointerType())
      return Cast->getCastKind() == CK_IntegralToPointer;
  }
  if (From->isPointerType() && To->isPointerType()) {
    From = From->getPointeeType();
    To = To->getPointeeType();
  }
  return From.isConstQualified() && !To.isConstQualified();
}

/// threadIdx and its kin.
static bool isBuiltInIndex(const DeclRefExpr &Ref) {
  const CXXRecordDecl *Class = Ref.getType()->getAsCXXRecordDecl();
  return Class && Class->getName().starts_with("__cuda_builtin_");
}

LoadOrder::LoadOrder(const FunctionView &Function) : Function(Function) {
  for (const Local &Variable : Function.Variables.all())
    for (const Use &Each : Variable.Uses)
      if (Each.writes() && Variable.isTracked())
        LocalWrites.insert(Each.Operation);
  if (any_of(Function.Decl.parameters(), [](const ParmVarDecl *Each) {
        return Each->getType().isRestrictQualified();
      }))
    for (const FunctionDecl *Each : Function.Calls.reachableFrom(Function.Decl))
      CastsConstAway |=
          !isToolkits(*Each) && anyNode(*Each->getBody(), castsConstAway);
}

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

bool LoadOrder::pointsToConstants(const Expr &Pointer) const {
  // `end - in` is a number, which may be added to any pointer.
  if (CastsConstAway || !Pointer.getType()->isPointerType())
    return false;
  const Expr *Bare = Pointer.IgnoreParenLValueCasts();
  if (const auto *Sum = dyn_cast<BinaryOperator>(Bare))
    return Sum->isAdditiveOp() && pointsToConstants(*Sum->getLHS());
  const auto *Ref = dyn_cast<DeclRefExpr>(Bare);
  const Local *Variable =
      Ref ? Function.Variables.find(Ref->getDecl()) : nullptr;
  if (!Variable || !Variable->isTracked() ||
      !Variable->Decl->getType()->isPointerType() ||
      Variable->isWrittenIn(Function.Text.body()))
    return false;
  const VarDecl &Declared = *Variable->Decl;
  const bool IsParameter = isa<ParmVarDecl>(Declared);
  const Span Text =
      IsParameter
          ? Span{Function.Text.whole().Begin, Function.Text.body().Begin}
          : Function.Text.coverOf(Declared.getSourceRange());
  if (Function.Text.differsByBuild(Text))
    return false;
  if (!IsParameter)
    return Variable->Piece && Declared.hasInit() &&
           !Function.Text.usesVaryingMacro(Text) &&
           !Text.contains(Variable->Uses.front().Offset) &&
           pointsToConstants(*Declared.getInit());
  // Both words must be spelled out, since a macro or a typedef may vary.
  const ArrayRef<RawToken> Type = Function.source().tokens(
      {Function.Text.offsetOf(Declared.getBeginLoc()), Variable->Offset});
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

bool LoadOrder::loadsOnlyConstants(const Expr &Value) const {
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

/// Whether \p Node itself could change memory, or order accesses to it.
bool LoadOrder::mayAffectMemory(const Stmt &Node, bool IgnoresStores) const {
  if (const auto *Value = dyn_cast<Expr>(&Node);
      Value && Value->getType().isVolatileQualified())
    return true;
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
    return !IgnoresStores && Binary->isAssignmentOp() &&
           !LocalWrites.contains(Binary);
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Node))
    return !IgnoresStores && Unary->isIncrementDecrementOp() &&
           !LocalWrites.contains(Unary);
  if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    return !Callee || !(Function.Calls.isPureMath(*Callee) ||
                        (isToolkits(*Callee) && Callee->getIdentifier() &&
                         Callee->getName().starts_with("__fetch_builtin_")));
  }
  if (const auto *List = dyn_cast<DeclStmt>(&Node))
    return any_of(List->decls(), [&](const Decl *Each) {
      const auto *Variable = dyn_cast<VarDecl>(Each);
      return !Variable || !Variable->getType()->isScalarType() ||
             Variable->getType().isVolatileQualified() || Variable->hasAttrs();
    });
  return !isa<CompoundStmt, IfStmt, ForStmt, AttributedStmt, NullStmt,
              ReturnStmt, BreakStmt, ContinueStmt, DeclRefExpr, MemberExpr,
              ArraySubscriptExpr, CastExpr, ParenExpr, ConditionalOperator,
              ConstantExpr, IntegerLiteral, FloatingLiteral, CharacterLiteral,
              CXXBoolLiteralExpr, CXXThisExpr, UnaryExprOrTypeTraitExpr,
              SubstNonTypeTemplateParmExpr, PseudoObjectExpr, MSPropertyRefExpr,
              OpaqueValueExpr>(Node);
}

bool LoadOrder::stops(const Item &Statement, bool LoadsOnlyConstants) {
  const auto [Entry, IsNew] =
      Stops.try_emplace({&Statement, LoadsOnlyConstants});
  if (IsNew)
    Entry->second = Function.Text.usesVaryingMacro(Statement) ||
                    any_of(Statement.Statements, [&](const Stmt *Root) {
                      return anyNode(*Root, [&](const Stmt &Node) {
                        return mayAffectMemory(Node, LoadsOnlyConstants);
                      });
                    });
  return Entry->second;
}

} // namespace regtrim
