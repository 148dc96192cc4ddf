// Guards LLVM's JSON parser against deep nesting.
#include "regtrim/Support/Json.h"

#include "regtrim/Support/Error.h"

using namespace llvm;

namespace regtrim {

/// The parser recurses.
static bool nestsTooDeeply(StringRef Text) {
  constexpr int MostLevels = 256;
  int Depth = 0;
  bool InString = false;
  for (size_t At = 0; At < Text.size() && Depth <= MostLevels; ++At) {
    const char Next = Text[At];
    if (Next == '\\')
      ++At;
    else if (Next == '"')
      InString = !InString;
    else if (!InString)
      Depth += (Next == '[' || Next == '{') - (Next == ']' || Next == '}');
  }
  return Depth > MostLevels;
}

Expected<json::Value> parseJson(StringRef Text) {
  if (nestsTooDeeply(Text))
    return failure("it is nested too deeply");
  return json::parse(withoutByteOrderMark(Text));
}

} // namespace regtrim
