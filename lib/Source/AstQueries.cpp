// Small questions about Clang's tree.
#include "regtrim/Source/AstQueries.h"

#include "clang/Basic/Builtins.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

bool anyNode(const Stmt &Root, function_ref<bool(const Stmt &)> Matches) {
  return Matches(Root) || any_of(Root.children(), [&](const Stmt *Child) {
           return Child && anyNode(*Child, Matches);
         });
}

void forEachNode(const Stmt &Root, function_ref<void(const Stmt &)> Visit) {
  anyNode(Root, [&](const Stmt &Node) {
    Visit(Node);
    return false;
  });
}

void traverseUserCode(ConstDynamicRecursiveASTVisitor &Visitor,
                      const ASTContext &Context) {
  // What is precompiled is the toolkit's, so it need not be loaded.
  const auto Own = to_vector(Context.getTranslationUnitDecl()->noload_decls());
  for (const Decl *Each : Own)
    if (!Context.getSourceManager().isInSystemHeader(Each->getLocation()))
      Visitor.TraverseDecl(Each);
}

const TypeSourceInfo *typeWrittenIn(const Expr *Given) {
  Given = Given ? Given->IgnoreUnlessSpelledInSource() : nullptr;
  if (const auto *Made = dyn_cast_or_null<CXXTemporaryObjectExpr>(Given))
    return Made->getTypeSourceInfo();
  const auto *Cast = dyn_cast_or_null<CXXFunctionalCastExpr>(Given);
  return Cast ? Cast->getTypeInfoAsWritten() : nullptr;
}

const Expr *argumentNamed(const CXXConstructExpr &Call, StringRef Prefix) {
  for (const auto [Parameter, Argument] :
       zip(Call.getConstructor()->parameters(), Call.arguments()))
    if (Parameter->getName().starts_with(Prefix) &&
        !isa<CXXDefaultArgExpr>(Argument))
      return Argument;
  return nullptr;
}

int64_t constantProductOf(const Expr &Numbers, int64_t Unknown, int64_t Most,
                          const ASTContext &Context) {
  if (const auto *List = dyn_cast<InitListExpr>(Numbers.IgnoreImplicit())) {
    int64_t Product = List->getNumInits() ? 1 : Unknown;
    for (const Expr *Each : List->inits())
      Product = std::min(
          Product * constantProductOf(*Each, Unknown, Most, Context), Most);
    return Product;
  }
  Expr::EvalResult Value;
  return Numbers.EvaluateAsInt(Value, Context) &&
                 Value.Val.getInt().isStrictlyPositive()
             ? static_cast<int64_t>(Value.Val.getInt().getLimitedValue(Most))
             : Unknown;
}

const VarDecl *variableIn(const Stmt &Node) {
  const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
  return Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
}

SmallVector<const VarDecl *> variablesOf(const Stmt &Node) {
  SmallVector<const VarDecl *> Found;
  if (const auto *List = dyn_cast<DeclStmt>(&Node))
    for (const Decl *Each : List->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Each))
        Found.push_back(Variable);
  return Found;
}

bool isLoop(const Stmt &Node) {
  return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Node);
}

SourceLocation endOfHead(const Stmt *Node) {
  if (const auto *If = dyn_cast_or_null<IfStmt>(Node))
    return If->getRParenLoc();
  if (const auto *For = dyn_cast_or_null<ForStmt>(Node))
    return For->getRParenLoc();
  if (const auto *For = dyn_cast_or_null<CXXForRangeStmt>(Node))
    return For->getRParenLoc();
  const auto *While = dyn_cast_or_null<WhileStmt>(Node);
  return While ? While->getRParenLoc() : SourceLocation();
}

bool isTrivialAssignment(const Stmt &Node) {
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(&Node);
  return Call && Call->getOperator() == OO_Equal && Call->getDirectCallee() &&
         Call->getDirectCallee()->isTrivial();
}

bool isAssumption(const Stmt &Node) {
  const auto *Call = dyn_cast<CallExpr>(&Node);
  return Call && Call->getBuiltinCallee() == Builtin::BI__builtin_assume;
}

std::string placeOf(const Stmt &Node, const ASTContext &Context) {
  const SourceManager &SM = Context.getSourceManager();
  const SourceLocation Loc = SM.getExpansionLoc(Node.getBeginLoc());
  return formatv("{0}:{1}", sys::path::filename(SM.getFilename(Loc)),
                 SM.getExpansionLineNumber(Loc));
}

bool isKernel(const FunctionDecl &Function) {
  return Function.hasAttr<CUDAGlobalAttr>();
}

} // namespace regtrim
