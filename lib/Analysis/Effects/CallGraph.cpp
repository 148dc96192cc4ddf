// Finds the calls of a unit, and sums effects along them.
#include "regtrim/Analysis/CallGraph.h"

#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/FunctionText.h"
#include "regtrim/Source/Lambdas.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

const Decl *textOf(const FunctionDecl &Function) {
  return writtenAs(Function).getCanonicalDecl();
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
    if (becomesPointer(*Lambda->getLambdaClass())) {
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

void CallGraph::findCalls(const ASTContext &Context) {
  if (Callers)
    return;
  CallFinder Finder;
  traverseUserCode(Finder, Context);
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
  findCalls(InUnit.getASTContext());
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
  findCalls(Callee.getASTContext());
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
  findCalls(Callee.getASTContext());
  return AddressTaken.contains(textOf(Callee));
}

bool CallGraph::hasUnlistedCalls(const FunctionDecl &Callee) {
  followDeviceCode(Callee);
  return isAddressTaken(Callee) || isVirtual(Callee) ||
         CalledUnlisted.contains(textOf(Callee));
}

CallGraph::Summary CallGraph::withOtherBuilds(OwnEffects Own, SourceRange Text,
                                              const ASTContext &Context) {
  if (!OtherBuilds) {
    findCalls(Context);
    OtherBuilds.emplace(Unit, Context, DeviceCode.getArrayRef());
  }
  OwnEffects Other = OtherBuilds->of(Text);
  Own.Does |= Other.Does;
  return {std::move(Own), std::move(Other.Callees)};
}

/// Empty for the headers that every CUDA file gets, which are precompiled. They
/// do the same in every build.
static StringRef bodyTextOf(const FunctionDecl &Definition) {
  const ASTContext &Context = Definition.getASTContext();
  const SourceManager &SM = Context.getSourceManager();
  return writtenAs(Definition).isFromASTFile()
             ? ""
             : Lexer::getSourceText(
                   SM.getExpansionRange(Definition.getBody()->getSourceRange()),
                   SM, Context.getLangOpts());
}

static bool takesOnlyNumbers(const FunctionDecl &Function) {
  return !isa<CXXMethodDecl>(Function) &&
         all_of(Function.parameters(), [](const ParmVarDecl *Parameter) {
           return Parameter->getType()->isArithmeticType();
         });
}

const CallGraph::Summary &CallGraph::summaryOf(const FunctionDecl &Definition) {
  const auto [Entry, IsNew] = Summaries.try_emplace(&Definition);
  if (IsNew) {
    Entry->second = withOtherBuilds(ownEffectsOf(Definition),
                                    writtenAs(Definition).getSourceRange(),
                                    Definition.getASTContext());
    // Missing it could hang the GPU, so any mention counts: in a system header,
    // an inactive branch, or one that this instantiation discards.
    Entry->second.Does.SetsRegisterCount |=
        bodyTextOf(Definition).contains("setmaxnreg.");
  }
  return Entry->second;
}

const CallGraph::Summary &CallGraph::summaryOf(const Stmt &Node,
                                               const ASTContext &Context) {
  const auto [Entry, IsNew] = StatementSummaries.try_emplace(&Node);
  if (IsNew) {
    Summary &Own = Entry->second =
        withOtherBuilds(ownEffectsOf(Node), Node.getSourceRange(), Context);
    for (const FunctionDecl *Callee : concat<const FunctionDecl *const>(
             Own.Callees, Own.CalleesInOtherBuilds))
      Own.Does |= effectsOf(*Callee);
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
  const Summary &Own = summaryOf(Node);
  for (const FunctionDecl *Callee :
       concat<const FunctionDecl *const>(Own.Callees, Own.CalleesInOtherBuilds))
    // In other builds' text, every `[` or `+` counts as a call of an operator.
    if ((Callee->getIdentifier() || Own.Callees.contains(Callee)) &&
        closesCycle(*Callee, Finished))
      return true;
  Entry->second = true;
  return false;
}

Effects CallGraph::effectsOf(const FunctionDecl &Root) {
  const auto [Entry, IsNew] = Totals.try_emplace(&Root);
  Effects &Total = Entry->second;
  if (!IsNew)
    return Total;
  Functions Reached;
  Reached.insert(&Root);
  for (size_t Index = 0; Index < Reached.size(); ++Index) {
    const Summary &Own = summaryOf(*Reached[Index]);
    Total |= Own.Does;
    Reached.insert_range(Own.Callees);
    Reached.insert_range(Own.CalleesInOtherBuilds);
  }
  std::map<const FunctionDecl *, bool> Finished;
  Total.Recurses = closesCycle(Root, Finished);
  // Given no address and taking none, it reaches only its own variables.
  if (isFromToolkit(Root) && takesOnlyNumbers(Root) && !Total.UsesGlobals)
    Total.WritesMemory = Total.DefeatsConst = false;
  return Total;
}

Effects CallGraph::effectsOf(const Stmt &Node, const ASTContext &Context) {
  return summaryOf(Node, Context).Does;
}

ArrayRef<const VarDecl *>
CallGraph::localsWrittenBy(const Stmt &Node, const ASTContext &Context) {
  return summaryOf(Node, Context).WrittenLocals.getArrayRef();
}

bool CallGraph::callsOnlyToolkit(const Stmt &Node, const ASTContext &Context) {
  const Summary &Own = summaryOf(Node, Context);
  return Own.CalleesInOtherBuilds.empty() &&
         all_of(Own.Callees, [&](const FunctionDecl *Each) {
           return writtenAs(*Each).isFromASTFile() || isPureMath(*Each);
         });
}

/// The text of a system header is not read for other builds' branches.
static bool mayHaveOtherBody(const FunctionDecl *Definition) {
  return bodyTextOf(*Definition).contains('#');
}

bool CallGraph::isPureMath(const FunctionDecl &Callee) {
  if (!isFromToolkit(Callee) || !Callee.getIdentifier() ||
      Callee.param_empty() || !takesOnlyNumbers(Callee) ||
      !Callee.getReturnType()->isArithmeticType())
    return false;
  const Effects Does = effectsOfCalling(Callee);
  const FunctionDecl *Definition = nullptr;
  return !Does.ordersMemory() && !Does.Exits && !Does.UsesGlobals &&
         !Does.UsesTextures && !Does.WritesMemory &&
         !(Callee.hasBody(Definition) &&
           any_of(reachableFrom(*Definition), mayHaveOtherBody));
}

Effects CallGraph::effectsOfCalling(const FunctionDecl &Callee) {
  OwnEffects Call;
  Call.addCallee(&Callee);
  for (const FunctionDecl *Definition : Call.Callees)
    Call.Does |= effectsOf(*Definition);
  return Call.Does;
}

} // namespace regtrim
