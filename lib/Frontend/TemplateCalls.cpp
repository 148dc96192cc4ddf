// Sets the names in templates against those in their instantiations.
#include "TemplateCalls.h"

#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/FunctionText.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

struct TemplateCalls::Finder : ConstDynamicRecursiveASTVisitor {
  TemplateCalls &Into;
  bool InTemplate = false;

  explicit Finder(TemplateCalls &Into) : Into(Into) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(const Decl *Node) override {
    if (!Node || Node->getASTContext().getSourceManager().isInSystemHeader(
                     Node->getLocation()))
      return true;
    const SaveAndRestore Inside(InTemplate, Node->isTemplated());
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
  }

  void addWritten(const DeclarationNameInfo &Name) {
    if (const IdentifierInfo *Word = Name.getName().getAsIdentifierInfo())
      Into.Written[Word->getName()].insert(Name.getLoc());
  }

  void addResolved(const ValueDecl *Named, const DeclarationNameInfo &Name) {
    const auto *Function = dyn_cast<FunctionDecl>(Named);
    if (Function && InTemplate)
      addWritten(Name);
    else if (Function)
      Into.Compiled.emplace(writtenAs(*Function).getCanonicalDecl(),
                            Name.getLoc());
  }

  bool VisitExpr(const Expr *Node) override {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(Node))
      addResolved(Ref->getDecl(), Ref->getNameInfo());
    else if (const auto *Member = dyn_cast<MemberExpr>(Node))
      addResolved(Member->getMemberDecl(), Member->getMemberNameInfo());
    else if (const auto *Overloads = dyn_cast<OverloadExpr>(Node))
      addWritten(Overloads->getNameInfo());
    else if (const auto *InScope = dyn_cast<DependentScopeDeclRefExpr>(Node))
      addWritten(InScope->getNameInfo());
    else if (const auto *InObject = dyn_cast<CXXDependentScopeMemberExpr>(Node))
      addWritten(InObject->getMemberNameInfo());
    return true;
  }
};

TemplateCalls::TemplateCalls(const ASTContext &Context) {
  Finder Visitor(*this);
  traverseUserCode(Visitor, Context);
}

bool TemplateCalls::mayHaveUnseenCall(const FunctionDecl &Function) const {
  // An operator or a constructor is called without its name.
  if (!Function.getIdentifier())
    return true;
  const auto Places = Written.find(Function.getName());
  return Places != Written.end() &&
         any_of(Places->second, [&](SourceLocation Place) {
           return !Compiled.contains(
               {writtenAs(Function).getCanonicalDecl(), Place});
         });
}

} // namespace regtrim
