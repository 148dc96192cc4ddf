// The part of Origins that finds what may write the memory behind a variable.
#include "regtrim/Analysis/Origins.h"

#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool isWritableGlobal(const VarDecl &Variable) {
  return !Variable.hasLocalStorage() && !Variable.hasAttr<CUDAConstantAttr>();
}

/// A helper can hand out a pointer that it was not given.
static void collectGlobals(const CallExpr &Call, CallGraph &Calls,
                           std::set<const Decl *> &Globals) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || isFromToolkit(*Callee) || !Callee->hasBody(Callee) ||
      !holdsPointer(Callee->getReturnType()))
    return;
  for (const FunctionDecl *Each : Calls.reachableFrom(*Callee))
    forEachNode(*Each->getBody(), [&](const Stmt &Node) {
      if (const VarDecl *Named = variableIn(Node);
          Named && isWritableGlobal(*Named))
        Globals.insert(Named->getCanonicalDecl());
    });
}

/// Adds every variable through which \p Place may have been reached.
void Origins::collectOwners(Value Place, Owners &Into) {
  forEachSource(Place, [&](Value Source) {
    if (const auto *Call = dyn_cast<CallExpr>(Source.Node))
      collectGlobals(*Call, Calls, Into.Guessed);
    const VarDecl *Variable = variableIn(*Source.Node);
    return !Variable || Into.Named.insert(Variable->getCanonicalDecl()).second;
  });
}

static StringRef plainNameOf(const FunctionDecl &Function) {
  return Function.getIdentifier() ? Function.getName() : "";
}

/// What \p Node writes, or for a call like memset a pointer to that; or null.
static const Expr *targetOf(const Expr &Node) {
  if (const auto *Assign = dyn_cast<BinaryOperator>(&Node))
    return Assign->isAssignmentOp() ? Assign->getLHS() : nullptr;
  const auto *Call = dyn_cast<CallExpr>(&Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || !Call->getNumArgs())
    return nullptr;
  const StringRef Name = plainNameOf(*Callee);
  const bool Copies = Callee->isTrivial() && isa<CXXOperatorCallExpr>(Call);
  return Copies || Name.ends_with("memset") || Name.ends_with("memcpy")
             ? Call->getArg(0)
             : nullptr;
}

Origins::Value Origins::storedBy(Value Store) {
  if (const auto *Assign = dyn_cast<BinaryOperator>(Store.Node))
    return {Assign->getRHS(), Store.In};
  const auto *Call = cast<CallExpr>(Store.Node);
  return {Call->getArg(Call->getNumArgs() > 1), Store.In};
}

/// An assignment to one is among its definitions.
static bool isPlainLocal(const Expr &Target) {
  const auto *Ref = dyn_cast<DeclRefExpr>(Target.IgnoreParens());
  const VarDecl *Whole = Ref ? variableIn(*Ref) : nullptr;
  return Whole && Whole->hasLocalStorage() &&
         !Whole->getType()->isReferenceType() &&
         !Ref->refersToEnclosingVariableOrCapture();
}

/// What \p Node hands to code whose parameters are not traced to their
/// arguments.
static SmallVector<const Expr *> untracedArgumentsOf(const Expr &Node) {
  SmallVector<const Expr *> Passed;
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Node)) {
    const CXXConstructorDecl &Callee = *Construct->getConstructor();
    if (!Callee.isTrivial() && (Callee.isImplicit() || !isFromToolkit(Callee)))
      append_range(Passed, Construct->arguments());
  }
  if (const auto *New = dyn_cast<CXXNewExpr>(&Node))
    append_range(Passed, New->placement_arguments());
  const auto *Call = dyn_cast<CallExpr>(&Node);
  if (!Call)
    return Passed;
  const FunctionDecl *Callee = Call->getDirectCallee();
  // Nothing that an atomic stores is handed on to a load.
  if (isIndirect(*Call) ||
      (Callee && isFromToolkit(*Callee) && !isa<CXXMethodDecl>(Callee) &&
       !plainNameOf(*Callee).contains_insensitive("atomic"))) {
    append_range(Passed, Call->arguments());
    if (const auto *Member = dyn_cast<CXXMemberCallExpr>(Call))
      Passed.push_back(Member->getImplicitObjectArgument());
  }
  return Passed;
}

static bool givesWriteAccess(const Expr &Passed) {
  const QualType Type = Passed.getType();
  const bool IsPointer = Type->isPointerType();
  const QualType Object = IsPointer ? Type->getPointeeType() : Type;
  return holdsPointer(Object) ||
         ((IsPointer || Passed.isGLValue()) && !Object.isConstQualified());
}

void Origins::noteStores(Value Site, Stores &Into) {
  const Expr &Node = *Site.Node;
  auto Note = [&](std::map<const Decl *, std::vector<Value>> &Sites,
                  const std::set<const Decl *> &Variables) {
    for (const Decl *Each : Variables)
      Sites[Each].push_back(Site);
  };
  SmallVector<const Expr *> Lost;
  if (const Expr *Target = targetOf(Node)) {
    if (isPlainLocal(*Target))
      return;
    Owners Written;
    collectOwners({Target, Site.In}, Written);
    Note(Into.Seen, Written.Named);
    // A sum that is seen counts as proof of a run-time term.
    Note(isa<CompoundAssignOperator>(Node) ? Into.Untraced : Into.Seen,
         Written.Guessed);
    // Whoever loads a stored pointer can write through it.
    Lost.push_back(storedBy(Site).Node);
  } else {
    Lost = untracedArgumentsOf(Node);
  }
  // A generic lambda's instantiations are read as well.
  if (Node.isInstantiationDependent())
    return;
  Owners Exposed;
  for (const Expr *Each : Lost)
    if (givesWriteAccess(*Each))
      collectOwners({Each, Site.In}, Exposed);
  Note(Into.Untraced, Exposed.Named);
  Note(Into.Untraced, Exposed.Guessed);
  if (const auto *Call = dyn_cast<CallExpr>(&Node); Call && isIndirect(*Call))
    Into.IndirectCalls.push_back(Site);
}

Origins::Stores &Origins::stores() {
  if (!AllStores) {
    Stores &Found = AllStores.emplace();
    for (const FunctionDecl *Function : inlinedTogether())
      forEachNode(*Function->getBody(), [&](const Stmt &Node) {
        if (const auto *Site = dyn_cast<Expr>(&Node))
          noteStores({Site, Function}, Found);
      });
  }
  return *AllStores;
}

ArrayRef<Origins::Value> Origins::storesInto(const VarDecl &Variable) {
  return stores().Seen[Variable.getCanonicalDecl()];
}

std::vector<Origins::Value>
Origins::untracedStoresInto(const VarDecl &Variable) {
  std::vector<Value> Sites = stores().Untraced[Variable.getCanonicalDecl()];
  if (isWritableGlobal(Variable))
    append_range(Sites, stores().IndirectCalls);
  return Sites;
}

} // namespace regtrim
