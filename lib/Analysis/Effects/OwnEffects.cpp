// Walks a statement for its effects and its callees.
#include "regtrim/Analysis/OwnEffects.h"

#include "ReviewedEffects.h"
#include "regtrim/Analysis/ElementAccess.h"
#include "regtrim/Analysis/Origins.h"
#include "regtrim/Source/AstQueries.h"
#include "clang/Basic/Builtins.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// The kinds of node that do nothing beyond what the visitor below notes.
bool isUnderstood(const Stmt &Node) {
  return isa<CompoundStmt, DeclStmt, NullStmt, IfStmt, SwitchStmt, SwitchCase,
             ForStmt, CXXForRangeStmt, WhileStmt, DoStmt, BreakStmt,
             ContinueStmt, ReturnStmt, GotoStmt, LabelStmt, AttributedStmt,
             GCCAsmStmt>(Node) ||
         isa<IntegerLiteral, FloatingLiteral, CharacterLiteral,
             clang::StringLiteral, CXXBoolLiteralExpr, CXXNullPtrLiteralExpr,
             GNUNullExpr, PredefinedExpr, SourceLocExpr, TypeTraitExpr,
             UnaryExprOrTypeTraitExpr, OffsetOfExpr, SizeOfPackExpr,
             CXXNoexceptExpr, SubstNonTypeTemplateParmExpr, CXXThisExpr,
             CXXScalarValueInitExpr, ImplicitValueInitExpr>(Node) ||
         isa<DeclRefExpr, MemberExpr, MSPropertyRefExpr, PseudoObjectExpr,
             OpaqueValueExpr, ArraySubscriptExpr, ExtVectorElementExpr,
             ParenExpr, UnaryOperator, BinaryOperator,
             CXXRewrittenBinaryOperator, AbstractConditionalOperator, CastExpr,
             StmtExpr, FullExpr, AtomicExpr>(Node) ||
         isa<CallExpr, CXXConstructExpr, CXXInheritedCtorInitExpr, CXXNewExpr,
             CXXDeleteExpr, CXXPseudoDestructorExpr, CXXDefaultArgExpr,
             CXXDefaultInitExpr, CXXBindTemporaryExpr, MaterializeTemporaryExpr,
             InitListExpr, DesignatedInitExpr, CXXParenListInitExpr,
             CXXStdInitializerListExpr, CompoundLiteralExpr, ArrayInitLoopExpr,
             ArrayInitIndexExpr, LambdaExpr>(Node) ||
         Node.getStmtClass() == Stmt::ConceptSpecializationExprClass ||
         Node.getStmtClass() == Stmt::RequiresExprClass;
}

/// Whether Clang could not make out what \p Node calls. A lone name that it
/// rejects is no call, and a function's name is followed in the tokens.
bool mayHideCall(const Stmt &Node) {
  if (const auto *Call = dyn_cast<CallExpr>(&Node))
    return Call->containsErrors() &&
           !isa<UnresolvedLookupExpr>(Call->getCallee()->IgnoreParens());
  return isa<RecoveryExpr>(Node) && Node.getBeginLoc() != Node.getEndLoc();
}

/// The local variable that \p Place is, or is a part of; or null.
const VarDecl *localHolding(const Expr &Place) {
  const Expr *Node = Place.IgnoreParens();
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node)) {
    const auto *Decay = dyn_cast<ImplicitCastExpr>(Element->getBase());
    return Decay && Decay->getCastKind() == CK_ArrayToPointerDecay
               ? localHolding(*Decay->getSubExpr())
               : nullptr;
  }
  if (const auto *Member = dyn_cast<MemberExpr>(Node)) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    return Field && !Member->isArrow() && !Field->getType()->isReferenceType()
               ? localHolding(*Member->getBase())
               : nullptr;
  }
  const auto *Ref = dyn_cast<DeclRefExpr>(Node);
  const auto *Variable = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
  return Variable && Variable->hasLocalStorage() &&
                 !Variable->getType()->isReferenceType() &&
                 !Ref->refersToEnclosingVariableOrCapture()
             ? Variable
             : nullptr;
}

/// What an lvalue is, or what a pointer points to; null for anything else.
QualType objectTypeOf(const Expr &Node) {
  // The hint returns a plain `void *`, whatever it is given.
  if (const auto *Call = dyn_cast<CallExpr>(Node.IgnoreParenImpCasts());
      Call && Call->getBuiltinCallee() == Builtin::BI__builtin_assume_aligned)
    return Call->getArg(0)->IgnoreImpCasts()->getType()->getPointeeType();
  return Node.isGLValue() ? Node.getType() : Node.getType()->getPointeeType();
}

bool isConstObject(QualType Type) {
  while (!Type.isNull() && !Type.isConstQualified() && Type->isArrayType())
    Type = Type->getAsArrayTypeUnsafe()->getElementType();
  return !Type.isNull() && Type.isConstQualified();
}

