#include "PointerParams.h"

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

/// The addresses that \p Node is made from directly.
static SmallVector<const Expr *> partsOf(const Expr &Node, Origins &Values) {
  SmallVector<const Expr *> Parts;
  if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node)) {
    const auto *Variable = dyn_cast<VarDecl>(Ref->getDecl());
    if (!Variable || !Variable->hasLocalStorage())
      return Parts;
    const Origins::Definitions &All = Values.definitionsOf(*Variable);
    for (const auto &Each :
         concat<const Origins::Value>(All.Initial, All.Assigned))
      Parts.push_back(Each.Node);
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(&Node);
             Unary && Unary->getOpcode() == UO_AddrOf) {
    if (const auto *Element =
            dyn_cast<ArraySubscriptExpr>(Unary->getSubExpr()->IgnoreParens()))
      Parts.push_back(Element->getBase());
  } else if (const auto *Choice = dyn_cast<ConditionalOperator>(&Node)) {
    Parts = {Choice->getLHS(), Choice->getRHS()};
  } else if (const auto *Binary = dyn_cast<BinaryOperator>(&Node)) {
    Parts = {Binary->getLHS(), Binary->getRHS()};
  } else if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
    append_range(Parts, Call->arguments());
  }
  erase_if(Parts, [](const Expr *Each) { return !isAddress(*Each); });
  return Parts;
}

void forEachSource(const Expr &Pointer, Origins &Values,
                   function_ref<void(const Expr &)> Visit) {
  SetVector<const Expr *> Reached;
  Reached.insert(Pointer.IgnoreParenCasts());
  for (size_t Index = 0; Index < Reached.size(); ++Index) {
    const Expr &Node = *Reached[Index];
    Visit(Node);
    for (const Expr *Part : partsOf(Node, Values))
      Reached.insert(Part->IgnoreParenCasts());
  }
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
