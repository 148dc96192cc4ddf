#include "regtrim/Frontend/Functions.h"

#include "regtrim/Source/FunctionText.h"
#include "regtrim/Support/Files.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct DefinitionFinder : ConstDynamicRecursiveASTVisitor {
  Search Where;
  SetVector<const FunctionDecl *> Found;

  explicit DefinitionFinder(Search Where) : Where(Where) {
    ShouldVisitTemplateInstantiations = true;
  }
  bool TraverseStmt(const Stmt * /*Node*/) override { return true; }
  bool TraverseDecl(const Decl *Node) override {
    if (Node && Where == Search::UserFiles &&
        Node->getASTContext().getSourceManager().isInSystemHeader(
            Node->getLocation()))
      return true;
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
  }
  bool VisitFunctionDecl(const FunctionDecl *Function) override {
    if (Function->doesThisDeclarationHaveABody() && Function->getBody() &&
        !Function->isDependentContext() && !isLambdaCallOperator(Function))
      Found.insert(Function);
    return true;
  }
};

struct DamageFinder : ConstDynamicRecursiveASTVisitor {
  bool VisitExpr(const Expr *Node) override { return !Node->containsErrors(); }
  bool VisitDecl(const Decl *Node) override { return !Node->isInvalidDecl(); }
};

} // namespace

std::vector<const FunctionDecl *> definitionsIn(const ParsedUnit &Parsed,
                                                Search Where) {
  DefinitionFinder Finder(Where);
  for (const Decl *Each : Parsed.declarations())
    Finder.TraverseDecl(Each);
  return {Finder.Found.begin(), Finder.Found.end()};
}

Location locate(SourceLocation Loc, const ASTContext &Context) {
  const SourceManager &SM = Context.getSourceManager();
  const SourceLocation InFile = SM.getExpansionLoc(Loc);
  return {realPath(SM.getFilename(InFile)), SM.getSpellingLineNumber(InFile)};
}

Location locate(const FunctionDecl &Function) {
  return locate(writtenAs(Function).getLocation(), Function.getASTContext());
}

FunctionId idOf(const FunctionDecl &Definition) {
  const FunctionDecl &Written = writtenAs(Definition);
  PrintingPolicy Policy = Written.getASTContext().getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  FunctionId Id = locate(Written).File + ": ";
  raw_string_ostream Out(Id);
  Written.getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
  // The canonical type leaves out a const on a parameter.
  Written.getType().getCanonicalType().print(Out << ' ', Policy);
  return Id;
}

bool isKernel(const FunctionDecl &Function) {
  return Function.hasAttr<CUDAGlobalAttr>();
}

bool runsOnHost(const FunctionDecl &Function) {
  return !isKernel(Function) && (Function.hasAttr<CUDAHostAttr>() ||
                                 !Function.hasAttr<CUDADeviceAttr>());
}

std::string whyNotEditable(const FunctionDecl &Definition,
                           const ParsedUnit &Parsed) {
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(Definition) ||
      isLambdaCallOperator(&Definition) ||
      !Definition.getLocation().isValid() ||
      Definition.getParentFunctionOrMethod(/*LexicalParent=*/true) ||
      Definition.isDefaulted())
    return "constructors, destructors, lambdas and local classes are not "
           "edited";
  if (Definition.isConstexpr())
    return "it is constexpr";
  if (std::string Why = FunctionText::whyNotEditable(Definition, Parsed.Text);
      !Why.empty())
    return Why;

  const SourceManager &SM = Parsed.Context.getSourceManager();
  const SourceLocation Begin =
      SM.getExpansionLoc(writtenAs(Definition).getBeginLoc());
  for (const ParseError &Error : Parsed.Errors)
    if (Error.Fatal || (Error.Where.isValid() &&
                        SM.isPointWithin(SM.getExpansionLoc(Error.Where), Begin,
                                         Definition.getBody()->getEndLoc())))
      return (Error.Fatal ? "Clang cannot parse its file: "
                          : "Clang rejects it: ") +
             Error.Message;
  if (Definition.isInvalidDecl() ||
      !DamageFinder().TraverseStmt(Definition.getBody()))
    return "it uses a declaration that Clang rejects";
  return "";
}

} // namespace regtrim
