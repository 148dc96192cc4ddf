// Looks for `__LINE__` and `__builtin_LINE()`, also behind named constants and
// default arguments.
#include "LineNumbers.h"

#include "regtrim/Source/Spelling.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct LineNumberFinder : ConstDynamicRecursiveASTVisitor {
  explicit LineNumberFinder(const ASTContext &Context) : Context(Context) {}

  const ASTContext &Context;
  DenseSet<const Stmt *> Followed, Printed;

  /// Like the visitor's own functions, it returns false once it has found one.
  bool follow(const Stmt *Code) {
    return !Followed.insert(Code).second || TraverseStmt(Code);
  }

  bool VisitCallExpr(const CallExpr *Call) override {
    if (const FunctionDecl *Callee = Call->getDirectCallee();
        Callee &&
        is_contained({"printf", "__assert_fail"}, Callee->getNameAsString()))
      for (const Expr *Each : Call->arguments())
        Printed.insert(Each->IgnoreParenCasts());
    return true;
  }
  bool VisitIntegerLiteral(const IntegerLiteral *Number) override {
    return Printed.contains(Number) ||
           placeMacroOf(*Number, Context) != "__LINE__";
  }
  bool VisitSourceLocExpr(const SourceLocExpr *Place) override {
    return Printed.contains(Place) ||
           !is_contained(
               {SourceLocIdentKind::Line, SourceLocIdentKind::SourceLocStruct},
               Place->getIdentKind());
  }
  bool VisitCXXDefaultArgExpr(const CXXDefaultArgExpr *Argument) override {
    return TraverseStmt(Argument->getExpr());
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    if (const auto *Constant = dyn_cast<EnumConstantDecl>(Ref->getDecl()))
      return follow(Constant->getInitExpr());
    const auto *Variable = dyn_cast<VarDecl>(Ref->getDecl());
    return !Variable || Variable->isLocalVarDeclOrParm() ||
           follow(Variable->getAnyInitializer());
  }
};

} // namespace

bool computesWithLineNumbers(ReachedFunctions Reached) {
  const ASTContext &Context = Reached.front()->getASTContext();
  LineNumberFinder Finder(Context);
  return any_of(Reached, [&](const FunctionDecl *Each) {
    return !Context.getSourceManager().isInSystemHeader(Each->getLocation()) &&
           !Finder.TraverseStmt(Each->getBody());
  });
}

} // namespace regtrim
