// Reads how a pointer parameter is written.
#include "regtrim/Analysis/PointerParams.h"

#include "regtrim/Source/AstQueries.h"
#include "llvm/Support/Path.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

bool isDataPointerParam(const Local &Variable) {
  const QualType Type = Variable.Decl->getType();
  return isa<ParmVarDecl>(Variable.Decl) && !Variable.InPack &&
         !Variable.Uses.empty() && Type->isPointerType() &&
         !Type->isFunctionPointerType() &&
         !Type->getPointeeType().isVolatileQualified();
}

std::optional<PointerParam> readPointerParam(const Local &Parameter,
                                             const FunctionView &Function) {
  const SourceText &Source = Function.source();
  const RawToken &Name = Source.tokenAt(Parameter.Offset);
  ArrayRef<RawToken> Type =
      Source.tokens({Function.Text.offsetOf(Parameter.Decl->getBeginLoc()),
                     Parameter.Offset});
  while (!Type.empty() && is_contained({"const", "__restrict__", "__restrict"},
                                       Type.back().Text))
    Type = Type.drop_back();
  if (Type.empty() || Type.back().Text != "*" ||
      !Parameter.Decl->getLocation().isFileID() ||
      any_of(Type, [](const RawToken &Token) { return Token.Text == "("; }) ||
      Source.tokenAt(Name.End).Text == "[")
    return std::nullopt;
  // Clang's range leaves out a leading qualifier of some types.
  if (Source.tokenBefore(Type.front().Begin).Text == "const")
    Type = {Type.begin() - 1, Type.end()};
  return PointerParam{&Parameter, Type, &Name};
}

const Expr *argumentFor(const VarDecl &Parameter, const CallExpr &Launch) {
  const unsigned Index = cast<ParmVarDecl>(Parameter).getFunctionScopeIndex();
  return Index < Launch.getNumArgs() ? Launch.getArg(Index) : nullptr;
}

} // namespace regtrim
