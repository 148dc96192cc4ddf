// Finds the runs of statements that could each go in braces of their own.
#pragma once

#include "regtrim/Analysis/Lifetimes.h"

namespace regtrim {

/// The items First to Last of a block.
struct ItemRange {
  size_t First = 0;
  size_t Last = 0;
  auto operator<=>(const ItemRange &) const = default;
  bool contains(size_t Index) const { return First <= Index && Index <= Last; }
  bool contains(ItemRange Inner) const {
    return First <= Inner.First && Inner.Last <= Last;
  }
};

/// A variable that one block must declare.
struct BlockVariable {
  const Local *Variable = nullptr;
  std::vector<ItemRange> Lives;
  /// Its declaration starts the first life, and stays where it is.
  bool StaysInPlace = false;
};

/// The independent chunks of \p In: disjoint ranges, in order, that can each go
/// in braces. If a declaration stays in one, each of its lives is in some
/// chunk.
std::vector<ItemRange> findChunks(const Block &In,
                                  llvm::ArrayRef<BlockVariable> Variables,
                                  const SourceText &Source);

/// The chunk that holds all of \p Life, or null.
const ItemRange *chunkAround(llvm::ArrayRef<ItemRange> Chunks, ItemRange Life);

bool fitsInChunks(const BlockVariable &Each, llvm::ArrayRef<ItemRange> Chunks);

/// The last item of its block that needs \p Variable to exist.
size_t lastItemNeeding(const Local &Variable);

/// Whether new braces around \p Statement would hide nothing but
/// variables.
bool canGoInBraces(const Item &Statement);

bool isBareBlock(const Item &Statement);

} // namespace regtrim
