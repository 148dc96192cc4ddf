// Matches the token patterns of types, class heads and macro arguments.
#include "DeclaratorShapes.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

bool isWholeArgument(const RawToken &Word, ArrayRef<RawToken> Statement) {
  const ptrdiff_t At = &Word - Statement.begin();
  return At > 1 && &Word != &Statement.back() &&
         is_contained({")", ","}, Statement[At + 1].Text) &&
         (Statement[At - 1].Text == "," ||
          (Statement[At - 1].Text == "(" && Statement[At - 2].isWord() &&
           Statement[At - 2].Text != "sizeof"));
}

/// Whether \p Tokens end as `Array<int, 3>` does.
static bool endsInTemplateArguments(ArrayRef<RawToken> Tokens) {
  int Depth = 0;
  for (const RawToken &Each : reverse(Tokens)) {
    if (is_contained({">", ">>", ">>>"}, Each.Text))
      Depth += static_cast<int>(Each.Text.size());
    if (!Depth || is_contained({";", "{", "}", "=", "<<<"}, Each.Text))
      return false;
    if (Each.Text == "<" && !--Depth)
      return true;
  }
  return false;
}

bool endsInType(ArrayRef<RawToken> Tokens) {
  if (Tokens.back().isWord())
    return !is_contained({"return", "else", "case"}, Tokens.back().Text);
  while (Tokens.size() > 1 && is_contained({"*", "&"}, Tokens.back().Text))
    Tokens.consume_back();
  if (Tokens.size() < 2 || !Tokens.back().isWord())
    return endsInTemplateArguments(Tokens);
  while (Tokens.size() > 3 && Tokens.end()[-2].Text == "::")
    Tokens = Tokens.drop_back(2);
  const RawToken &Before = Tokens.end()[-2];
  return (Before.isWord() && Before.Text != "return") || Before.isDirective() ||
         is_contained({";", "{", "}"}, Before.Text);
}

bool endsInClassHead(ArrayRef<RawToken> Tokens) {
  for (const RawToken &Each : reverse(Tokens)) {
    if (is_contained({"struct", "class", "union", "enum"}, Each.Text))
      return true;
    if (is_contained({";", "{", "}", ":", "?"}, Each.Text))
      break;
  }
  return false;
}

} // namespace regtrim
