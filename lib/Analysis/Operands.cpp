// Walks an expression for its operands and its side effects.
#include "regtrim/Analysis/Operands.h"

#include "regtrim/Analysis/ElementAccess.h"
#include "regtrim/Analysis/FixedTypes.h"
#include "regtrim/Analysis/Lifetimes.h"
#include "regtrim/Source/Lambdas.h"
#include "regtrim/Source/NameLookup.h"
#include "regtrim/Source/Spelling.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// warpSize is a constant to Clang, but not to nvcc.
bool dependsOnWarpSize(const Stmt &Node, DenseSet<const VarDecl *> &Seen) {
  return anyNode(Node, [&](const Stmt &Part) {
    const VarDecl *Variable = variableIn(Part);
    if (!Variable || !Seen.insert(Variable).second ||
        !Variable->isUsableInConstantExpressions(Variable->getASTContext()))
      return false;
    return Variable->getName() == "warpSize" ||
           (!Variable->isConstexpr() &&
            dependsOnWarpSize(*Variable->getAnyInitializer(), Seen));
  });
}

/// Whether \p Ref names the function's own copy of a captured variable, which
/// nothing can change in any build.
bool isFixedCapture(const DeclRefExpr &Ref, const FunctionView &Function) {
  if (!Ref.refersToEnclosingVariableOrCapture() ||
      !isLambdaCallOperator(&Function.Decl))
    return false;
  const auto &Call = cast<CXXMethodDecl>(Function.Decl);
  const FunctionText &Text = Function.Text;
  const Span Head = {Text.whole().Begin, Text.body().Begin};
  auto MayBeReference = [&] {
    const NameSet Words = Text.unit().expansionsIn(Text.source().text(Head));
    return Words.contains("&") || Words.contains("mutable");
  };
  return Call.isConst() && !Call.getParent()->hasMutableFields() &&
         any_of(Call.getParent()->captures(),
                [&](const LambdaCapture &Each) {
                  return Each.getCaptureKind() == LCK_ByCopy &&
                         Each.getCapturedVar() == Ref.getDecl();
                }) &&
         !Text.hasUnknownUses(Ref.getDecl()->getName()) &&
         !Text.hasDirectiveInHead() &&
         !(Text.usesVaryingMacro(Head) && MayBeReference());
}

/// Whether another build or instantiation may give the name of \p Ref, which is
/// no local, to an object that a kernel can write.
bool mayBeInMemoryElsewhere(const DeclRefExpr &Ref,
                            const FunctionView &Function) {
  const ValueDecl &Named = *Ref.getDecl();
  const UnitText &Unit = Function.Text.unit();
  const auto *Variable = dyn_cast<VarDecl>(&Named);
  return Unit.isDeclaredInInactiveCode(Named.getName()) ||
         (Ref.getQualifier().getKind() == NestedNameSpecifier::Kind::Type &&
          Unit.lookup(Function.Context).isVariableSomewhere(Named.getName())) ||
         (Variable && !Variable->hasLocalStorage() &&
          !isAlwaysDeclared(*Variable, {"const", "constexpr", "__constant__"},
                            Unit));
}

/// Whether another build may find another declaration for \p Ref, such as a
/// reference where this one finds a constant.
bool mayNameAnother(const DeclRefExpr &Ref, const FunctionView &Function) {
  const ValueDecl &Named = *Ref.getDecl();
  const FunctionText &Text = Function.Text;
  const UnitText &Unit = Text.unit();
  if (!Named.getIdentifier() || !Named.getParentFunctionOrMethod())
    return !Unit.lookup(Function.Context)
                .isFixed(Named, Ref.getQualifier(), Ref.getLocation());
  return Text.hasUnknownUses(Named.getName()) &&
         (Unit.isDeclaredInInactiveCode(Named.getName()) ||
          !Unit.isCompiledWith(Named.getLocation(), Ref.getLocation()) ||
          Unit.textMayDiffer(Named.getLocation()));
}

