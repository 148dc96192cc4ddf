// Lexes a file, and answers questions about its layout.
#include "regtrim/Source/SourceText.h"

#include "BranchBraces.h"
#include "regtrim/Support/Text.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static Directive classify(ArrayRef<RawToken> Parts) {
  if (Parts.size() > 1 && Parts[0].Text == "pragma" &&
      Parts[1].Text.ends_with("unroll"))
    return Directive::Unroll;
  return StringSwitch<Directive>(Parts.empty() ? "" : Parts[0].Text)
      .StartsWith("if", Directive::If)
      .StartsWith("el", Directive::Else)
      .Case("endif", Directive::Endif)
      .Cases({"define", "undef"}, Directive::Define)
      .StartsWith("include", Directive::Include)
      .Default(Directive::Other);
}

SourceText::SourceText(std::string FilePath, StringRef Contents,
                       const LangOptions &Language)
    : Path(std::move(FilePath)), Text(Contents) {
  assert(*Text.end() == 0 && "the lexer needs a null at the end");
  for (size_t At = Text.find('\n'); At != StringRef::npos;
       At = Text.find('\n', At + 1))
    LineBreaks.push_back(static_cast<unsigned>(At));
  Lexer Raw(SourceLocation(), Language, Text.begin(), Text.begin(), Text.end());
  bool InDirective = false;
  for (Token Next; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
    RawToken Read;
    Read.End = static_cast<unsigned>(Raw.getBufferLocation() - Text.begin());
    Read.Begin = Read.End - Next.getLength();
    Read.Text = text(Read);
    Read.Kind = Next.getKind();
    // A token that starts a continued line comes with the backslash.
    while (Read.Text.consume_front("\\\n") || Read.Text.consume_front("\\\r\n"))
      ;
    if (Next.isAtStartOfLine()) {
      InDirective = Next.is(tok::hash);
      Read.Is = InDirective ? Directive::Other : Directive::None;
    } else if (InDirective) {
      RawToken &Line = Tokens.back();
      Line.End = Read.End;
      Line.Text = text(Line);
      Line.Parts.push_back(std::move(Read));
      Line.Is = classify(Line.Parts);
      continue;
    }
    Tokens.push_back(std::move(Read));
  }
  markBraces(Tokens);
}

ArrayRef<RawToken> SourceText::tokens(Span Part) const {
  auto From = [&](unsigned Offset) {
    return partition_point(
        tokens(), [&](const RawToken &Each) { return Each.Begin < Offset; });
  };
  return {From(Part.Begin), From(std::max(Part.Begin, Part.End))};
}

const RawToken &SourceText::tokenAt(unsigned Offset) const {
  const auto Found = partition_point(
      Tokens, [&](const RawToken &Each) { return Each.End <= Offset; });
  return Found == Tokens.end() ? Nothing : *Found;
}

const RawToken &SourceText::tokenBefore(unsigned Offset) const {
  const auto Found = partition_point(
      Tokens, [&](const RawToken &Each) { return Each.End <= Offset; });
  return Found == Tokens.begin() ? Nothing : *std::prev(Found);
}

Location SourceText::locate(unsigned Offset) const {
  const auto Above = lower_bound(LineBreaks, Offset) - LineBreaks.begin();
  return {Path, static_cast<unsigned>(Above + 1)};
}

unsigned SourceText::lineStart(unsigned Offset) const {
  const size_t Break = Text.rfind('\n', Offset);
  if (Break != StringRef::npos)
    return static_cast<unsigned>(Break + 1);
  return Text.starts_with(ByteOrderMark) ? ByteOrderMark.size() : 0;
}

unsigned SourceText::nextLine(unsigned Offset) const {
  return static_cast<unsigned>(
      std::min(Text.find('\n', Offset), Text.size() - 1) + 1);
}

StringRef SourceText::indentAt(unsigned Offset) const {
  return Text.substr(lineStart(Offset)).take_while(isHorizontalWhitespace);
}

bool SourceText::startsLine(unsigned Offset) const {
  return Text.slice(lineStart(Offset), Offset).trim().empty();
}

bool SourceText::endsLine(unsigned Offset) const {
  return Text.slice(Offset, nextLine(Offset)).trim().empty();
}

unsigned SourceText::pastTrailingComment(unsigned Offset) const {
  while (true) {
    const StringRef Rest =
        Text.substr(Offset).drop_while(isHorizontalWhitespace);
    auto End = static_cast<unsigned>(Text.size() - Rest.size());
    if (Rest.starts_with("/*") && Rest.drop_front(2).contains("*/")) {
      Offset = End + static_cast<unsigned>(Rest.find("*/", 2)) + 2;
      continue;
    }
    if (!Rest.starts_with("//"))
      return Offset;
    StringRef Line;
    do {
      Line = Text.slice(End, nextLine(End)).rtrim("\r\n");
      End = nextLine(End);
    } while (Line.ends_with("\\") && End < Text.size());
    return static_cast<unsigned>(Line.end() - Text.begin());
  }
}

bool SourceText::hasComment(Span Part) const {
  for (const RawToken &Token : tokens(Part))
    if (text({std::exchange(Part.Begin, Token.End), Token.Begin}).contains('/'))
      return true;
  return false;
}

StringRef SourceText::newlineAt(unsigned Offset) const {
  const size_t Ahead = Text.find('\n', Offset);
  const size_t Break = Ahead != StringRef::npos ? Ahead : Text.rfind('\n');
  return Text.take_front(Break).ends_with("\r") ? "\r\n" : "\n";
}

bool hasDirective(ArrayRef<RawToken> Tokens) {
  return any_of(Tokens, std::mem_fn(&RawToken::isDirective));
}

std::string spell(ArrayRef<RawToken> Tokens) {
  std::string Line;
  for (const auto [Index, Each] : enumerate(Tokens)) {
    if (Index && Tokens[Index - 1].End != Each.Begin)
      Line += ' ';
    Line += Each.Text;
  }
  return Line;
}

ArrayRef<RawToken> leadingCall(ArrayRef<RawToken> Tokens) {
  int Depth = 0;
  for (size_t Index = 1; Index < Tokens.size(); ++Index) {
    Depth += (Tokens[Index].Text == "(") - (Tokens[Index].Text == ")");
    if (Depth <= 0)
      return Tokens.take_front(Index);
  }
  return Tokens;
}

std::vector<StringRef> wordsIn(StringRef Code) {
  auto InWord = [](char Letter) {
    return isAsciiIdentifierContinue(Letter, true) || !clang::isASCII(Letter);
  };
  std::vector<StringRef> Words;
  while (!(Code = Code.drop_until(InWord)).empty()) {
    const StringRef Word = Code.take_while(InWord);
    if (!clang::isDigit(Word.front()))
      Words.push_back(Word);
    Code = Code.drop_front(Word.size());
  }
  return Words;
}

} // namespace regtrim
