#include "regtrim/Analysis/CallGraph.h"

#include "regtrim/Analysis/FunctionText.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

bool containsAny(StringRef Text, std::initializer_list<StringRef> Words) {
  return any_of(Words, [&](StringRef Word) { return Text.contains(Word); });
}

/// The toolkit's intrinsics and the PTX instructions are named alike.
Effects effectsByName(StringRef Name) {
  Effects Does;
  Does.Synchronises =
      containsAny(Name, {"sync", "bar_", "bar.", "bar0", "barrier", "shfl",
                         "vote", "match", "redux", "activemask", "ballot",
                         "elect.", "ldmatrix"}) ||
      Name.count("mma") > Name.count("gamma");
  Does.Exits = containsAny(Name, {"trap", "exit", "abort", "assert", "bra "});
  Does.Communicates = containsAny(Name, {"tom", "red.", "fence", "membar",
                                         "volatile", "acquire", "release",
                                         "relaxed", "ldcv", "ldcg", "sleep"});
  Does.Prints =
      containsAny(Name, {"printf", "assert", "malloc"}) || Name == "free";
  Does.SetsRegisterCount = Name.contains("setmaxnreg");
  Does.UsesTextures = containsAny(
      Name, {"tex1D", "tex2D", "tex3D", "texCube", "surf1D", "surf2D", "surf3D",
             "surfCube", "tex.", "tld4.", "suld.", "sust.", "sured."});
  return Does;
}

bool isVirtual(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  return Method && Method->isVirtual();
}

struct Summariser : ConstDynamicRecursiveASTVisitor {
  CallGraph::Summary Result;
  Summariser() { ShouldVisitImplicitCode = true; }

  void addCallee(const FunctionDecl *Callee) {
    if (!Callee || Callee->isTrivial())
      return;
    if (isToolkits(*Callee) && Callee->getIdentifier())
      Result.Does.UsesTextures |= effectsByName(Callee->getName()).UsesTextures;
    const FunctionDecl *Definition = nullptr;
    if (Callee->hasBody(Definition))
      Result.Callees.insert(Definition);
    else if (!isToolkits(*Callee))
      Result.Does.CallsUnknown = true;
    else if (Callee->getIdentifier())
      Result.Does |= effectsByName(Callee->getName());
  }
  void addDestructor(QualType Type) {
    const auto *Class = Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (Class && Class->hasDefinition())
      addCallee(Class->getDestructor());
  }

  bool VisitCallExpr(const CallExpr *Call) override {
    const FunctionDecl *Callee = Call->getDirectCallee();
    const bool IsIndirect = isIndirect(*Call);
    if (Callee && !isToolkits(*Callee))
      Result.DirectCalls.push_back(Call);
    Result.Does.CallsUnknown |= IsIndirect || isa<CUDAKernelCallExpr>(Call);
    // A generic lambda's call has no callee until it is instantiated.
    Result.CallsIndirectly |= IsIndirect && !Call->isTypeDependent();
    if (!isa<CUDAKernelCallExpr>(Call))
      addCallee(Callee);
    return true;
  }
  bool VisitCXXConstructExpr(const CXXConstructExpr *Construct) override {
    addCallee(Construct->getConstructor());
    addDestructor(Construct->getType());
    return true;
  }
  bool VisitVarDecl(const VarDecl *Variable) override {
    addDestructor(Variable->getType());
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    const auto *Variable = dyn_cast<VarDecl>(Ref->getDecl());
    Result.Does.UsesDynamicShared |= Variable &&
                                     Variable->hasAttr<CUDASharedAttr>() &&
                                     Variable->hasExternalStorage();
    Result.UsesGlobals |=
        Variable && !Variable->hasLocalStorage() &&
        !Variable->getType().isConstant(Variable->getASTContext());
    return true;
  }
  bool VisitCastExpr(const CastExpr *Cast) override {
    Result.UsesGlobals |= Cast->getCastKind() == CK_IntegralToPointer;
    return true;
  }
  bool VisitExpr(const Expr *Node) override {
    Result.Does.Prints |= isa<CXXNewExpr, CXXDeleteExpr>(Node);
    Result.Does.Communicates |=
        isa<AtomicExpr>(Node) ||
        (!Node->getType().isNull() && Node->getType().isVolatileQualified());
    // Clang could not make out what the user calls here.
    Result.Does.CallsUnknown |= isa<RecoveryExpr>(Node);
    return true;
  }
  bool VisitGCCAsmStmt(const GCCAsmStmt *Asm) override {
    const std::string Code = Asm->getAsmString();
    Result.Does |= effectsByName(Code);
    Result.Does.Communicates |= Asm->getNumClobbers() > 0;
    Result.UsesGlobals |= StringRef(Code).contains('[');
    return true;
  }
};

