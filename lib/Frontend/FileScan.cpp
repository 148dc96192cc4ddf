// Scans the tokens of a file.
#include "regtrim/Frontend/FileScan.h"

#include "regtrim/Frontend/NameUses.h"
#include "regtrim/Source/Comments.h"
#include "regtrim/Source/SourceText.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

/// Whether the test of an #if or #elif fails for every compiler but CUDA's.
static bool asksForCuda(ArrayRef<RawToken> Parts) {
  if (Parts.size() < 2 || Parts.front().Text.ends_with("ndef"))
    return false;
  return all_of(Parts.drop_front(), [](const RawToken &Part) {
    return is_contained({"defined", "(", ")", "||", "&&", "__CUDACC__",
                         "__NVCC__", "__CUDA__", "__CUDA_ARCH__", "__HIPCC__"},
                        Part.Text);
  });
}

static bool hasIncludeGuard(ArrayRef<RawToken> Tokens) {
  Tokens = Tokens.drop_while(
      [](const RawToken &Each) { return Each.Is == Directive::Other; });
  return Tokens.size() > 2 && Tokens[0].Is == Directive::If &&
         Tokens[1].Is == Directive::Define &&
         Tokens.back().Is == Directive::Endif;
}

bool FileScan::isCudaOnly(unsigned Line) const {
  return any_of(CudaOnly, [&](std::pair<unsigned, unsigned> Lines) {
    return Lines.first <= Line && Line <= Lines.second;
  });
}

FileScan scanFile(const std::string &Text, const StringSet<> &Names) {
  const SourceText Source("", Text, languageOfText());
  FileScan Result;
  // For each open #if, the line at which its branch began if only CUDA takes
  // it.
  std::vector<unsigned> Open;
  const size_t Guards = hasIncludeGuard(Source.tokens());
  unsigned Line = 1, Counted = 0;
  for (const RawToken &Token : Source.tokens()) {
    Line += Source.text({std::exchange(Counted, Token.Begin), Token.Begin})
                .count('\n');
    if ((Token.Is == Directive::Else || Token.Is == Directive::Endif) &&
        !Open.empty()) {
      if (Open.back())
        Result.CudaOnly.emplace_back(Open.back(), Line);
      Open.pop_back();
    }
    if (Token.Is == Directive::If || Token.Is == Directive::Else)
      Open.push_back(asksForCuda(Token.Parts) ? Line : 0);
    if (Token.Is == Directive::Include && Token.Parts.size() > 1) {
      const StringRef Rest = Source.text({Token.Parts[1].Begin, Token.End});
      const bool IsSpelled = Rest.starts_with("\"") || Rest.starts_with("<");
      Result.Includes.push_back(
          {IsSpelled ? Rest.slice(1, Rest.find_first_of("\">", 1)).str() : "",
           Line, Open.size() > Guards});
      continue;
    }
    if (Token.Is == Directive::Define && Token.Parts.size() > 1)
      Result.Macros.push_back(Token.Parts[1].Text.str());
    for (const RawToken &Word :
         Token.isDirective() ? ArrayRef(Token.Parts) : ArrayRef(Token)) {
      Result.Pastes |= Word.Text == "##" || isSystemPasteMacro(Word.Text);
      if (Word.isWord() && Names.contains(Word.Text) &&
          all_of(Open, std::logical_not()))
        Result.Mentions.try_emplace(Word.Text.str(), Line);
    }
  }
  return Result;
}

} // namespace regtrim
