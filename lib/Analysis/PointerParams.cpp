#include "regtrim/Analysis/PointerParams.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Path.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

std::vector<PointerParam> pointerParamsOf(Site &At) {
  const FunctionView &Function = At.Function;
  const SourceText &Source = Function.source();
  std::vector<PointerParam> Found;
  for (const Local &Each : Function.Variables.all()) {
    const QualType Pointee = Each.Decl->getType()->getPointeeType();
    if (!At.Info.IsKernel || !isa<ParmVarDecl>(Each.Decl) || Each.InPack ||
        Each.Uses.empty() || !Each.Decl->getType()->isPointerType() ||
        Pointee->isFunctionType() || Pointee.isVolatileQualified())
      continue;
    ArrayRef<RawToken> Type = Source.tokens(
        {Function.Text.offsetOf(Each.Decl->getBeginLoc()), Each.Offset});
    while (
        !Type.empty() &&
        is_contained({"const", "__restrict__", "__restrict"}, Type.back().Text))
      Type = Type.drop_back();
    if (Type.empty() || Type.back().Text != "*" ||
        !Each.Decl->getLocation().isFileID() ||
        any_of(Type, [](const RawToken &Token) { return Token.Text == "("; }) ||
        Source.tokenAt(Source.tokenAt(Each.Offset).End).Text == "[") {
      At.refuse(Each, Each.Offset, "is not written as a plain pointer");
      continue;
    }
    // Clang's range leaves out a leading qualifier of some types.
    if (Source.tokenBefore(Type.front().Begin).Text == "const")
      Type = {Type.begin() - 1, Type.end()};
    Found.push_back({&Each, Type, &Source.tokenAt(Each.Offset)});
  }
  if (!Found.empty() && Function.Text.hasDirectiveInHead()) {
    At.refuse("its head differs between builds");
    return {};
  }
  if (!Found.empty() &&
      Function.Text.unit().occursInInactiveCode(Function.Decl.getName())) {
    At.refuse("an inactive #if branch may launch it with other arguments");
    return {};
  }
  return Found;
}

static bool isAddress(const Expr &Node) {
  return Node.getType()->isPointerType() || Node.getType()->isArrayType();
}

void forEachAddressBehind(Origins::Value Pointer, Origins &Values,
                          function_ref<void(const Expr &)> Visit) {
  Values.forEachSource(Pointer, [&](Origins::Value Source) {
    const Expr &Node = *Source.Node;
    if (const Expr *Place = loadedFromMemory(Node)) {
      Visit(*Place);
      return false;
    }
    if (isa<ParenExpr, CastExpr>(Node))
      return true;
    if (isAddress(Node))
      Visit(Node);
    return isa<ArraySubscriptExpr>(Node) ||
           (isAddress(Node) && !isa<MemberExpr, CXXThisExpr>(Node));
  });
}

const Expr *argumentFor(const VarDecl &Parameter, const CallExpr &Launch) {
  const unsigned Index = cast<ParmVarDecl>(Parameter).getFunctionScopeIndex();
  return Index < Launch.getNumArgs() ? Launch.getArg(Index) : nullptr;
}

std::string placeOf(const Stmt &Node, const ASTContext &Context) {
  const SourceManager &SM = Context.getSourceManager();
  const SourceLocation Loc = SM.getExpansionLoc(Node.getBeginLoc());
  return formatv("{0}:{1}", sys::path::filename(SM.getFilename(Loc)),
                 SM.getExpansionLineNumber(Loc));
}

} // namespace regtrim