const Decl *textOf(const FunctionDecl &Function) {
  return writtenAs(Function).getCanonicalDecl();
}

bool becomesPointer(const LambdaExpr &Lambda) {
  const CXXMethodDecl *Invoker =
      Lambda.getLambdaClass()->getLambdaStaticInvoker();
  if (!Invoker)
    return false;
  const FunctionTemplateDecl *Generic = Invoker->getDescribedFunctionTemplate();
  return Generic ? !Generic->specializations().empty()
                 : Invoker->isReferenced();
}

struct CallFinder : ConstDynamicRecursiveASTVisitor {
  std::map<const Decl *, std::vector<CallGraph::CallSite>> Found;
  std::set<const Decl *> AddressTaken;
  CallGraph::Functions DeviceCode;
  DenseSet<const Expr *> Called;
  const FunctionDecl *Caller = nullptr;
  CallFinder() { ShouldVisitTemplateInstantiations = true; }

  bool TraverseDecl(const Decl *Node) override {
    const auto *Function = dyn_cast_or_null<FunctionDecl>(Node);
    if (!Node || (Function && Function->isDependentContext()) ||
        Node->getASTContext().getSourceManager().isInSystemHeader(
            Node->getLocation()))
      return true;
    if (Function && Function->doesThisDeclarationHaveABody() &&
        (Function->hasAttr<CUDAGlobalAttr>() ||
         Function->hasAttr<CUDADeviceAttr>()))
      DeviceCode.insert(Function);
    const SaveAndRestore Inside(Caller, Function ? Function : Caller);
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
  }
  bool VisitLambdaExpr(const LambdaExpr *Lambda) override {
    if (becomesPointer(*Lambda)) {
      DeviceCode.insert(Lambda->getCallOperator());
      AddressTaken.insert(textOf(*Lambda->getCallOperator()));
    }
    // Clang's visitor reads a generic lambda only as written, where a call that
    // depends on a parameter has no callee yet.
    if (const auto *Generic = Lambda->getDependentCallOperator())
      for (const FunctionDecl *Each : Generic->specializations())
        if (Each->getBody() && DeviceCode.insert(Each))
          TraverseStmt(Each->getBody());
    return true;
  }
  bool VisitCallExpr(const CallExpr *Call) override {
    if (const FunctionDecl *Callee = Call->getDirectCallee(); Callee && Caller)
      Found[textOf(*Callee)].push_back({Call, Caller});
    Called.insert(Call->getCallee()->IgnoreParenImpCasts());
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    if (const auto *Named = dyn_cast<FunctionDecl>(Ref->getDecl());
        Named && !Called.contains(Ref))
      AddressTaken.insert(textOf(*Named));
    return true;
  }
};

} // namespace

bool isToolkits(const FunctionDecl &Function) {
  return Function.getBuiltinID() || Function.isImplicit() ||
         Function.getASTContext().getSourceManager().isInSystemHeader(
             Function.getLocation());
}

bool isIndirect(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  return Callee
             ? isVirtual(*Callee)
             : !isa<CXXPseudoDestructorExpr>(Call.getCallee()->IgnoreParens());
}

void CallGraph::findCalls(const FunctionDecl &InUnit) {
  if (Callers)
    return;
  CallFinder Finder;
  // What is precompiled is the toolkit's.
  for (const Decl *Each : InUnit.getTranslationUnitDecl()->noload_decls())
    Finder.TraverseDecl(Each);
  Callers = std::move(Finder.Found);
  AddressTaken = std::move(Finder.AddressTaken);
  DeviceCode = std::move(Finder.DeviceCode);
  for (const std::vector<CallSite> &Sites : make_second_range(*Callers))
    for (const CallSite &Each : Sites) {
      InstanceCallers[Each.Call->getDirectCallee()->getCanonicalDecl()]
          .push_back(Each);
      Listed.insert(Each.Call);
    }
}

void CallGraph::followDeviceCode(const FunctionDecl &InUnit) {
  if (RunBy)
    return;
  findCalls(InUnit);
  RunBy.emplace();
  for (size_t Index = 0; Index < DeviceCode.size(); ++Index) {
    const FunctionDecl *Caller = DeviceCode[Index];
    const Summary &Own = summaryOf(*Caller);
    if (Own.CallsIndirectly)
      IndirectCallers.insert(Caller);
    for (const CallExpr *Call : Own.DirectCalls)
      if (!Listed.contains(Call))
        CalledUnlisted.insert(textOf(*Call->getDirectCallee()));
    for (const FunctionDecl *Callee : Own.Callees) {
      (*RunBy)[Callee].insert(Caller);
      DeviceCode.insert(Callee);
    }
  }
}

