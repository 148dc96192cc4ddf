// Small operations on text that LLVM lacks.
#include "regtrim/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/JSON.h"

#include <cmath>

using namespace llvm;

namespace regtrim {

StringRef withoutByteOrderMark(StringRef Text) {
  Text.consume_front(ByteOrderMark);
  return Text;
}

bool isInWord(char Letter) { return isAlnum(Letter) || Letter == '_'; }

std::string asUtf8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

std::string fromBase64(StringRef Text) {
  std::vector<char> Bytes;
  return errorToBool(decodeBase64(Text, Bytes))
             ? ""
             : std::string(Bytes.begin(), Bytes.end());
}

bool matchesGlob(StringRef Pattern, StringRef Text) {
  const auto Glob = expectedToOptional(GlobPattern::create(Pattern));
  return Glob && Glob->match(Text);
}

std::string counted(size_t Count, StringRef Noun, StringRef Plural) {
  if (Count == 1)
    return ("1 " + Noun).str();
  return (Twine(Count) + " " + (Plural.empty() ? Noun + "s" : Twine(Plural)))
      .str();
}

std::string percent(int Part, int Whole) {
  return itostr(std::lround(100.0 * Part / Whole)) + "%";
}

std::string suggestionFor(StringRef Typed, ArrayRef<StringRef> Known) {
  auto Distance = [&](StringRef Word) {
    const unsigned Edits = Typed.edit_distance_insensitive(Word);
    const bool Abbreviates =
        Typed.size() > 3 && Word.starts_with_insensitive(Typed);
    return Abbreviates ? std::min(Edits, 2U) : Edits;
  };
  const StringRef *Nearest = min_element(Known, [&](StringRef A, StringRef B) {
    return Distance(A) < Distance(B);
  });
  if (Nearest != Known.end() &&
      Distance(*Nearest) <= (Nearest->size() + 3) / 3 + (Typed.size() > 8))
    return "did you mean '" + Nearest->str() + "'?";
  return "expected one of " + join(Known, ", ");
}

} // namespace regtrim
