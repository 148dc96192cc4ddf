// Looks through all of a unit for functions that are not only called by name.
#include "IndirectCallees.h"

#include "regtrim/Source/Lambdas.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct CalleeFinder : ConstDynamicRecursiveASTVisitor {
  SetVector<const FunctionDecl *> Found;
  DenseSet<const Expr *> Called;

  CalleeFinder() {
    ShouldVisitTemplateInstantiations = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  void add(const FunctionDecl &Function) {
    const FunctionDecl *Definition = nullptr;
    if (Function.hasAttr<CUDADeviceAttr>() && Function.hasBody(Definition))
      Found.insert(Definition);
  }

  bool TraverseDecl(const Decl *Node) override {
    const auto *Function = dyn_cast_or_null<FunctionDecl>(Node);
    return (Function && Function->isDependentContext()) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
  }
  bool VisitCXXMethodDecl(const CXXMethodDecl *Method) override {
    if (Method->isVirtual())
      add(*Method);
    return true;
  }
  bool VisitLambdaExpr(const LambdaExpr *Lambda) override {
    if (becomesPointer(*Lambda->getLambdaClass()))
      for (const FunctionDecl *Each : definitionsOf(*Lambda))
        add(*Each);
    return true;
  }
  bool VisitCallExpr(const CallExpr *Call) override {
    Called.insert(Call->getCallee()->IgnoreParenImpCasts());
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    if (const auto *Named = dyn_cast<FunctionDecl>(Ref->getDecl());
        Named && !Called.contains(Ref))
      add(*Named);
    return true;
  }
};

} // namespace

std::vector<const FunctionDecl *> indirectCallees(const ASTContext &Context) {
  CalleeFinder Finder;
  // What is precompiled is not instantiated for the user's types.
  for (const Decl *Each :
       to_vector(Context.getTranslationUnitDecl()->noload_decls()))
    Finder.TraverseDecl(Each);
  return {Finder.Found.begin(), Finder.Found.end()};
}

} // namespace regtrim
