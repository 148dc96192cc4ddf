#include "regtrim/Analysis/Origins.h"

#include "regtrim/Analysis/Uses.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

bool anyNode(const Stmt &Root, function_ref<bool(const Stmt &)> Matches) {
  return Matches(Root) || any_of(Root.children(), [&](const Stmt *Child) {
           return Child && anyNode(*Child, Matches);
         });
}

void forEachNode(const Stmt &Root, function_ref<void(const Stmt &)> Visit) {
  anyNode(Root, [&](const Stmt &Node) {
    Visit(Node);
    return false;
  });
}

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

void Origins::scanBody(const FunctionDecl &Function) {
  if (!Scanned.insert(&Function).second || !Function.getBody())
    return;
  // A launch's arguments are not the kernel's to see.
  if (!Function.hasAttr<CUDAGlobalAttr>())
    for (const auto &[Call, Caller] : Calls.callsOf(Function))
      for (const auto [Parameter, Index] :
           zip(Function.parameters(),
               seq(firstArgumentOf(*Call), Call->getNumArgs())))
        Defined[Parameter].Initial.push_back({Call->getArg(Index), Caller});

  const ParentMap Parents(Function.getBody());
  forEachNode(*Function.getBody(), [&](const Stmt &Node) {
    if (const auto *List = dyn_cast<DeclStmt>(&Node))
      for (const Decl *Each : List->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Each);
            Variable && Variable->hasInit())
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

const Origins::Definitions &Origins::definitionsOf(const VarDecl &Variable) {
  if (const auto *Owner = dyn_cast<FunctionDecl>(Variable.getDeclContext()))
    scanBody(*Owner);
  return Defined[&Variable];
}

std::vector<Origins::Value> Origins::objectsOf(const FunctionDecl &Method) {
  std::vector<Value> Found;
  for (const auto &[Call, Caller] : Calls.callsOf(Method))
    if (const Expr *Object = objectOf(*Call))
      Found.push_back({Object, Caller});
  return Found;
}

const VarDecl *Origins::privateObjectOf(const VarDecl &Variable) {
  if (!Variable.hasLocalStorage())
    return nullptr;
  if (!Variable.getType()->isPointerOrReferenceType())
    return Variable.getType()->isScalarType() ? nullptr : &Variable;
  const auto [Entry, IsNew] = Objects.try_emplace(&Variable);
  const Definitions &All = definitionsOf(Variable);
  for (const Value &Each : concat<const Value>(All.Initial, All.Assigned))
    if (IsNew && !Entry->second)
      Entry->second = privateObjectOf(Each);
  return Entry->second;
}

const VarDecl *Origins::privateObjectOf(Value Place) {
  const Expr *Node = Place.Node->IgnoreParens();
  auto Within = [&](const Expr *Part) {
    return Part ? privateObjectOf({Part, Place.In}) : nullptr;
  };
  if (const auto *Ref = dyn_cast<DeclRefExpr>(Node)) {
    const auto *Variable = dyn_cast<VarDecl>(Ref->getDecl());
    return Variable ? privateObjectOf(*Variable) : nullptr;
  }
  if (isa<CXXThisExpr>(Node)) {
    const auto [Entry, IsNew] = Objects.try_emplace(Place.In);
    for (const Value &Each : objectsOf(*Place.In))
      if (IsNew && !Entry->second)
        Entry->second = privateObjectOf(Each);
    return Entry->second;
  }
  if (const auto *Cast = dyn_cast<CastExpr>(Node)) {
    // A pointer that is kept in a private object points somewhere else.
    const bool Loads = Cast->getCastKind() == CK_LValueToRValue &&
                       !isa<DeclRefExpr>(Cast->getSubExpr()->IgnoreParens());
    return Loads ? nullptr : Within(Cast->getSubExpr());
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node))
    return Within(Element->getBase());
  if (const auto *Member = dyn_cast<MemberExpr>(Node))
    return Within(Member->getBase());
  if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
    return Within(Unary->getSubExpr());
  if (const auto *Sum = dyn_cast<BinaryOperator>(Node);
      Sum && Sum->getType()->isPointerType())
    return Within(Sum->getLHS()->getType()->isPointerType() ? Sum->getLHS()
                                                            : Sum->getRHS());
  // An accessor, such as operator[].
  if (const auto *Call = dyn_cast<CallExpr>(Node);
      Call && (Call->isGLValue() || Call->getType()->isPointerType())) {
    const VarDecl *Object = Within(objectOf(*Call));
    return Object && holdsArray(Object->getType()) ? Object : nullptr;
  }
  return nullptr;
}

bool holdsArray(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return Type->isArrayType();
  return any_of(Class->fields(),
                [&](const FieldDecl *Each) {
                  return holdsArray(Each->getType());
                }) ||
         any_of(Class->bases(), [&](const CXXBaseSpecifier &Each) {
           return holdsArray(Each.getType());
         });
}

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

bool Origins::isKnownOnlyAtRunTime(const VarDecl &Variable) {
  // A compiler can see that nothing writes a variable with no linkage outside.
  if (!Variable.hasLocalStorage())
    return !Variable.getType().isConstant(Variable.getASTContext()) &&
           (!Variable.hasInit() ||
            (Variable.isExternallyVisible() && !Variable.isStaticLocal()));
  const Definitions &All = definitionsOf(Variable);
  const auto *Owner = dyn_cast<FunctionDecl>(Variable.getDeclContext());
  const bool IsParameter = isa<ParmVarDecl>(Variable);
  const bool FromLaunch =
      IsParameter && Owner && Owner->hasAttr<CUDAGlobalAttr>();
  const bool HasSource = FromLaunch || !All.Initial.empty() ||
                         (!IsParameter && !All.Assigned.empty());
  auto Holds = [&](const Value &Each) { return isKnownOnlyAtRunTime(Each); };
  return assuming(&Variable, [&] {
    return HasSource && !All.Escapes && all_of(All.Initial, Holds) &&
           all_of(All.Assigned, Holds);
  });
}

bool Origins::returnsRunTimeValue(const FunctionDecl &Function) {
  const FunctionDecl *Definition = nullptr;
  return Function.hasBody(Definition) && assuming(Definition, [&] {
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
  if (const auto *Ref = dyn_cast<DeclRefExpr>(Node)) {
    const auto *Variable = dyn_cast<VarDecl>(Ref->getDecl());
    return Variable && isKnownOnlyAtRunTime(*Variable);
  }
  if (isa<CXXThisExpr>(Node)) {
    const std::vector<Value> All = objectsOf(*Given.In);
    return assuming(Given.In->getBody(), [&] {
      return !All.empty() && all_of(All, [&](const Value &Each) {
        return isKnownOnlyAtRunTime(Each);
      });
    });
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node))
    return Holds(Element->getBase());
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Node))
    return Holds(Choice->getLHS()) && Holds(Choice->getRHS());
  if (const auto *Call = dyn_cast<CallExpr>(Node)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && isToolkits(*Callee))
      return Calls.isPureMath(*Callee)
                 ? any_of(Call->arguments(), Holds)
                 : Call->getNumArgs() && Holds(Call->getArg(0));
    return Callee && returnsRunTimeValue(*Callee);
  }
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node)) {
    if (Binary->isCommaOp() || Binary->getOpcode() == BO_Assign)
      return Holds(Binary->getRHS());
    // A comparison has two outcomes, and the compiler may try both.
    if (Binary->isComparisonOp() || Binary->isLogicalOp())
      return false;
    if (Binary->getType()->isPointerType())
      return Holds(Binary->getLHS()->getType()->isPointerType()
                       ? Binary->getLHS()
                       : Binary->getRHS());
    return any_of(Binary->children(), Holds);
  }
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(Node))
    return Copy->getConstructor()->isTrivial() && Copy->getNumArgs() == 1 &&
           Holds(Copy->getArg(0));
  // threadIdx.x and its like.
  return isa<PseudoObjectExpr>(Node) || (isa<UnaryOperator, MemberExpr>(Node) &&
                                         all_of(Node->children(), Holds));
}

} // namespace regtrim