bool defeatsConst(const CastExpr &Cast) {
  const Expr &From = *Cast.getSubExpr();
  const CastKind Kind = Cast.getCastKind();
  if (Kind == CK_IntegralToPointer)
    return true;
  if (isa<BuiltinBitCastExpr>(Cast))
    return holdsPointer(Cast.getType());
  const bool TakesAddress =
      Cast.isGLValue() || (From.isPRValue() && From.getType()->isPointerType());
  const QualType Object = TakesAddress ? objectTypeOf(From) : QualType();
  if (Object.isNull())
    return false;
  if (!Cast.isGLValue() && !Cast.getType()->isPointerType())
    return Kind == CK_PointerToIntegral && isConstObject(Object);
  const QualType Result =
      Cast.isGLValue() ? Cast.getType() : Cast.getType()->getPointeeType();
  // The bytes of a pointer to const can be copied into one that is not.
  const bool Reinterprets =
      Kind == CK_BitCast || Kind == CK_LValueBitCast ||
      (isa<ExplicitCastExpr>(Cast) &&
       !ASTContext::hasSameUnqualifiedType(Object, Result));
  return (Reinterprets && (holdsPointer(Object) || holdsPointer(Result))) ||
         (isConstObject(Object) && !isConstObject(Result));
}

/// Only the replay asks, as it does not record textures.
bool isNamedLikeTextureAccess(StringRef Name) {
  return any_of(ArrayRef<StringRef>{"tex1D", "tex2D", "tex3D", "texCube",
                                    "surf1D", "surf2D", "surf3D", "surfCube"},
                [&](StringRef Start) { return Name.starts_with(Start); });
}

struct EffectFinder : ConstDynamicRecursiveASTVisitor {
  OwnEffects Result;
  Effects &Does = Result.Does;
  EffectFinder() { ShouldVisitImplicitCode = true; }

  void addDestructor(QualType Type) {
    const auto *Class = Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (Class && Class->hasDefinition())
      Result.addCallee(Class->getDestructor());
  }
  void addWrite(const Expr &Place) {
    if (const VarDecl *Variable = localHolding(Place))
      Result.WrittenLocals.insert(Variable);
    else
      Does.WritesMemory = true;
  }

