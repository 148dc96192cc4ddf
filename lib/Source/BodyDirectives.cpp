// Reads the tokens of all branches, since the parse shows only one.
#include "BodyDirectives.h"

using namespace llvm;

namespace regtrim {

/// Whether the #if that \p From starts with only chooses the head or the tail
/// of a loop or an `if`. Another build could otherwise make a lambda of the
/// block.
static bool choosesOnlyControl(ArrayRef<RawToken> From) {
  int Ifs = 0, Parentheses = 0;
  for (const RawToken &Token : From) {
    Ifs += Token.ifNesting();
    Parentheses += (Token.Text == "(") - (Token.Text == ")");
    const bool EndsBranch = !Ifs || (Ifs == 1 && Token.Is == Directive::Else);
    if (Parentheses < 0 || (EndsBranch && Parentheses))
      return false;
    if (!Ifs)
      return true;
    const RawToken &Next = (&Token)[1];
    if ((Token.Text == "]" && is_contained({"(", "{"}, Next.Text)) ||
        ((EndsBranch || &Token == From.begin()) &&
         Next.Is != Directive::Unroll &&
         !is_contained({"for", "while", "do", "if", "else", "}"}, Next.Text)))
      return false;
  }
  return false;
}

bool isOtherElse(const RawToken &Token, const UnitText::File &File) {
  return Token.Text == "else" && (&Token)[-1].isDirective() &&
         File.isInactive(Token.Begin);
}

/// Whether it is an `else` whose `if` another build may take from a statement
/// that this build has no reason to keep next to it.
static bool mayJoinOtherIf(const RawToken &Token, const UnitText::File &File) {
  if (Token.Text != "else")
    return false;
  const RawToken &Before = (&Token)[-1];
  if (isOtherElse(Token, File))
    return Before.Is != Directive::If || (&Before)[-1].Text != "}" ||
           File.isInactive((&Before)[-1].Begin);
  return Before.Is == Directive::Endif &&
         any_of(File.Branches, [&](const UnitText::Branch &Last) {
           return Last.End == Before.Begin &&
                  any_of(Last.Tests, [&](const RawToken *Test) {
                    return Test[1].Text != "else" &&
                           (!Last.hasElse() || Test[1].isDirective());
                  });
         });
}

Legality checkDirectives(ArrayRef<RawToken> Tokens, const UnitText::File &File,
                         const UnitText &Unit) {
  constexpr StringRef Unbalanced = "an #if branch in it has unbalanced braces";
  int OpenIfs = 0;
  for (const auto [Index, Token] : enumerate(Tokens)) {
    if (Token.isWord() && Unit.isMacro(Token.Text)) {
      const NameSet Reached = Unit.expansionsOf(Token.Text);
      if (any_of(Reached.keys(),
                 std::bind_front(&UnitText::variesInNesting, &Unit)))
        return refused("a macro in it has unbalanced braces in some builds");
    }
    if (Token.Is == Directive::Include)
      return refused("its body has an #include");
    if (!Token.isDirective() && Token.Text.contains('\n'))
      return refused("a literal in it spans lines");
    OpenIfs += Token.ifNesting();
    if (OpenIfs < (Token.Is == Directive::Else ? 1 : 0) ||
        Token.Branches == BranchBraces::Unlike ||
        (Token.Branches == BranchBraces::Alike &&
         !choosesOnlyControl(Tokens.drop_front(Index))))
      return refused(Unbalanced);
    if (mayJoinOtherIf(Token, File) ||
        (File.isInactive(Token.Begin) &&
         is_contained({"goto", "case", "default"}, Token.Text)))
      return refused("an inactive #if branch changes its control flow");
  }
  return refusedIf(OpenIfs, Unbalanced);
}

} // namespace regtrim
