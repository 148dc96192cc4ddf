// A name is used whole, or is pasted together from what macros hold and get.
#include "regtrim/Frontend/NameUses.h"

#include "regtrim/Source/Comments.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

struct UseFinder {
  const StringSet<> &Names, &Macros;
  const std::string Joined = join(Names.keys(), " ");
  NameUses Found = {};
  /// For each open parenthesis, whether it is within the call of a macro.
  std::vector<bool> InMacroCall = {};
  bool DeclaresKernel = false;

  bool addPiece(const RawToken &Token) {
    // A number may start a piece, as in `2d`.
    const bool IsPiece =
        (Token.isWord() || Token.Kind == clang::tok::numeric_constant) &&
        StringRef(Joined).contains(Token.Text);
    if (IsPiece)
      Found.Pieces.insert(Token.Text);
    return IsPiece;
  }

  void readDefinition(ArrayRef<RawToken> Parts) {
    for (const auto [Index, Part] : enumerate(Parts)) {
      Found.HasWholeName |= Names.contains(Part.Text);
      const bool IsAtPaste =
          (Index && Parts[Index - 1].Text == "##") ||
          (Index + 1 < Parts.size() && Parts[Index + 1].Text == "##");
      if (addPiece(Part) && IsAtPaste)
        Found.PiecesAtPaste.insert(Part.Text);
    }
  }

  void read(StringRef Before, const RawToken &Token, StringRef After) {
    const bool IsArgument = !InMacroCall.empty() && InMacroCall.back();
    if (Token.Text == "(")
      InMacroCall.push_back(IsArgument || Before == ")" ||
                            Macros.contains(Before) ||
                            isSystemPasteMacro(Before));
    else if (Token.Text == ")" && !InMacroCall.empty())
      InMacroCall.pop_back();
    else if (is_contained({"__global__", ";", "{", "}"}, Token.Text))
      DeclaresKernel = Token.Text == "__global__";
    else if (Names.contains(Token.Text))
      Found.HasWholeName |=
          !DeclaresKernel || !InMacroCall.empty() || After != "(";
    else if (IsArgument)
      addPiece(Token);
  }
};

} // namespace

bool isSystemPasteMacro(StringRef Word) {
  return Word.starts_with("BOOST_PP_") ||
         is_contained({"BOOST_JOIN", "__CONCAT"}, Word);
}

NameUses findNameUses(const std::string &Text, const StringSet<> &Names,
                      const StringSet<> &Macros) {
  const SourceText Source("", Text, languageOfText());
  const ArrayRef<RawToken> Tokens = Source.tokens();
  UseFinder Finder = {Names, Macros};
  for (const auto [Index, Token] : enumerate(Tokens))
    if (Token.Is == Directive::Define)
      Finder.readDefinition(Token.Parts);
    else if (!Token.isDirective())
      Finder.read(Index ? Tokens[Index - 1].Text : "", Token,
                  Index + 1 < Tokens.size() ? Tokens[Index + 1].Text : "");
  return std::move(Finder.Found);
}

bool canPaste(StringRef Name, const StringSet<> &Pieces) {
  // Whether pieces can make the first so many characters.
  std::vector<bool> Made(Name.size() + 1);
  Made[0] = true;
  for (size_t Begin = 0; Begin < Name.size(); ++Begin)
    for (size_t End = Begin + 1; Made[Begin] && End <= Name.size(); ++End)
      if (const StringRef Part = Name.slice(Begin, End);
          Pieces.contains(Part) || all_of(Part, isDigit))
        Made[End] = true;
  return Made.back();
}

} // namespace regtrim