  bool VisitStmt(const Stmt *Node) override {
    if (mayHideCall(*Node))
      Does |= Effects::unknownCall();
    if (isa<RecoveryExpr>(Node))
      Does |= Effects::unlisted();
    // What a generic lambda leaves open is read in its instantiations.
    const auto *Value = dyn_cast<Expr>(Node);
    if (!isUnderstood(*Node) && !(Value && (Value->getType().isNull() ||
                                            Value->isInstantiationDependent() ||
                                            isa<OverloadExpr>(Value))))
      Does |= Effects::unlisted();
    Does.Communicates |=
        isa<AtomicExpr>(Node) || (Value && !Value->getType().isNull() &&
                                  Value->getType().isVolatileQualified());
    Does.WritesMemory |= isa<AtomicExpr, CXXNewExpr>(Node);
    return true;
  }
  bool VisitIfStmt(const IfStmt *If) override {
    Does.TestsConstness |= If->isConsteval();
    return true;
  }
  bool VisitBinaryOperator(const BinaryOperator *Binary) override {
    if (Binary->isAssignmentOp())
      addWrite(*Binary->getLHS());
    return true;
  }
  bool VisitUnaryOperator(const UnaryOperator *Unary) override {
    if (Unary->isIncrementDecrementOp())
      addWrite(*Unary->getSubExpr());
    return true;
  }
  bool VisitCallExpr(const CallExpr *Call) override {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Callee && !isFromToolkit(*Callee))
      Result.DirectCalls.push_back(Call);
    if (isIndirect(*Call) && !Call->isTypeDependent()) {
      Does |= Effects::unknownCall();
      Result.CallsIndirectly = true;
    }
    if (isa<CUDAKernelCallExpr>(Call))
      Does |= Effects::unknownCall();
    else
      Result.addCallee(Callee);
    if (Callee && Callee->isTrivial() &&
        Callee->getOverloadedOperator() == OO_Equal) {
      if (isa<CXXOperatorCallExpr>(Call))
        addWrite(*Call->getArg(0));
      else
        Does.WritesMemory = true;
    }
    return true;
  }
  bool VisitCXXConstructExpr(const CXXConstructExpr *Construct) override {
    Result.addCallee(Construct->getConstructor());
    addDestructor(Construct->getType());
    return true;
  }
  bool
  VisitCXXInheritedCtorInitExpr(const CXXInheritedCtorInitExpr *Init) override {
    Result.addCallee(Init->getConstructor());
    return true;
  }
  bool VisitCXXBindTemporaryExpr(const CXXBindTemporaryExpr *Bound) override {
    addDestructor(Bound->getType());
    return true;
  }
  bool VisitMaterializeTemporaryExpr(
      const MaterializeTemporaryExpr *Temporary) override {
    addDestructor(Temporary->getType());
    return true;
  }
  bool VisitInitListExpr(const InitListExpr *List) override {
    return !List->hasArrayFiller() || TraverseStmt(List->getArrayFiller());
  }
  bool VisitCXXNewExpr(const CXXNewExpr *New) override {
    Result.addCallee(New->getOperatorNew());
    return true;
  }
  bool VisitCXXDeleteExpr(const CXXDeleteExpr *Delete) override {
    Result.addCallee(Delete->getOperatorDelete());
    const QualType Type = Delete->getDestroyedType();
    const auto *Class = Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
    if (Class && Class->hasDefinition() && Class->isPolymorphic())
      Does |= Effects::unknownCall();
    if (Class)
      addDestructor(Type);
    return true;
  }
  bool VisitVarDecl(const VarDecl *Variable) override {
    addDestructor(Variable->getType());
    if (const auto *Cleanup = Variable->getAttr<CleanupAttr>())
      Result.addCallee(Cleanup->getFunctionDecl());
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    const auto *Variable = dyn_cast<VarDecl>(Ref->getDecl());
    if (!Variable || Variable->hasLocalStorage() || isBuiltInIndex(*Ref))
      return true;
    Does.UsesDynamicShared |=
        Variable->hasAttr<CUDASharedAttr>() && Variable->hasExternalStorage();
    // A constant pointer leads on to memory that is not.
    Does.UsesGlobals |=
        !Variable->getType().isConstant(Variable->getASTContext()) ||
        holdsPointer(Variable->getType());
    // warpSize is a constant to Clang, but not to nvcc.
    Does.ReadsLaunch |=
        Variable->getIdentifier() && Variable->getName() == "warpSize";
    return true;
  }
  bool VisitMemberExpr(const MemberExpr *Member) override {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    Does.DefeatsConst |=
        Field && (Field->isMutable() || (Field->getParent()->isUnion() &&
                                         holdsPointer(Field->getType())));
    Does.UsesGlobals |= isa<VarDecl>(Member->getMemberDecl()) &&
                        !Member->getType().isConstQualified();
    return true;
  }
  bool VisitCastExpr(const CastExpr *Cast) override {
    Does.UsesGlobals |= Cast->getCastKind() == CK_IntegralToPointer;
    Does.DefeatsConst |=
        !Cast->isInstantiationDependent() && defeatsConst(*Cast);
    return true;
  }
  bool VisitGCCAsmStmt(const GCCAsmStmt *Asm) override {
    Does |= effectsOfPtx(Asm->getAsmString());
    Does.Communicates |= Asm->getNumClobbers() > 0;
    Does.DefeatsConst |= any_of(Asm->children(), [](const Stmt *Each) {
      return !cast<Expr>(Each)->getType()->isArithmeticType();
    });
    for (const Expr *Output : Asm->outputs())
      addWrite(*Output);
    return true;
  }
};

} // namespace

bool isFromToolkit(const FunctionDecl &Function) {
  return Function.getBuiltinID() || Function.isImplicit() ||
         Function.getASTContext().getSourceManager().isInSystemHeader(
             Function.getLocation());
}

bool isVirtual(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  return Method && Method->isVirtual();
}

bool isIndirect(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  return Callee
             ? isVirtual(*Callee)
             : !isa<CXXPseudoDestructorExpr>(Call.getCallee()->IgnoreParens());
}

bool isBuiltInIndex(const DeclRefExpr &Ref) {
  const CXXRecordDecl *Class = Ref.getType()->getAsCXXRecordDecl();
  return Class && Class->getIdentifier() &&
         Class->getName().starts_with("__cuda_builtin_");
}

void OwnEffects::addCallee(const FunctionDecl *Callee) {
  if (!Callee || Callee->isTrivial() || isElementAccessor(*Callee))
    return;
  if (isFromToolkit(*Callee) && Callee->getIdentifier())
    Does.UsesTextures |= isNamedLikeTextureAccess(Callee->getName());
  if (const FunctionDecl *Definition = nullptr; Callee->hasBody(Definition))
    Callees.insert(Definition);
  else
    Does |= isFromToolkit(*Callee) ? effectsOfLibraryFunction(*Callee)
                                   : Effects::unknownCall();
}

OwnEffects ownEffectsOf(const Stmt &Node) {
  EffectFinder Finder;
  Finder.TraverseStmt(&Node);
  return std::move(Finder.Result);
}

OwnEffects ownEffectsOf(const FunctionDecl &Definition) {
  EffectFinder Finder;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    for (const CXXCtorInitializer *Member : Constructor->inits())
      Finder.TraverseStmt(Member->getInit());
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(&Definition)) {
    for (const FieldDecl *Field : Destructor->getParent()->fields())
      Finder.addDestructor(Field->getType());
    for (const CXXBaseSpecifier &Base : Destructor->getParent()->bases())
      Finder.addDestructor(Base.getType());
  }
  Finder.TraverseStmt(Definition.getBody());
  return std::move(Finder.Result);
}

} // namespace regtrim
