// The part of Origins that tells which values no compiler can fold.
#include "regtrim/Analysis/Origins.h"

#include "regtrim/Analysis/ElementAccess.h"
#include "regtrim/Source/Lambdas.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// `x = 2 * x` keeps what held before it, so a variable is taken to hold while
/// it is checked. If it does not, what was concluded meanwhile is dropped.
bool Origins::assuming(Subject Key, function_ref<bool()> Check) {
  if (Foldable.contains(Key))
    return false;
  const size_t Before = Unfoldable.size();
  if (!Unfoldable.insert(Key) || Check())
    return true;
  while (Unfoldable.size() > Before)
    Unfoldable.pop_back();
  Foldable.insert(Key);
  return false;
}

void Origins::collectInputs(Value Given, Inputs &Into) {
  if (isKnownOnlyAtRunTime(Given))
    return;
  auto Follow = [&](const auto &All) {
    for (const Value &Each : All)
      collectInputs(Each, Into);
  };
  auto FollowParts = [&](const Value &Whole) {
    for (const Stmt *Child : Whole.Node->children())
      if (const auto *Part = dyn_cast_or_null<Expr>(Child))
        collectInputs({Part, Whole.In}, Into);
  };
  const VarDecl *Variable = variableIn(*Given.Node);
  if (Variable && Into.Found.insert(Variable).second) {
    Follow(storesInto(*Variable));
    for (const Value &Site : untracedStoresInto(*Variable))
      FollowParts(Site);
    if (Variable->hasLocalStorage()) {
      const Definitions All = definitionsOf(*Variable);
      Follow(All.Initial);
      Follow(All.Assigned);
      Follow(All.Added);
    }
  }
  if (isa<CXXThisExpr>(Given.Node) && isa<CXXMethodDecl>(Given.In) &&
      Into.Methods.insert(Given.In).second)
    Follow(objectsOf(*Given.In));
  const auto *Call = dyn_cast<CallExpr>(Given.Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (Callee && !isFromToolkit(*Callee) && Callee->hasBody(Callee) &&
      Into.Found.insert(Callee).second)
    forEachNode(*Callee->getBody(), [&](const Stmt &Inner) {
      if (const auto *Return = dyn_cast<ReturnStmt>(&Inner);
          Return && Return->getRetValue())
        collectInputs({Return->getRetValue(), Callee}, Into);
    });
  FollowParts(Given);
}

bool Origins::mayBeSetInAnotherBuild(const VarDecl &Variable) {
  if (!Variable.getIdentifier())
    return false;
  const auto *Owner = dyn_cast<FunctionDecl>(Variable.getDeclContext());
  if (!Owner)
    return Unit.isDeclaredInInactiveCode(Variable.getName());
  const auto [Entry, IsNew] = InactiveNames.try_emplace(Owner);
  if (IsNew)
    Entry->second = Unit.inactiveNamesIn(writtenAs(*Owner).getSourceRange());
  return Entry->second.contains(Variable.getName());
}

/// `= {}` or `= {0}`.
static bool clearsArray(const Expr &Initialiser, const ASTContext &Context) {
  const auto *List = dyn_cast<InitListExpr>(&Initialiser);
  return List && List->getType()->isArrayType() &&
         all_of(List->inits(), [&](const Expr *Each) {
           bool IsNonZero = true;
           return clearsArray(*Each, Context) ||
                  (Each->getType()->isArithmeticType() &&
                   !Each->isValueDependent() &&
                   Each->EvaluateAsBooleanCondition(IsNonZero, Context) &&
                   !IsNonZero);
         });
}

/// Device code sees such a variable only as a capture, which a launch brings.
static bool isHostLocal(const VarDecl &Variable) {
  const auto *Owner = dyn_cast<FunctionDecl>(Variable.getDeclContext());
  if (Owner && Variable.isInitCapture())
    Owner = functionAround(*Owner);
  return Owner && Variable.hasLocalStorage() &&
         !isKernel(qualifiedAs(*Owner)) &&
         !qualifiedAs(*Owner).hasAttr<CUDADeviceAttr>();
}

/// The front end may put the value of a constant in the place of its name.
static bool isEvidentConstant(const VarDecl &Variable) {
  const Expr *Initial =
      isa<ParmVarDecl>(Variable) ? nullptr : Variable.getInit();
  return Variable.getType().isConstQualified() && Initial &&
         (Initial->isValueDependent() ||
          Initial->isEvaluatable(Variable.getASTContext()));
}

bool Origins::isKnownOnlyAtRunTime(const VarDecl &Variable) {
  const bool Strict = Strictness == Standard::Strict;
  auto Holds = [&](const Value &Each) { return isKnownOnlyAtRunTime(Each); };
  auto Adds = [](const Value &Store) {
    return isa<CompoundAssignOperator>(Store.Node);
  };
  // The compiler hands a stored constant on to a later load.
  const ArrayRef<Value> Written = storesInto(Variable);
  auto StoresHold = [&] {
    return untracedStoresInto(Variable).empty() &&
           all_of(Written, [&](const Value &Each) {
             return Adds(Each) || Holds(storedBy(Each));
           });
  };
  auto Check = [&] {
    if (isHostLocal(Variable))
      return !isEvidentConstant(Variable) && StoresHold();
    if (Strict && mayBeSetInAnotherBuild(Variable))
      return false;
    // A compiler can see that nothing writes a variable with no linkage
    // outside.
    if (!Variable.hasLocalStorage())
      return !Variable.getType().isConstant(Variable.getASTContext()) &&
             (!Variable.hasInit() ||
              (Variable.isExternallyVisible() && !Variable.isStaticLocal())) &&
             StoresHold();
    const Definitions All = definitionsOf(Variable);
    const auto *Owner = dyn_cast<FunctionDecl>(Variable.getDeclContext());
    const bool IsParameter = Owner && isa<ParmVarDecl>(Variable);
    const bool FromLaunch = IsParameter && Owner->hasAttr<CUDAGlobalAttr>();
    if (IsParameter && !FromLaunch &&
        (Calls.hasUnlistedCalls(*Owner) ||
         (Strict && Owner->getIdentifier() &&
          Unit.occursInInactiveCode(Owner->getName()))))
      return false;
    const bool HasSource =
        FromLaunch || !All.Initial.empty() ||
        (!IsParameter && !(All.Assigned.empty() && Written.empty()));
    // Scratch arrays are cleared out of habit, and then filled.
    const bool IsFilled =
        !Strict && !IsParameter && Variable.hasInit() &&
        !all_of(Written, Adds) &&
        clearsArray(*Variable.getInit(), Variable.getASTContext());
    return HasSource && !(Strict && All.Escapes) &&
           (IsFilled || all_of(All.Initial, Holds)) &&
           all_of(All.Assigned, Holds) && StoresHold();
  };
  if (assuming(&Variable, Check))
    return true;
  if (Strict || !Summed.insert(&Variable).second)
    return false;
  // The variable counts as foldable meanwhile, so `x += x` proves nothing.
  const bool GainsTerm = (Variable.hasLocalStorage() &&
                          any_of(definitionsOf(Variable).Added, Holds)) ||
                         any_of(Written, [&](const Value &Each) {
                           return Adds(Each) && Holds(storedBy(Each));
                         });
  if (GainsTerm) {
    Foldable.erase(&Variable);
    Unfoldable.insert(&Variable);
  }
  return GainsTerm;
}

bool Origins::returnsRunTimeValue(const FunctionDecl &Function) {
  const FunctionDecl *Definition = nullptr;
  return Function.hasBody(Definition) && assuming(Definition, [&] {
           if (Strictness == Standard::Strict &&
               (Unit.inactiveNamesIn(Definition->getSourceRange())
                    .contains("return") ||
                (Function.getIdentifier() &&
                 Unit.isDeclaredInInactiveCode(Function.getName()))))
             return false;
           return !anyNode(*Definition->getBody(), [&](const Stmt &Node) {
             const auto *Return = dyn_cast<ReturnStmt>(&Node);
             return Return && Return->getRetValue() &&
                    !isKnownOnlyAtRunTime({Return->getRetValue(), Definition});
           });
         });
}

bool Origins::isKnownOnlyAtRunTime(Value Given) {
  const Expr *Node = Given.Node->IgnoreParenCasts();
  auto Holds = [&](const Stmt *Part) {
    return isa_and_nonnull<Expr>(Part) &&
           isKnownOnlyAtRunTime({cast<Expr>(Part), Given.In});
  };
  // A flag has two outcomes, and the compiler may try both. In a generic
  // lambda, the `(a, b)` of an initialiser has no type.
  if (Node->getType().isNull() || Node->getType()->isBooleanType())
    return false;
  if (const SourceLocation Loc = Node->getExprLoc();
      Strictness == Standard::Strict && Loc.isMacroID()) {
    const NameSet Names = Unit.activeNamesIn(
        Given.In->getASTContext().getSourceManager().getExpansionLoc(Loc));
    if (any_of(Names.keys(),
               [&](StringRef Name) { return Unit.variesByBuild(Name); }))
      return false;
  }
  if (const VarDecl *Variable = variableIn(*Node))
    return isKnownOnlyAtRunTime(*Variable);
  // `p->N` may name a static member or an enumerator.
  if (const auto *Member = dyn_cast<MemberExpr>(Node);
      Member && isa<VarDecl, EnumConstantDecl>(Member->getMemberDecl()))
    return false;
  if (isa<CXXThisExpr>(Node)) {
    const std::vector<Value> All = objectsOf(*Given.In);
    // No code of the user's calls it, so a library's kernel does, on an object
    // that the launch brings.
    if (All.empty() && Given.In->getOverloadedOperator() == OO_Call &&
        Calls.callersOf(*Given.In).empty())
      return true;
    return assuming(Given.In->getBody(), [&] {
      return !All.empty() && !Calls.hasUnlistedCalls(*Given.In) &&
             all_of(All, [&](const Value &Each) {
               return isKnownOnlyAtRunTime(Each);
             });
    });
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node))
    return Holds(Element->getBase());
  if (const CXXOperatorCallExpr *Element = asElementAccess(Node))
    return Holds(Element->getArg(0));
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Node))
    return Holds(Choice->getLHS()) && Holds(Choice->getRHS());
  if (const auto *Call = dyn_cast<CallExpr>(Node)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && isFromToolkit(*Callee)) {
      if (Calls.isPureMath(*Callee))
        return any_of(Call->arguments(), Holds);
      if (!Call->getNumArgs() || isa<CXXMemberCallExpr>(Call))
        return false;
      // make_double2(x, 1.3) is a constant in part.
      return Call->getType()->isRecordType() ? all_of(Call->arguments(), Holds)
                                             : Holds(Call->getArg(0));
    }
    // What a lambda captures can lead to a call whose arguments are not seen.
    return Callee && !isIndirect(*Call) && follows({Call, Given.In}, *Callee) &&
           returnsRunTimeValue(*Callee);
  }
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node)) {
    if (Binary->isCommaOp() || Binary->getOpcode() == BO_Assign)
      return Holds(Binary->getRHS());
    if (Binary->getType()->isPointerType())
      return Holds(Binary->getLHS()->getType()->isPointerType()
                       ? Binary->getLHS()
                       : Binary->getRHS());
    return any_of(Binary->children(), Holds);
  }
  // A copy, or an object that is left uninitialised.
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(Node))
    return Construct->getConstructor()->isTrivial() &&
           !Construct->requiresZeroInitialization() &&
           all_of(Construct->arguments(), Holds);
  // threadIdx.x and its like.
  return isa<PseudoObjectExpr>(Node) || (isa<UnaryOperator, MemberExpr>(Node) &&
                                         all_of(Node->children(), Holds));
}

} // namespace regtrim
