// Compares the statements of a block by their tokens.
#include "regtrim/Analysis/Repeats.h"

using namespace llvm;

namespace regtrim {

constexpr size_t FewestChunks = 3;
constexpr unsigned FewestTokensInChunk = 32;

/// The value of a decimal literal whose type is int.
static std::optional<int> plainInteger(const RawToken &Token) {
  int Value = 0;
  if (Token.Kind != clang::tok::numeric_constant ||
      (Token.Text.size() > 1 && Token.Text.front() == '0') ||
      Token.Text.getAsInteger(10, Value))
    return std::nullopt;
  return Value;
}

/// \p Tokens without the numbers of their numbers, which go to \p Numbers.
static std::string shapeOf(ArrayRef<RawToken> Tokens,
                           std::vector<NumberSite> &Numbers) {
  std::string Shape;
  while (!Tokens.empty()) {
    const RawToken &Token = Tokens.consume_front();
    if (const auto Value = plainInteger(Token)) {
      Numbers.push_back({.Literal = &Token, .Magnitude = *Value});
      Shape += "0\n";
      continue;
    }
    Shape += (Token.Text + "\n").str();
    if (!Token.isWord())
      continue;
    Numbers.push_back({.Name = &Token});
    if (Tokens.size() < 2 || !is_contained({"+", "-"}, Tokens[0].Text))
      continue;
    if (const auto Value = plainInteger(Tokens[1])) {
      Numbers.back() = {&Token, &Tokens[0], &Tokens[1], *Value};
      Tokens = Tokens.drop_front(2);
    }
  }
  return Shape;
}

/// The run that starts at item \p First and covers the most, without its
/// numbers.
static Repeat longestAt(const Block &In, size_t First,
                        ArrayRef<size_t> Shapes) {
  Repeat Best = {&In, First};
  const ArrayRef<size_t> Rest = Shapes.drop_front(First);
  unsigned Tokens = 0;
  for (size_t Length = 1; Length * FewestChunks <= Rest.size(); ++Length) {
    Tokens += In.Items[First + Length - 1].Tokens;
    size_t Count = 1;
    while ((Count + 1) * Length <= Rest.size() &&
           Rest.slice(Count * Length, Length) == Rest.take_front(Length))
      ++Count;
    if (Count >= FewestChunks && Tokens >= FewestTokensInChunk &&
        Count * Length > Best.count() * Best.Length) {
      Best.Length = Length;
      Best.Numbers.resize(Count);
    }
  }
  return Best;
}

std::vector<Repeat> findRepeats(const Block &In, const SourceText &Source) {
  StringMap<size_t> ShapeIds;
  std::vector<size_t> Shapes;
  for (const Item &Each : In.Items) {
    std::vector<NumberSite> Unused;
    Shapes.push_back(
        ShapeIds
            .try_emplace(shapeOf(Source.tokens(Each), Unused), ShapeIds.size())
            .first->second);
  }
  std::vector<Repeat> Found;
  for (size_t First = 0; First < Shapes.size();) {
    Repeat Run = longestAt(In, First, Shapes);
    First += std::max<size_t>(1, Run.count() * Run.Length);
    for (size_t Chunk = 0; Chunk < Run.count(); ++Chunk)
      shapeOf(Source.tokens(Run.span(Chunk)), Run.Numbers[Chunk]);
    if (Run.count())
      Found.push_back(std::move(Run));
  }
  return Found;
}

} // namespace regtrim
