// Classifies a mention by the expressions around it.
#include "regtrim/Analysis/Uses.h"

#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool isCast(const Stmt *Node, CastKind Kind) {
  const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Node);
  return Cast && Cast->getCastKind() == Kind;
}

bool isDiscarded(const Expr &Node, const ParentMap &Parents) {
  const Stmt *Parent = Parents.getParent(&Node);
  if (!Parent)
    return false;
  if (const auto *Comma = dyn_cast<BinaryOperator>(Parent))
    return Comma->isCommaOp() &&
           (Comma->getLHS() == &Node || isDiscarded(*Comma, Parents));
  if (const auto *Cast = dyn_cast<CastExpr>(Parent))
    return Cast->getCastKind() == CK_ToVoid;
  if (isa<ParenExpr, ExprWithCleanups>(Parent))
    return isDiscarded(*cast<Expr>(Parent), Parents);
  if (isa<CompoundStmt>(Parent))
    return !isa_and_nonnull<StmtExpr>(Parents.getParent(Parent));
  if (const auto *If = dyn_cast<IfStmt>(Parent))
    return If->getCond() != &Node;
  if (const auto *For = dyn_cast<ForStmt>(Parent))
    return For->getCond() != &Node;
  if (const auto *While = dyn_cast<WhileStmt>(Parent))
    return While->getCond() != &Node;
  if (const auto *Do = dyn_cast<DoStmt>(Parent))
    return Do->getCond() != &Node;
  return isa<SwitchCase, LabelStmt, AttributedStmt>(Parent);
}

/// An assignment yields the object itself, which could escape from there.
static bool resultStaysLocal(const Expr &Write, const ParentMap &Parents) {
  return !Write.isGLValue() || isDiscarded(Write, Parents) ||
         isCast(Parents.getParentIgnoreParens(&Write), CK_LValueToRValue);
}

/// The part of \p Object that its parent selects, if it does.
static const Expr *partOf(const Expr &Object, const ParentMap &Parents) {
  const Stmt *Parent = Parents.getParent(&Object);
  if (isCast(Parent, CK_ArrayToPointerDecay))
    return dyn_cast_or_null<ArraySubscriptExpr>(Parents.getParent(Parent));
  const auto *Member = dyn_cast_or_null<MemberExpr>(Parent);
  const auto *Field =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  return Field && !Field->getType()->isReferenceType() ? Member : nullptr;
}

/// What \p Parent, which is not a mere wrapper, does with \p Child.
static Access accessBy(const Stmt *Parent, const Expr *Child) {
  if (isCast(Parent, CK_LValueToRValue))
    return Access::Read;
  if (isa<UnaryExprOrTypeTraitExpr>(Parent))
    return Access::Unevaluated;
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Parent))
    return Cast->getCastKind() == CK_ToVoid ? Access::Read : Access::Escape;
  if (const auto *Unary = dyn_cast<UnaryOperator>(Parent))
    return Unary->isIncrementDecrementOp() ? Access::Update : Access::Escape;
  if (const auto *Binary = dyn_cast<BinaryOperator>(Parent);
      Binary && Binary->isAssignmentOp() && Binary->getLHS() == Child)
    return Binary->getOpcode() == BO_Assign ? Access::Write : Access::Update;
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(Parent))
    return Copy->getConstructor()->isTrivial() ? Access::Read : Access::Escape;
  if (isTrivialAssignment(*Parent))
    return cast<CallExpr>(Parent)->getArg(0) == Child ? Access::Write
                                                      : Access::Read;
  return Access::Escape;
}

/// \p Whole names a variable, or is `this`.
static Use useOf(const Expr &Whole, const ParentMap &Parents) {
  Use Result;
  Result.Object = &Whole;
  const Expr *Node = &Whole;
  bool OneOfTwo = false;
  while (const Stmt *Parent = Parents.getParent(Node)) {
    if (const Expr *Part = partOf(*Node, Parents)) {
      Result.Object = Node = Part;
    } else if (isa<ParenExpr, ConditionalOperator>(Parent) ||
               isCast(Parent, CK_NoOp)) {
      OneOfTwo |= isa<ConditionalOperator>(Parent);
      Node = cast<Expr>(Parent);
    } else {
      Result.How = accessBy(Parent, Node);
      Result.Operation = dyn_cast<Expr>(Parent);
      break;
    }
  }
  if (Result.writes() &&
      (OneOfTwo || !resultStaysLocal(*Result.Operation, Parents)))
    Result.How = Access::Escape;
  if (Result.How == Access::Write && Result.Object != &Whole)
    Result.How = Access::Update;
  return Result;
}

Use classifyUse(const DeclRefExpr &Ref, const ParentMap &Parents) {
  Use Result = Ref.refersToEnclosingVariableOrCapture() ? Use{.Object = &Ref}
                                                        : useOf(Ref, Parents);
  Result.Ref = &Ref;
  return Result;
}

bool letsThisEscape(const Stmt &Code) {
  const ParentMap Parents(const_cast<Stmt *>(&Code));
  return anyNode(Code, [&](const Stmt &Node) {
    const auto *This = dyn_cast<CXXThisExpr>(&Node);
    return This && useOf(*This, Parents).How == Access::Escape;
  });
}

/// A reference that an lvalue binds to only without a qualifier, or only with.
static bool tellsQualifiersApart(const ParmVarDecl *Parameter) {
  const QualType Type = Parameter->getType();
  return Type->isReferenceType() &&
         (Type->isDependentType() || !Type->getPointeeType()->isRecordType());
}

bool mayChangeOverload(const Use &Read, const ParentMap &Parents) {
  const Stmt *Parent = Parents.getParent(Read.Operation);
  while (isa_and_nonnull<ImplicitCastExpr, MaterializeTemporaryExpr>(Parent))
    Parent = Parents.getParent(Parent);
  const FunctionDecl *Callee = nullptr;
  if (const auto *Call = dyn_cast_or_null<CallExpr>(Parent))
    Callee = Call->getDirectCallee();
  if (const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(Parent))
    Callee = Construct->getConstructor();
  if (!Callee)
    return false;
  const SourceManager &SM = Callee->getASTContext().getSourceManager();
  const DeclContext *Scope = Callee->getDeclContext()->getRedeclContext();
  return any_of(Scope->lookup(Callee->getDeclName()), [&](NamedDecl *Named) {
    const FunctionDecl *Rival = Named->getAsFunction();
    return Rival && !SM.isInSystemHeader(Rival->getLocation()) &&
           !declaresSameEntity(Named, Callee) &&
           !declaresSameEntity(Named, Callee->getPrimaryTemplate()) &&
           any_of(Rival->parameters(), tellsQualifiersApart);
  });
}

} // namespace regtrim
