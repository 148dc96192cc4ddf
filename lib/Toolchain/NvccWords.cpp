// NVIDIA documents none of this. It is what `nvcc --dryrun` shows of CUDA 13.0.
#include "NvccWords.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

/// nvcc drops even a quote that one backslash has kept in the word. Only one
/// that is still escaped reaches the option.
static std::string withoutBareQuotes(StringRef Word) {
  std::string Kept;
  for (size_t At = 0; At < Word.size(); ++At)
    if (Word[At] == '\\')
      Kept += Word.substr(At++, 2);
    else if (Word[At] != '"')
      Kept += Word[At];
  return Kept;
}

std::optional<std::vector<std::string>> splitNvccOptionsFile(StringRef Text) {
  std::vector<std::string> Words;
  bool InWord = false, InQuotes = false;
  for (size_t At = 0; At < Text.size(); ++At) {
    if (!InQuotes && isSpace(Text[At])) {
      InWord = false;
      continue;
    }
    if (!std::exchange(InWord, true))
      Words.emplace_back();
    if (Text[At] == '"') {
      InQuotes = !InQuotes;
      continue;
    }
    At += Text[At] == '\\';
    if (At == Text.size())
      return std::nullopt;
    Words.back() += Text[At];
  }
  if (InQuotes)
    return std::nullopt;
  for (std::string &Word : Words)
    Word = withoutBareQuotes(Word);
  return Words;
}

std::optional<std::vector<std::string>> splitNvccVariable(StringRef Text) {
  std::vector<std::string> Words(1);
  bool InQuotes = false;
  for (const char Next : Text) {
    InQuotes ^= Next == '"';
    if (!InQuotes && (Next == ' ' || Next == '\t'))
      Words.emplace_back();
    else
      Words.back() += Next;
  }
  erase(Words, "");
  return InQuotes ? std::nullopt : std::optional(std::move(Words));
}

} // namespace regtrim
