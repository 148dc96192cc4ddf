// Finds a lambda's place, in the tree and among the tokens of its file.
#include "regtrim/Source/Lambdas.h"

#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

const FunctionDecl *functionAround(const FunctionDecl &Lambda) {
  const auto *Around =
      isLambdaCallOperator(&Lambda)
          ? dyn_cast<FunctionDecl>(Lambda.getParent()->getParent())
          : nullptr;
  // It may be in a default argument of a prototype.
  return Around && Around->doesThisDeclarationHaveABody() ? Around : nullptr;
}

SmallVector<const FunctionDecl *> definitionsOf(const LambdaExpr &Lambda) {
  if (const FunctionTemplateDecl *Generic = Lambda.getDependentCallOperator())
    return to_vector_of<const FunctionDecl *>(Generic->specializations());
  return {Lambda.getCallOperator()};
}

bool becomesPointer(const CXXRecordDecl &Closure) {
  const CXXMethodDecl *Invoker = Closure.getLambdaStaticInvoker();
  if (!Invoker)
    return false;
  const FunctionTemplateDecl *Generic = Invoker->getDescribedFunctionTemplate();
  return Generic ? !Generic->specializations().empty()
                 : Invoker->isReferenced();
}

SourceLocation beginOf(const FunctionDecl &Function) {
  return isLambdaCallOperator(&Function)
             ? cast<CXXMethodDecl>(Function).getParent()->getLocation()
             : Function.getBeginLoc();
}

/// Whether the `[` that starts \p From opens a list of captures, and not a
/// subscript, an attribute or a structured binding.
static bool opensCaptures(const RawToken &Before, ArrayRef<RawToken> From) {
  if ((Before.isWord() && Before.Text != "return") ||
      is_contained({")", "]", "["}, Before.Text))
    return false;
  int Depth = 0;
  const ArrayRef<RawToken> Rest = From.drop_while([&](const RawToken &Each) {
    Depth += (Each.Text == "[") - (Each.Text == "]");
    return Depth > 0;
  });
  return Rest.size() > 1 && From[1].Text != "[" &&
         (Rest[1].isWord() || Rest[1].isDirective() ||
          is_contained({"(", "{", "<", "["}, Rest[1].Text));
}

// The tree has only this build's lambdas, so they are counted in the text.
std::string numberInFile(const FunctionDecl &Lambda, const UnitText &Unit) {
  const auto [Id, Offset] =
      Lambda.getASTContext().getSourceManager().getDecomposedExpansionLoc(
          beginOf(Lambda));
  const UnitText::File *File = Unit.fileOf(Id);
  if (!File)
    return formatv("at {0}", Offset);
  const StringRef Opener = File->Source.tokenAt(Offset).Text;
  const ArrayRef<RawToken> All = File->Source.tokens();
  size_t Earlier = 0;
  for (const auto [Index, Token] : enumerate(File->Source.tokens({0, Offset})))
    Earlier +=
        Token.Text == Opener &&
        (Token.isWord() ||
         (Index && opensCaptures(All[Index - 1], All.drop_front(Index))));
  return formatv("{0} {1}", Opener, Earlier);
}

size_t tokensIn(const Stmt &Body, const UnitText &Unit) {
  const auto [File, Text] = Unit.textOf(Body.getSourceRange());
  return File && Text.Begin < Text.End ? File->Source.tokens(Text).size() : 0;
}

const FunctionDecl &qualifiedAs(const FunctionDecl &Function) {
  const FunctionDecl *Around = functionAround(Function);
  const bool HasOwn = any_of(Function.attrs(), [](const Attr *Each) {
    return isa<CUDADeviceAttr, CUDAHostAttr>(Each) && !Each->isImplicit();
  });
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the AST owns it.
  return Around && !HasOwn ? qualifiedAs(*Around) : Function;
}

const CXXRecordDecl *tagOf(const FunctionDecl &Operator) {
  if (Operator.getOverloadedOperator() != OO_Call ||
      Operator.getNumParams() < 2)
    return nullptr;
  const CXXRecordDecl *Class = Operator.getParamDecl(0)
                                   ->getType()
                                   .getNonReferenceType()
                                   ->getAsCXXRecordDecl();
  return Class && !Class->getName().ends_with("Member") ? Class : nullptr;
}

} // namespace regtrim
