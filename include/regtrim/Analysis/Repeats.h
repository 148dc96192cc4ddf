// Finds consecutive runs of statements that differ only in integers.
#pragma once

#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

/// A place where chunks of one shape may differ: an integer literal, or a name
/// with an optional offset, as in `i`, `i + 1` and `i - 2`.
struct NumberSite {
  const RawToken *Name = nullptr;
  const RawToken *Sign = nullptr;
  const RawToken *Literal = nullptr;
  int Magnitude = 0;

  int value() const {
    return Sign && Sign->Text == "-" ? -Magnitude : Magnitude;
  }
};

/// Consecutive chunks of a block whose tokens differ only in their numbers.
struct Repeat {
  const Block *In = nullptr;
  size_t First = 0;
  size_t Length = 0; ///< The items in each chunk.
  /// For each chunk, its number sites in order.
  std::vector<std::vector<NumberSite>> Numbers;

  size_t count() const { return Numbers.size(); }
  llvm::ArrayRef<Item> items(size_t Chunk) const {
    return llvm::ArrayRef(In->Items).slice(First + Chunk * Length, Length);
  }
  Span span(size_t Chunk) const {
    return {items(Chunk).front().Begin, items(Chunk).back().End};
  }
  Span span() const { return {span(0).Begin, span(count() - 1).End}; }
};

/// The disjoint runs of at least three sizeable chunks in \p In.
std::vector<Repeat> findRepeats(const Block &In, const SourceText &Source);

} // namespace regtrim
