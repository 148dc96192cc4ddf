// Lexes a file for its comments.
#include "regtrim/Source/Comments.h"

#include "clang/Lex/Lexer.h"
#include "llvm/TargetParser/Triple.h"

using namespace clang;

namespace regtrim {

LangOptions languageOfText() {
  LangOptions Language;
  std::vector<std::string> Includes;
  LangOptions::setLangDefaults(Language, Language::CUDA, llvm::Triple(),
                               Includes, LangStandard::lang_gnucxx20);
  return Language;
}

std::vector<Span> commentsIn(const std::string &Text) {
  const LangOptions Language = languageOfText();
  Lexer Raw(SourceLocation(), Language, Text.data(), Text.data(),
            Text.data() + Text.size());
  Raw.SetCommentRetentionState(true);
  std::vector<Span> Comments;
  for (Token Next; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);)
    if (const auto End =
            static_cast<unsigned>(Raw.getBufferLocation() - Text.data());
        Next.is(tok::comment))
      Comments.push_back({End - Next.getLength(), End});
  return Comments;
}

std::optional<Span> linesWithComment(const SourceText &Source,
                                     StringRef Comment, Span Code) {
  const unsigned Gap = Source.tokenBefore(Code.Begin).End;
  const size_t At = Source.text({Gap, Code.Begin}).rfind(Comment);
  if (At == StringRef::npos || !Source.endsLine(Code.End))
    return std::nullopt;
  const unsigned End = Source.nextLine(Code.End);
  const unsigned Begin = Gap + static_cast<unsigned>(At);
  return Span{Source.startsLine(Begin) ? Source.lineStart(Begin) : Begin,
              Source.endsLine(End) ? Source.nextLine(End) : End};
}

} // namespace regtrim
