// A recursive descent over sums, products and calls of macros.
#include "MacroAlgebra.h"

#include "clang/AST/ASTContext.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/MacroInfo.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool consume(Words &Rest, StringRef Token) {
  const bool Found = !Rest.empty() && Rest.front() == Token;
  Rest = Rest.drop_front(Found);
  return Found;
}

static int nestingOf(StringRef Token) {
  return (Token == "(") - (Token == ")");
}

std::vector<Words> argumentsOf(Words Call) {
  std::vector<Words> Found;
  const std::string *Start = Call.begin() + 2;
  int Depth = 0;
  for (const std::string &Token : Call.drop_front()) {
    Depth += nestingOf(Token);
    if (!Depth || (Depth == 1 && Token == ","))
      Found.emplace_back(std::exchange(Start, &Token + 1), &Token);
    if (!Depth)
      return Found;
  }
  return {};
}

std::optional<MacroText> MacroAlgebra::definitionOf(StringRef Name) const {
  const MacroInfo *Macro = Unit.macroAt(Name, Where);
  if (!Macro || !Macro->isFunctionLike() || Macro->isVariadic())
    return std::nullopt;
  MacroText Found;
  for (const IdentifierInfo *Each : Macro->params())
    Found.Parameters.push_back(Each->getName().str());
  for (const Token &Each : Macro->tokens())
    Found.Body.push_back(Lexer::getSpelling(Each, Context.getSourceManager(),
                                            Context.getLangOpts()));
  return Found;
}

Polynomial MacroAlgebra::unknownFor(StringRef Code) {
  const std::string Text = join(split(Code, ' '), "");
  const auto Number =
      static_cast<unsigned>(find(Unknowns, Text) - Unknowns.begin());
  if (Number == Unknowns.size())
    Unknowns.push_back(Text);
  return {{{Number}, 1}};
}

std::optional<Polynomial> MacroAlgebra::read(Words Code,
                                             const Bindings &Parameters) {
  std::optional<Polynomial> Value = readSum(Code, Parameters);
  return Code.empty() ? Value : std::nullopt;
}

std::optional<Polynomial> MacroAlgebra::readSum(Words &Rest,
                                                const Bindings &Parameters) {
  Polynomial Sum;
  for (int64_t Sign = 1; Sign;
       Sign = consume(Rest, "+") ? 1 : -static_cast<int>(consume(Rest, "-"))) {
    std::optional<Polynomial> Term = readFactor(Rest, Parameters);
    while (Term && consume(Rest, "*")) {
      const std::optional<Polynomial> Factor = readFactor(Rest, Parameters);
      Term = Factor ? multiply(*Term, *Factor) : std::nullopt;
    }
    if (!Term)
      return std::nullopt;
    addTo(Sum, *Term, Sign);
  }
  return Sum;
}

std::optional<Polynomial> MacroAlgebra::readCall(const MacroText &Macro,
                                                 Words &Rest,
                                                 const Bindings &Parameters) {
  constexpr unsigned Deepest = 8;
  const std::vector<Words> Arguments = argumentsOf(Rest);
  if (Arguments.empty() || Arguments.size() != Macro.Parameters.size() ||
      Depth == Deepest)
    return std::nullopt;
  Bindings Inner;
  for (const auto [Name, Code] : zip(Macro.Parameters, Arguments)) {
    std::optional<Polynomial> Value = read(Code, Parameters);
    if (!Value)
      return std::nullopt;
    Inner[Name] = std::move(*Value);
  }
  Rest = {Arguments.back().end() + 1, Rest.end()};
  ++Depth;
  std::optional<Polynomial> Value = read(Macro.Body, Inner);
  --Depth;
  return Value;
}

std::optional<Polynomial> MacroAlgebra::readFactor(Words &Rest,
                                                   const Bindings &Parameters) {
  if (consume(Rest, "-")) {
    const std::optional<Polynomial> Value = readFactor(Rest, Parameters);
    return Value ? multiply(*Value, {{{}, -1}}) : std::nullopt;
  }
  if (consume(Rest, "(")) {
    std::optional<Polynomial> Value = readSum(Rest, Parameters);
    return consume(Rest, ")") ? Value : std::nullopt;
  }
  if (Rest.empty())
    return std::nullopt;
  if (const auto Bound = Parameters.find(Rest.front());
      Bound != Parameters.end()) {
    Rest.consume_front();
    return Bound->second;
  }
  if (Rest.size() > 1 && Rest[1] == "(") {
    const std::optional<MacroText> Macro = definitionOf(Rest.front());
    return Macro ? readCall(*Macro, Rest, Parameters) : std::nullopt;
  }
  std::string Name = Rest.consume_front();
  if (int32_t Number = 0; !StringRef(Name).getAsInteger(0, Number))
    return Number ? Polynomial{{{}, Number}} : Polynomial();
  if (!isAlpha(Name.front()) && Name.front() != '_')
    return std::nullopt;
  while (Rest.size() > 1 && (Rest[0] == "." || Rest[0] == "->") &&
         !Parameters.contains(Rest[1])) {
    Name += Rest.consume_front();
    Name += Rest.consume_front();
  }
  return unknownFor(Name);
}

} // namespace regtrim
