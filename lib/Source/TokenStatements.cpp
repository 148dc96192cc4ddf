// Splits tokens into statements without a parse.
#include "TokenStatements.h"

#include "llvm/ADT/STLExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

using Tokens = ArrayRef<RawToken>;

static int nesting(const RawToken &Token) {
  return Token.Braces +
         is_contained({tok::l_paren, tok::l_square}, Token.Kind) -
         is_contained({tok::r_paren, tok::r_square}, Token.Kind);
}

/// Whether a statement goes on with \p Next after a closing brace.
static bool followsBrace(const RawToken &Next) {
  return !Next.Text.empty() && !Next.isWord() &&
         !is_contained({"*", "++", "--", "::", "[", "~", "}"}, Next.Text);
}

static Tokens firstStatement(Tokens Rest) {
  if (Rest.front().isDirective() && Rest.front().Is != Directive::Unroll)
    return Rest.take_front();
  int Depth = 0, OpenDos = 0;
  bool AfterParenthesis = false;
  for (const auto [Index, Token] : enumerate(Rest)) {
    if (!Depth && Token.Kind == tok::l_brace)
      AfterParenthesis = !Index || Rest[Index - 1].Kind == tok::r_paren;
    OpenDos += !Depth && Token.Text == "do";
    Depth += nesting(Token);
    if (Depth < 0)
      return Rest.take_front(Index + 1);
    if (Depth || (Token.Kind != tok::semi && Token.Kind != tok::r_brace))
      continue;
    const Tokens After = Rest.drop_front(Index + 1).drop_while(
        std::mem_fn(&RawToken::isDirective));
    if (After.empty())
      return Rest.take_front(Index + 1);
    const RawToken &Next = After.front();
    if (OpenDos && Next.Text == "while") {
      --OpenDos;
      continue;
    }
    // A second brace opens a constructor's body, or else the next block.
    const bool GoesOn = Token.Kind == tok::r_brace && followsBrace(Next) &&
                        !(AfterParenthesis && Next.Kind == tok::l_brace);
    if (!GoesOn && Next.Text != "else" && Next.Text != "catch")
      return Rest.take_front(Index + 1);
  }
  return Rest;
}

/// The inside of the outermost braces of \p Statement that hold \p Token, if
/// they hold statements.
static Tokens blockAround(Tokens Statement, const RawToken &Token) {
  const RawToken *Open = nullptr;
  int Depth = 0;
  for (const RawToken &Each : Statement) {
    if (Each.Braces > 0 && !Depth++)
      Open = &Each;
    if (Each.Braces >= 0 || --Depth || &Each <= &Token)
      continue;
    const Tokens Inside(Open + 1, &Each);
    const bool HoldsStatements = is_contained(
        map_range(Inside, std::mem_fn(&RawToken::Kind)), tok::semi);
    return Open < &Token && HoldsStatements ? Inside : Tokens();
  }
  return {};
}

Span statementAround(Tokens All, const RawToken &Token) {
  while (true) {
    const Tokens Statement = firstStatement(All);
    if (Statement.end() <= &Token)
      All = All.drop_front(Statement.size());
    else if (All = blockAround(Statement, Token); All.empty())
      return {Statement.front().Begin, Statement.back().End};
  }
}

} // namespace regtrim
