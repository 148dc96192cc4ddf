// The part of Origins that finds what each variable is set to.
#include "regtrim/Analysis/Origins.h"

#include "regtrim/Source/AstQueries.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// A member operator's call lists the object as its first argument.
static unsigned firstArgumentOf(const CallExpr &Call) {
  return isa<CXXOperatorCallExpr>(Call) &&
         isa_and_nonnull<CXXMethodDecl>(Call.getDirectCallee());
}

static const Expr *objectOf(const CallExpr &Call) {
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call))
    return Member->getImplicitObjectArgument();
  return firstArgumentOf(Call) ? Call.getArg(0) : nullptr;
}

/// Each instantiation is analysed by itself, so the calls in the others are
/// left out. Following them would cost the square of their number.
bool Origins::follows(CallGraph::CallSite Site, const FunctionDecl &Callee) {
  const CallGraph::Functions &Inlined = inlinedTogether();
  return !Inlined.contains(Callee.getDefinition()) ||
         Inlined.contains(Site.Caller) || InLambdas.contains(Site.Call) ||
         !Site.Caller->isTemplateInstantiation();
}

std::vector<CallGraph::CallSite>
Origins::callsInto(const FunctionDecl &Callee) {
  std::vector<CallGraph::CallSite> Found;
  copy_if(Calls.callsOfInstance(Callee), std::back_inserter(Found),
          [&](CallGraph::CallSite Site) { return follows(Site, Callee); });
  return Found;
}

void Origins::scanBody(const FunctionDecl &Function) {
  if (!Scanned.insert(&Function).second || !Function.getBody())
    return;
  // A launch's arguments are not the kernel's to see.
  if (!isKernel(Function))
    for (const auto &[Call, Caller] : callsInto(Function))
      for (const auto [Parameter, Index] :
           zip(Function.parameters(),
               seq(firstArgumentOf(*Call), Call->getNumArgs())))
        Defined[Parameter].Initial.push_back({Call->getArg(Index), Caller});

  const ParentMap Parents(Function.getBody());
  forEachNode(*Function.getBody(), [&](const Stmt &Node) {
    for (const VarDecl *Variable : variablesOf(Node))
      if (Variable->hasInit())
        Defined[Variable].Initial.push_back({Variable->getInit(), &Function});
    const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
    const auto *Variable = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
    if (!Variable || !Variable->hasLocalStorage())
      return;
    const Use Found = classifyUse(*Ref, Parents);
    Definitions &Into = Defined[Variable];
    const auto *Outer =
        dyn_cast_or_null<ImplicitCastExpr>(Parents.getParent(Found.Object));
    Into.Escapes |= Found.How == Access::Escape &&
                    !Found.Object->getType().isConstQualified() &&
                    !(Outer && Outer->getType().isConstQualified());
    if (!Found.writes())
      return;
    Into.Modified = true;
    if (const auto *Assign = dyn_cast<BinaryOperator>(Found.Operation))
      (Assign->isCompoundAssignmentOp() ? Into.Added : Into.Assigned)
          .push_back({Assign->getRHS(), &Function});
    if (const auto *Copy = dyn_cast<CallExpr>(Found.Operation))
      Into.Assigned.push_back({Copy->getArg(1), &Function});
  });
}

Origins::Definitions Origins::definitionsOf(const VarDecl &Variable) {
  if (const auto *Owner = dyn_cast<FunctionDecl>(Variable.getDeclContext()))
    scanBody(*Owner);
  return Defined[&Variable];
}

std::vector<Origins::Value> Origins::objectsOf(const FunctionDecl &Method) {
  std::vector<Value> Found;
  for (const auto &[Call, Caller] : callsInto(Method))
    if (const Expr *Object = objectOf(*Call))
      Found.push_back({Object, Caller});
  return Found;
}

const CallGraph::Functions &Origins::inlinedTogether() {
  if (!Together.empty())
    return Together;
  CallGraph::Functions Above;
  Above.insert(&Start);
  for (size_t Index = 0; Index < Above.size(); ++Index) {
    const FunctionDecl &Callee = *Above[Index];
    if (isKernel(Callee))
      continue;
    Above.insert_range(Calls.callersOf(Callee));
    // A lambda may be run by a kernel of the toolkit's.
    for (const auto &[Call, Caller] : Calls.callsOfInstance(Callee))
      Above.insert(Caller);
  }
  for (const FunctionDecl *Root : Above)
    if (Root->getBody() && !Together.contains(Root))
      for (const FunctionDecl *Each : Calls.reachableFrom(*Root))
        if (!isFromToolkit(*Each))
          Together.insert(Each);
  for (const FunctionDecl *Each : Together)
    if (isLambdaCallOperator(Each))
      forEachNode(*Each->getBody(),
                  [&](const Stmt &Node) { InLambdas.insert(&Node); });
  return Together;
}

/// Whether \p Matches holds for the type of a field or a base of \p Class.
static bool anyPart(const CXXRecordDecl &Class, bool (*Matches)(QualType)) {
  auto Holds = [&](const auto *Part) { return Matches(Part->getType()); };
  return any_of(Class.fields(), Holds) ||
         any_of(make_pointer_range(Class.bases()), Holds);
}

bool holdsArray(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class && Class->hasDefinition() ? anyPart(*Class, holdsArray)
                                         : Type->isArrayType();
}

bool holdsPointer(QualType Type) {
  const clang::Type *Element = Type->getBaseElementTypeUnsafe();
  const CXXRecordDecl *Class = Element->getAsCXXRecordDecl();
  return Class && Class->hasDefinition() ? anyPart(*Class, holdsPointer)
                                         : Element->isPointerOrReferenceType();
}

} // namespace regtrim
