#include "regtrim/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/JSON.h"

#include <cmath>

using namespace llvm;

namespace regtrim {

StringRef withoutByteOrderMark(StringRef Text) {
  Text.consume_front(ByteOrderMark);
  return Text;
}

std::string asUtf8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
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

} // namespace regtrim
