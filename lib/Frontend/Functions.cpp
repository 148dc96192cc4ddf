// Lists the definitions of a unit, and tells which can be edited.
#include "regtrim/Frontend/Functions.h"

#include "regtrim/Source/FunctionText.h"
#include "regtrim/Source/Lambdas.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct DefinitionFinder : ConstDynamicRecursiveASTVisitor {
  Within Where;
  SetVector<const FunctionDecl *> Found;
  bool InLibrary = false;

  explicit DefinitionFinder(Within Where) : Where(Where) {
    ShouldVisitTemplateInstantiations = true;
  }
  bool TraverseStmt(const Stmt *Node) override {
    return InLibrary || ConstDynamicRecursiveASTVisitor::TraverseStmt(Node);
  }
  bool TraverseDecl(const Decl *Node) override {
    if (!Node)
      return true;
    const SaveAndRestore Inside(
        InLibrary, Node->getASTContext().getSourceManager().isInSystemHeader(
                       Node->getLocation()));
    const auto *Function = dyn_cast<FunctionDecl>(Node);
    return (InLibrary && Where == Within::UserFiles) ||
           (Function && Function->isDependentContext()) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
  }
  bool add(const FunctionDecl &Function) {
    return Function.doesThisDeclarationHaveABody() && Function.getBody() &&
           !Function.isDependentContext() && Found.insert(&Function);
  }
  bool VisitFunctionDecl(const FunctionDecl *Function) override {
    add(*Function);
    return true;
  }
  bool VisitLambdaExpr(const LambdaExpr *Lambda) override {
    // Clang's visitor reads a generic lambda only as written.
    for (const FunctionDecl *Each : definitionsOf(*Lambda))
      if (add(*Each) && Lambda->isGenericLambda())
        TraverseStmt(Each->getBody());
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

unsigned lastLineOf(const FunctionDecl &Definition) {
  const SourceManager &SM = Definition.getASTContext().getSourceManager();
  return SM.getSpellingLineNumber(
      SM.getExpansionRange(writtenAs(Definition).getEndLoc()).getEnd());
}

FunctionId idOf(const FunctionDecl &Definition, const UnitText &Unit) {
  const FunctionDecl &Written = writtenAs(Definition);
  if (isLambdaCallOperator(&Written))
    return locate(Written).File + ": lambda " + numberInFile(Written, Unit);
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
  const FunctionDecl &Marked = qualifiedAs(Function);
  return !isKernel(Marked) &&
         (Marked.hasAttr<CUDAHostAttr>() || !Marked.hasAttr<CUDADeviceAttr>());
}

constexpr StringRef UsesRejected = "it uses a declaration that Clang rejects";

/// Refuses \p Definition if Clang has an error in it, up to \p End.
static Legality checkErrors(const FunctionDecl &Definition, SourceLocation End,
                            const ParsedUnit &Parsed) {
  const SourceManager &SM = Parsed.Context.getSourceManager();
  const SourceLocation Begin =
      SM.getExpansionLoc(beginOf(writtenAs(Definition)));
  for (const ParseError &Error : Parsed.Errors)
    if (Error.Fatal ||
        (Error.Where.isValid() &&
         SM.isPointWithin(SM.getExpansionLoc(Error.Where), Begin, End)))
      return refused((Error.Fatal ? "Clang cannot parse its file: "
                                  : "Clang rejects it: ") +
                     Error.Message);
  return refusedIf(Definition.isInvalidDecl(), UsesRejected);
}

static Legality checkParsed(const FunctionDecl &Definition,
                            const ParsedUnit &Parsed) {
  if (Legality Own =
          checkErrors(Definition, Definition.getBody()->getEndLoc(), Parsed);
      Own.isRefused())
    return Own;
  return refusedIf(!ErrorFinder().TraverseStmt(Definition.getBody()),
                   UsesRejected);
}

Legality checkEditable(const FunctionDecl &Definition,
                       const ParsedUnit &Parsed) {
  if (!Definition.getLocation().isValid() || Definition.isDefaulted() ||
      (Definition.isImplicit() && !isLambdaCallOperator(&Definition)))
    return refused("the compiler writes it");
  if (!isLambdaCallOperator(&Definition) &&
      Definition.getParentFunctionOrMethod(/*LexicalParent=*/true))
    return refused("it is a member of a local class");
  if (Definition.isConsteval())
    return refused("only the compiler runs it");
  if (Legality Text = FunctionText::checkEditable(Definition, Parsed.Text);
      Text.isRefused())
    return Text;
  return checkParsed(Definition, Parsed);
}

bool takesOnlyCap(const FunctionDecl &Definition, const ParsedUnit &Parsed) {
  if (checkParsed(Definition, Parsed).isLegal())
    return FunctionText::checkEditable(Definition, Parsed.Text).isRefused();
  // The cap of a lambda depends on what its body does.
  return isKernel(Definition) &&
         checkErrors(Definition, Definition.getBody()->getBeginLoc(), Parsed)
             .isLegal();
}

} // namespace regtrim
