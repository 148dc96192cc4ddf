#include "regtrim/Support/Suggestion.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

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