ArrayRef<CallGraph::CallSite> CallGraph::callsOf(const FunctionDecl &Callee) {
  findCalls(Callee);
  return (*Callers)[textOf(Callee)];
}

ArrayRef<CallGraph::CallSite>
CallGraph::callsOfInstance(const FunctionDecl &Callee) {
  const ArrayRef<CallSite> All = callsOf(Callee);
  return Callee.isDependentContext()
             ? All
             : ArrayRef(InstanceCallers[Callee.getCanonicalDecl()]);
}

CallGraph::Functions CallGraph::callersOf(const FunctionDecl &Definition) {
  followDeviceCode(Definition);
  Functions Found = (*RunBy)[&Definition];
  if (isAddressTaken(Definition) || isVirtual(Definition))
    Found.insert_range(IndirectCallers);
  return Found;
}

bool CallGraph::isAddressTaken(const FunctionDecl &Callee) {
  findCalls(Callee);
  return AddressTaken.contains(textOf(Callee));
}

bool CallGraph::hasUnlistedCalls(const FunctionDecl &Callee) {
  followDeviceCode(Callee);
  return isAddressTaken(Callee) || isVirtual(Callee) ||
         CalledUnlisted.contains(textOf(Callee));
}

const CallGraph::Summary &CallGraph::summaryOf(const FunctionDecl &Definition) {
  const auto [Entry, IsNew] = Summaries.try_emplace(&Definition);
  if (IsNew) {
    Summariser Visitor;
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
      for (const CXXCtorInitializer *Member : Constructor->inits())
        Visitor.TraverseStmt(Member->getInit());
    if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(&Definition)) {
      for (const FieldDecl *Field : Destructor->getParent()->fields())
        Visitor.addDestructor(Field->getType());
      for (const CXXBaseSpecifier &Base : Destructor->getParent()->bases())
        Visitor.addDestructor(Base.getType());
    }
    Visitor.TraverseStmt(Definition.getBody());
    Entry->second = std::move(Visitor.Result);
  }
  return Entry->second;
}

CallGraph::Functions CallGraph::reachableFrom(const FunctionDecl &Root) {
  Functions Reached;
  Reached.insert(&Root);
  for (size_t Index = 0; Index < Reached.size(); ++Index)
    Reached.insert_range(summaryOf(*Reached[Index]).Callees);
  return Reached;
}

bool CallGraph::closesCycle(const FunctionDecl &Node,
                            std::map<const FunctionDecl *, bool> &Finished) {
  const auto [Entry, IsNew] = Finished.try_emplace(&Node, false);
  if (!IsNew)
    return !Entry->second;
  for (const FunctionDecl *Callee : summaryOf(Node).Callees)
    if (closesCycle(*Callee, Finished))
      return true;
  Entry->second = true;
  return false;
}

Effects CallGraph::effectsOf(const FunctionDecl &Root) {
  const auto [Entry, IsNew] = Totals.try_emplace(&Root);
  if (IsNew) {
    for (const FunctionDecl *Each : reachableFrom(Root))
      Entry->second |= summaryOf(*Each).Does;
    std::map<const FunctionDecl *, bool> Finished;
    Entry->second.Recurses = closesCycle(Root, Finished);
  }
  return Entry->second;
}

Effects CallGraph::effectsOf(const Stmt &Node) {
  Summariser Visitor;
  Visitor.TraverseStmt(&Node);
  for (const FunctionDecl *Callee : Visitor.Result.Callees)
    Visitor.Result.Does |= effectsOf(*Callee);
  return Visitor.Result.Does;
}

bool CallGraph::isPureMath(const FunctionDecl &Callee) {
  const auto IsNumber = [](QualType Type) { return Type->isArithmeticType(); };
  if (!isToolkits(Callee) || !Callee.getIdentifier() || Callee.param_empty() ||
      isa<CXXMethodDecl>(Callee) || !IsNumber(Callee.getReturnType()) ||
      !all_of(Callee.parameters(), [&](const ParmVarDecl *Parameter) {
        return IsNumber(Parameter->getType());
      }))
    return false;
  // A texture or a surface is passed as a number.
  if (containsAny(Callee.getName(), {"tex", "surf"}))
    return false;
  Effects Does = effectsByName(Callee.getName());
  if (const FunctionDecl *Definition = nullptr; Callee.hasBody(Definition)) {
    // A library that comes in through -isystem may keep state.
    if (any_of(reachableFrom(*Definition), [&](const FunctionDecl *Each) {
          return summaryOf(*Each).UsesGlobals;
        }))
      return false;
    Does |= effectsOf(*Definition);
  }
  return !Does.Synchronises && !Does.Communicates && !Does.Exits &&
         !Does.CallsUnknown;
}

} // namespace regtrim