struct OperandWalk {
  const FunctionView &Function;
  Operands Found;
  DenseSet<const VarDecl *> Constants = {};

  void name(const DeclRefExpr &Ref) {
    ++Found.Names;
    const auto *Variable = dyn_cast<VarDecl>(Ref.getDecl());
    const Local *Own = Function.Variables.find(Variable);
    if (Own)
      Found.Variables.push_back(Own);
    else if (Ref.getDecl()->getIdentifier())
      Found.Loads |= mayBeInMemoryElsewhere(Ref, Function);
    Found.Loads |=
        mayNameAnother(Ref, Function) || (Own && Own->MayBeOtherKind);
    if (!Variable) {
      Found.Pure &= isa<EnumConstantDecl>(Ref.getDecl());
      return;
    }
    const bool Constant =
        Variable->getType().isConstQualified() &&
        Variable->isUsableInConstantExpressions(Function.Context);
    Found.ReadsLaunch |= Constant && dependsOnWarpSize(Ref, Constants);
    // No kernel can write constant memory.
    const bool ReadOnly = (Variable->hasAttr<CUDAConstantAttr>() &&
                           !Variable->getType()->isReferenceType()) ||
                          isFixedCapture(Ref, Function);
    Found.Loads |= !Constant && !ReadOnly &&
                   (!Own || !Variable->hasLocalStorage() ||
                    Variable->getType()->isReferenceType());
  }

  /// threadIdx.x and its like.
  void builtIn(const PseudoObjectExpr &Node) {
    const Effects Does = Function.Calls.effectsOf(Node, Function.Context);
    ++Found.Names;
    Found.Pure &=
        !Does.ordersMemory() && !Does.WritesMemory && Does.ReadsLaunch;
    Found.ReadsLaunch = true;
    Found.ReadsThread |= Does.ReadsThread;
  }

  void call(const CallExpr &Call) {
    const FunctionDecl *Callee = Call.getDirectCallee();
    Found.Calls = Found.MayFail = true;
    // Another build may have a function of the user's by that name.
    Found.Pure &=
        Callee && Function.Calls.isPureMath(*Callee) &&
        isa<DeclRefExpr>(Call.getCallee()->IgnoreParenImpCasts()) &&
        !Function.Text.unit().isDeclaredInInactiveCode(Callee->getName());
    const Effects Does = Callee ? Function.Calls.effectsOfCalling(*Callee)
                                : Effects::unknownCall();
    Found.ReadsLaunch |= Does.ReadsLaunch;
    Found.ReadsThread |= Does.ReadsThread;
    for (const Expr *Argument : Call.arguments())
      walk(*Argument);
  }

  /// Whether the node's own operation is free of side effects.
  bool operation(const Expr &Node) {
    const bool Signed = Node.getType()->isSignedIntegerType();
    if (const auto *Binary = dyn_cast<BinaryOperator>(&Node)) {
      const bool Divides =
          Binary->isMultiplicativeOp() && Binary->getOpcode() != BO_Mul;
      Found.MayFail |= Signed || Binary->isShiftOp() ||
                       Node.getType()->isPointerType() ||
                       (Divides && Node.getType()->isIntegerType());
      return !Binary->isAssignmentOp() && !Binary->isPtrMemOp();
    }
    if (const auto *Unary = dyn_cast<UnaryOperator>(&Node)) {
      Found.MayFail |= Signed && Unary->getOpcode() == UO_Minus &&
                       !isa<IntegerLiteral>(Unary->getSubExpr());
      Found.Loads |= Unary->getOpcode() == UO_Deref;
      return Unary->isArithmeticOp() || Unary->getOpcode() == UO_Deref;
    }
    if (const auto *Cast = dyn_cast<CastExpr>(&Node)) {
      Found.MayFail |= Cast->getCastKind() == CK_FloatingToIntegral;
      return true;
    }
    if (const auto *Member = dyn_cast<MemberExpr>(&Node)) {
      const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
      Found.Loads |= Member->isArrow() || !Field ||
                     Field->getType()->isReferenceType() ||
                     Function.Text.unit()
                         .lookup(Function.Context)
                         .isReferenceSomewhere(Field->getName());
      return true;
    }
    Found.Loads |= isa<ArraySubscriptExpr>(Node);
    return isa<ArraySubscriptExpr, ParenExpr, ConditionalOperator, ConstantExpr,
               CXXThisExpr, IntegerLiteral, FloatingLiteral, CharacterLiteral,
               CXXBoolLiteralExpr, CXXNullPtrLiteralExpr>(Node);
  }

