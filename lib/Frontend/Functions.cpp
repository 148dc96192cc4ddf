// Lists the definitions of a unit, and tells which can be edited.
#include "regtrim/Frontend/Functions.h"

#include "regtrim/Source/FunctionText.h"
#include "clang/AST/ASTLambda.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct DefinitionFinder : ConstDynamicRecursiveASTVisitor {
  Within Where;
  SetVector<const FunctionDecl *> Found;

  explicit DefinitionFinder(Within Where) : Where(Where) {
    ShouldVisitTemplateInstantiations = true;
  }
  bool TraverseStmt(const Stmt * /*Node*/) override { return true; }
  bool TraverseDecl(const Decl *Node) override {
    if (Node && Where == Within::UserFiles &&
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

struct ErrorFinder : ConstDynamicRecursiveASTVisitor {
  bool VisitExpr(const Expr *Node) override { return !Node->containsErrors(); }
  bool VisitDecl(const Decl *Node) override { return !Node->isInvalidDecl(); }
};

} // namespace

std::vector<const FunctionDecl *> definitionsIn(const ParsedUnit &Parsed,
                                                Within Where) {
  DefinitionFinder Finder(Where);
  // What is precompiled is the toolkit's, and need not be loaded.
  for (const Decl *Each :
       to_vector(Parsed.Context.getTranslationUnitDecl()->noload_decls()))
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

bool runsOnHost(const FunctionDecl &Function) {
  return !isKernel(Function) && (Function.hasAttr<CUDAHostAttr>() ||
                                 !Function.hasAttr<CUDADeviceAttr>());
}

Legality checkEditable(const FunctionDecl &Definition,
                       const ParsedUnit &Parsed) {
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(Definition) ||
      isLambdaCallOperator(&Definition) ||
      !Definition.getLocation().isValid() ||
      Definition.getParentFunctionOrMethod(/*LexicalParent=*/true) ||
      Definition.isDefaulted())
    return refused(
        "constructors, destructors, lambdas and local classes are not "
        "edited");
  if (Definition.isConstexpr())
    return refused("it is constexpr");
  if (Legality Text = FunctionText::checkEditable(Definition, Parsed.Text);
      Text.isRefused())
    return Text;

  const SourceManager &SM = Parsed.Context.getSourceManager();
  const SourceLocation Begin =
      SM.getExpansionLoc(writtenAs(Definition).getBeginLoc());
  for (const ParseError &Error : Parsed.Errors)
    if (Error.Fatal || (Error.Where.isValid() &&
                        SM.isPointWithin(SM.getExpansionLoc(Error.Where), Begin,
                                         Definition.getBody()->getEndLoc())))
      return refused((Error.Fatal ? "Clang cannot parse its file: "
                                  : "Clang rejects it: ") +
                     Error.Message);
  if (Definition.isInvalidDecl() ||
      !ErrorFinder().TraverseStmt(Definition.getBody()))
    return refused("it uses a declaration that Clang rejects");
  return legal();
}

} // namespace regtrim
