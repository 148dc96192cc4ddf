#include "regtrim/Frontend/Functions.h"
#include "regtrim/Frontend/Reading.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct CallableFinder : ConstDynamicRecursiveASTVisitor {
  ASTContext &Context;
  const std::unique_ptr<MangleContext> Mangler;
  std::vector<Callable> Found;

  explicit CallableFinder(ASTContext &Context)
      : Context(Context), Mangler(Context.createMangleContext()) {
    ShouldVisitTemplateInstantiations = true;
  }

  void add(const CXXRecordDecl &Class, const FunctionDecl *Call) {
    if (!Call || !Call->hasAttr<CUDADeviceAttr>() || Class.isInvalidDecl() ||
        Class.isDependentContext())
      return;
    std::string Symbol;
    raw_string_ostream Out(Symbol);
    Mangler->mangleCXXRTTIName(Context.getCanonicalTagType(&Class), Out);
    const std::string Name = stableName(Symbol);
    const FunctionDecl *Body = Call->getDefinition();
    Found.push_back({StringRef(Name).split(" name for ").second.str(),
                     Class.isLambda() ? locate(Class.getLocation(), Context)
                                      : locate(Body ? *Body : *Call),
                     Class.isLambda()});
  }

  bool TraverseDecl(const Decl *Node) override {
    return !Node ||
           Context.getSourceManager().isInSystemHeader(Node->getLocation()) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
  }

  bool VisitLambdaExpr(const LambdaExpr *Lambda) override {
    add(*Lambda->getLambdaClass(), Lambda->getCallOperator());
    return true;
  }

  bool VisitCXXRecordDecl(const CXXRecordDecl *Class) override {
    if (!Class->isThisDeclarationADefinition() || Class->isLambda())
      return true;
    for (const NamedDecl *Each :
         Class->lookup(Context.DeclarationNames.getCXXOperatorName(OO_Call)))
      add(*Class, Each->getAsFunction());
    return true;
  }
};

} // namespace

std::vector<Callable> findCallables(const ParsedUnit &Parsed) {
  CallableFinder Finder(Parsed.Context);
  for (const Decl *Each : Parsed.declarations())
    Finder.TraverseDecl(Each);
  // The name of one that wraps another holds the other's.
  auto Rank = [](const Callable &Each) {
    return std::tuple(!Each.IsLambda, Each.Type.size(), Each.Where);
  };
  stable_sort(Finder.Found, [&](const Callable &One, const Callable &Other) {
    return Rank(One) < Rank(Other);
  });
  return std::move(Finder.Found);
}

bool Callable::isArgumentOf(StringRef Instance) const {
  for (size_t At = Instance.find(Type); !Type.empty() && At != StringRef::npos;
       At = Instance.find(Type, At + 1)) {
    const StringRef After = Instance.drop_front(At + Type.size());
    if (At && StringRef("< ").contains(Instance[At - 1]) && !After.empty() &&
        StringRef(">, &*").contains(After.front()))
      return true;
  }
  return false;
}

} // namespace regtrim