  void walk(const Expr &Node) {
    Found.Pure &= !Node.getType().isVolatileQualified();
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
      return name(*Ref);
    if (const auto *Property = dyn_cast<PseudoObjectExpr>(&Node))
      return builtIn(*Property);
    if (isa<SubstNonTypeTemplateParmExpr, UnaryExprOrTypeTraitExpr>(Node)) {
      ++Found.Names;
      // A template's parameter can be a reference to a variable.
      Found.Loads |= Node.isGLValue();
      return;
    }
    if (const CXXOperatorCallExpr *Element = asElementAccess(&Node)) {
      Found.Loads = Found.MayFail = true;
      // An index that it takes by reference may be a temporary.
      for (const Expr *Each : Element->arguments())
        walk(*Each->IgnoreImplicit());
      return;
    }
    if (const auto *Call = dyn_cast<CallExpr>(&Node))
      return call(*Call);
    if (!placeMacroOf(Node, Function.Context).empty()) {
      Found.DependsOnPlace = true;
      Found.Pure = false;
    }
    if (!operation(Node)) {
      Found.Pure = false;
      return;
    }
    for (const Stmt *Child : Node.children())
      walk(*cast<Expr>(Child));
  }
};

/// Whether the variable surely has a value when item \p First of \p In starts.
bool isAssignedBefore(const Local &Variable, const Block &In, size_t First,
                      const FunctionView &Function) {
  if (Variable.isInitialised())
    return true;
  for (const Block *Around = &In; Around; Around = Around->Parent) {
    const ArrayRef<Item> Earlier = ArrayRef(Around->Items).take_front(First);
    if (!Around->HasLabels &&
        flowThrough(Earlier, Variable, Function).Overwrites)
      return true;
    if (!Around->Parent)
      break;
    // A for loop assigns its counter before the body.
    const auto *For =
        dyn_cast_or_null<ForStmt>(Function.Parents.getParent(Around->Braces));
    if (For && asDefinition(For->getInit(), Variable, Function))
      return true;
    First = Around->Parent->indexAt(Around->Begin);
  }
  return false;
}

bool alwaysRunsChild(const Stmt &Parent, const Stmt &Child) {
  if (const auto *If = dyn_cast<IfStmt>(&Parent))
    return &Child == If->getCond();
  if (const auto *Choice = dyn_cast<ConditionalOperator>(&Parent))
    return &Child == Choice->getCond();
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Parent))
    return !Binary->isLogicalOp() || &Child == Binary->getLHS();
  return isa<Expr, DeclStmt, ReturnStmt, CompoundStmt>(Parent) &&
         !isa<BinaryConditionalOperator, StmtExpr>(Parent);
}

