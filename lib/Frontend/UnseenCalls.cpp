// Sets the names in templates against those in their instantiations, and lists
// the callees that other classes offer.
#include "UnseenCalls.h"

#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/FixedClasses.h"
#include "regtrim/Source/FunctionText.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

struct UnseenCalls::Finder : ConstDynamicRecursiveASTVisitor {
  UnseenCalls &Into;
  const UnitText &Unit;
  bool InTemplate = false;
  const FunctionDecl *Around = nullptr;

  Finder(UnseenCalls &Into, const UnitText &Unit) : Into(Into), Unit(Unit) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(const Decl *Node) override {
    if (!Node || Node->getASTContext().getSourceManager().isInSystemHeader(
                     Node->getLocation()))
      return true;
    const SaveAndRestore Inside(InTemplate, Node->isTemplated());
    const SaveAndRestore Caller(
        Around, isa<FunctionDecl>(Node) ? cast<FunctionDecl>(Node) : Around);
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

  bool VisitCallExpr(const CallExpr *Call) override {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (Around && !InTemplate && Callee && Callee->getIdentifier() &&
        Callee->hasAttr<CUDADeviceAttr>())
      for (const FunctionDecl *Each :
           FixedClasses(*Around, Unit).otherCalleesOf(*Call))
        Into.OtherCallees.insert(Each->getCanonicalDecl());
    return true;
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

UnseenCalls::UnseenCalls(const ASTContext &Context, const UnitText &Unit) {
  Finder Visitor(*this, Unit);
  traverseUserCode(Visitor, Context);
}

bool UnseenCalls::mayReach(const FunctionDecl &Function) const {
  // An operator or a constructor is called without its name.
  if (!Function.getIdentifier() ||
      OtherCallees.contains(writtenAs(Function).getCanonicalDecl()))
    return true;
  const auto Places = Written.find(Function.getName());
  return Places != Written.end() &&
         any_of(Places->second, [&](SourceLocation Place) {
           return !Compiled.contains(
               {writtenAs(Function).getCanonicalDecl(), Place});
         });
}

} // namespace regtrim
