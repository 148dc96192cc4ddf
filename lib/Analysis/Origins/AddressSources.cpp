// The part of Origins that walks from an address back to what it is made from.
#include "regtrim/Analysis/Origins.h"

#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// A number is only an offset, unless it has just been made from a pointer.
static bool mayHoldAddress(const Expr &Node) {
  // In a generic lambda, the `(a, b)` of an initialiser has no type.
  const QualType Type = Node.getType();
  const auto *Cast = dyn_cast<CastExpr>(Node.IgnoreParens());
  return !Node.isPRValue() || Type.isNull() || !Type->isArithmeticType() ||
         (Cast && Cast->getCastKind() == CK_PointerToIntegral);
}

void Origins::forEachSource(Value Address, function_ref<bool(Value)> Follows) {
  DenseSet<const void *> Seen;
  SmallVector<Value> Pending;
  auto Add = [&](const Value &Next) {
    if (mayHoldAddress(*Next.Node) && Seen.insert(Next.Node).second)
      Pending.push_back(Next);
  };
  Add(Address);
  for (size_t Index = 0; Index < Pending.size(); ++Index) {
    const Value Next = Pending[Index];
    if (!Follows(Next))
      continue;
    const VarDecl *Variable = variableIn(*Next.Node);
    if (Variable && Variable->hasLocalStorage() &&
        !Variable->getType()->isArithmeticType() &&
        Seen.insert(Variable).second) {
      const Definitions All = definitionsOf(*Variable);
      for_each(concat<const Value>(All.Initial, All.Assigned), Add);
    }
    if (isa<CXXThisExpr>(Next.Node) && Seen.insert(Next.In).second)
      for_each(objectsOf(*Next.In), Add);
    const auto *Call = dyn_cast<CallExpr>(Next.Node);
    for (const Stmt *Child : Next.Node->children())
      if (const auto *Part = dyn_cast_or_null<Expr>(Child);
          Part && !(Call && Part == Call->getCallee() &&
                    Call->getDirectCallee() && !isa<CXXMemberCallExpr>(Call)))
        Add({Part, Next.In});
  }
}

const Expr *loadedFromMemory(const Expr &Node) {
  const auto *Cast = dyn_cast<ImplicitCastExpr>(&Node);
  const Expr *Place = Cast && Cast->getCastKind() == CK_LValueToRValue
                          ? Cast->getSubExpr()->IgnoreParens()
                          : nullptr;
  return isa_and_nonnull<DeclRefExpr, ConditionalOperator, BinaryOperator>(
             Place)
             ? nullptr
             : Place;
}

const VarDecl *Origins::privateObjectOf(Value Place) {
  const VarDecl *Found = nullptr;
  bool ThroughAccessor = false;
  forEachSource(Place, [&](Value Source) {
    const Expr &Node = *Source.Node;
    // A pointer that is kept in a private object points somewhere else.
    if (Found || loadedFromMemory(Node))
      return false;
    if (isa<DeclRefExpr>(Node)) {
      const VarDecl *Variable = variableIn(Node);
      if (!Variable || !Variable->hasLocalStorage())
        return false;
      const QualType Type = Variable->getType();
      if (Type->isPointerOrReferenceType())
        return true;
      if (ThroughAccessor ? holdsArray(Type) : !Type->isScalarType())
        Found = Variable;
      return false;
    }
    if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
      const bool IsAccessor =
          isa_and_nonnull<CXXMethodDecl>(Call->getDirectCallee()) &&
          (Call->isGLValue() || Call->getType()->isPointerType());
      ThroughAccessor |= IsAccessor;
      return IsAccessor;
    }
    return isa<ParenExpr, CastExpr, CXXThisExpr, ArraySubscriptExpr, MemberExpr,
               UnaryOperator>(Node) ||
           (isa<BinaryOperator>(Node) && Node.getType()->isPointerType());
  });
  return Found;
}

static bool isAddress(const Expr &Node) {
  return Node.getType()->isPointerType() || Node.getType()->isArrayType();
}

void Origins::forEachAddressBehind(Value Pointer,
                                   function_ref<void(const Expr &)> Visit) {
  forEachSource(Pointer, [&](Value Source) {
    const Expr &Node = *Source.Node;
    if (const Expr *Place = loadedFromMemory(Node)) {
      Visit(*Place);
      return false;
    }
    if (isa<ParenExpr, CastExpr>(Node))
      return true;
    if (isAddress(Node))
      Visit(Node);
    return isa<ArraySubscriptExpr>(Node) ||
           (isAddress(Node) && !isa<MemberExpr, CXXThisExpr>(Node));
  });
}

bool Origins::derivesFrom(Value Pointer, const VarDecl &Variable) {
  bool Found = false;
  forEachAddressBehind(Pointer, [&](const Expr &From) {
    Found |= variableIn(From) == &Variable;
  });
  return Found;
}

} // namespace regtrim