void visitEvaluated(const Stmt &Node, const FunctionView &Function,
                    function_ref<bool(const Expr &)> Visit) {
  if (isa<LambdaExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, ConstantExpr,
          StmtExpr, AsmStmt, PseudoObjectExpr, CXXDefaultArgExpr,
          SubstNonTypeTemplateParmExpr>(Node) ||
      Node.getBeginLoc().isInvalid() ||
      Function.Text.isTargetSpecific(
          Function.Text.offsetOf(Node.getBeginLoc())))
    return;
  if (isa<DeclStmt>(Node)) {
    for (const VarDecl *Variable : variablesOf(Node))
      if (Variable->hasInit() && Variable->hasLocalStorage() &&
          !Variable->isUsableInConstantExpressions(Function.Context))
        visitEvaluated(*Variable->getInit(), Function, Visit);
    return;
  }
  if (const auto *Value = dyn_cast<Expr>(&Node); Value && !Visit(*Value))
    return;
  for (const Stmt *Child : Node.children())
    if (Child)
      visitEvaluated(*Child, Function, Visit);
}

} // namespace

Operands operandsOf(const Expr &Node, const FunctionView &Function) {
  OperandWalk Walk = {Function, {}};
  Walk.walk(Node);
  return std::move(Walk.Found);
}

/// Whether the text of \p Value, and of the constants that it names, is the
/// same in every build.
static bool isAlikeInEveryBuild(const Expr &Value, const FunctionView &Function,
                                DenseSet<const VarDecl *> &Seen) {
  const UnitText &Unit = Function.Text.unit();
  return !Unit.isAnyConfigurable(Unit.activeNamesIn(Value.getSourceRange())) &&
         Unit.inactiveNamesIn(Value.getSourceRange()).empty() &&
         !anyNode(Value, [&](const Stmt &Node) {
           if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
               Ref && mayNameAnother(*Ref, Function))
             return true;
           const VarDecl *Named = variableIn(Node);
           return Named && Seen.insert(Named).second &&
                  (Unit.isDeclaredInInactiveCode(Named->getName()) ||
                   (Named->getAnyInitializer() &&
                    !isAlikeInEveryBuild(*Named->getAnyInitializer(), Function,
                                         Seen)));
         });
}

bool isConstantInEveryBuild(const Expr &Value, const FunctionView &Function) {
  const Operands Reads = operandsOf(Value, Function);
  DenseSet<const VarDecl *> Seen;
  return Reads.Pure && !Reads.Loads && !Reads.Calls && !Reads.ReadsLaunch &&
         Value.isCXX11ConstantExpr(Function.Context) &&
         isAlikeInEveryBuild(Value, Function, Seen);
}

bool isInvariant(const Operands &Value, const Block &In, size_t First,
                 unsigned End, const FunctionView &Function) {
  const Span During = {In.Items[First].Begin, End};
  return Value.Pure && !Value.Loads &&
         all_of(Value.Variables, [&](const Local *Variable) {
           // Another build cannot change a constant, but may redeclare it.
           const bool Fixed = Variable->Decl->getType().isConstQualified() &&
                              Variable->Decl->getType()->isScalarType() &&
                              !Variable->MayBeOtherKind &&
                              !Function.Text.differsByBuild(During);
           return (Fixed || Variable->isTracked()) &&
                  Variable->Offset < During.Begin &&
                  !Variable->isWrittenIn(During) &&
                  isAssignedBefore(*Variable, In, First, Function);
         });
}

bool isAlwaysEvaluated(const Expr &Node, const Block &In, size_t First,
                       const FunctionView &Function) {
  const Stmt *Child = &Node;
  for (const Stmt *Parent = nullptr; Child != In.Braces; Child = Parent) {
    Parent = Function.Parents.getParent(Child);
    if (!Parent || !alwaysRunsChild(*Parent, *Child))
      return false;
  }
  const size_t Index = In.indexAt(Function.Text.offsetOf(Node.getBeginLoc()));
  return none_of(ArrayRef(In.Items).slice(First, Index - First + 1),
                 [&](const Item &Each) { return Function.mayLeave(Each); });
}

void forEachExpression(const FunctionView &Function,
                       function_ref<bool(const Expr &)> Visit) {
  visitEvaluated(*Function.Decl.getBody(), Function, Visit);
}

} // namespace regtrim
