// Groups the statements of a block by the variables that they share.
#include "regtrim/Analysis/Chunks.h"

#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

const ItemRange *chunkAround(ArrayRef<ItemRange> Chunks, ItemRange Life) {
  const ItemRange *Found = partition_point(
      Chunks, [&](ItemRange Chunk) { return Chunk.Last < Life.First; });
  return Found != Chunks.end() && Found->contains(Life) ? Found : nullptr;
}

bool fitsInChunks(const BlockVariable &Each, ArrayRef<ItemRange> Chunks) {
  return all_of(Each.Lives,
                [&](ItemRange Life) { return chunkAround(Chunks, Life); });
}

size_t lastItemNeeding(const Local &Variable) {
  const Block &Scope = *Variable.Scope;
  if (!Variable.isTracked())
    return Scope.Items.size() - 1;
  return Scope.indexAt(Variable.Uses.empty() ? Variable.Offset
                                             : Variable.Uses.back().Offset);
}

bool canGoInBraces(const Item &Statement) {
  return !Statement.Opaque && !Statement.Labelled && !Statement.HoldsLambda &&
         all_of(Statement.Statements, [](const Stmt *Node) {
           const auto *List = dyn_cast<DeclStmt>(Node);
           return !List || all_of(List->decls(), [](const Decl *Each) {
             return isa<VarDecl>(Each) && !isa<DecompositionDecl>(Each);
           });
         });
}

bool isBareBlock(const Item &Statement) {
  return Statement.only<CompoundStmt>() && Statement.Blocks.size() == 1;
}

namespace {

std::vector<ItemRange> merged(std::vector<ItemRange> Ranges) {
  sort(Ranges);
  std::vector<ItemRange> Result;
  for (const ItemRange Range : Ranges)
    if (!Result.empty() && Range.First <= Result.back().Last)
      Result.back().Last = std::max(Result.back().Last, Range.Last);
    else
      Result.push_back(Range);
  return Result;
}

size_t chunksUsed(const BlockVariable &Each, ArrayRef<ItemRange> Chunks) {
  SmallPtrSet<const ItemRange *, 8> Used;
  for (const ItemRange Life : Each.Lives)
    Used.insert(chunkAround(Chunks, Life));
  return Used.size();
}

struct ChunkFinder {
  const Block &In;
  ArrayRef<BlockVariable> Variables;
  const SourceText &Source;
  std::vector<ItemRange> Chunks;

  ArrayRef<Item> itemsOf(ItemRange Range) const {
    return ArrayRef(In.Items).slice(Range.First, Range.Last - Range.First + 1);
  }

  /// Braces get lines of their own, so a chunk must have its lines to itself.
  bool canEnclose(ItemRange Range) const {
    const Span Text = In.spanOf(Range.First, Range.Last);
    return all_of(itemsOf(Range), canGoInBraces) &&
           Source.startsLine(Text.Begin) &&
           Source.endsLine(Source.pastTrailingComment(Text.End));
  }

  /// Extends \p Range to whole lines, and over the first life of each variable
  /// that starts in it.
  ItemRange closure(ItemRange Range, bool OnlyInPlace) const {
    while (Range.First && !Source.startsLine(In.Items[Range.First].Begin))
      --Range.First;
    for (size_t Before = ~size_t{0}; Before != Range.Last;) {
      Before = Range.Last;
      if (Before + 1 < In.Items.size() &&
          !Source.startsLine(In.Items[Before + 1].Begin))
        ++Range.Last;
      for (const BlockVariable &Each : Variables)
        if ((Each.StaysInPlace || !OnlyInPlace) &&
            Range.contains(Each.Lives[0].First))
          Range.Last = std::max(Range.Last, Each.Lives[0].Last);
    }
    return Range;
  }

  /// The lives of a reused variable mark out chunks. The most reused goes
  /// first, and no later one may join what an earlier one keeps apart.
  void addFromReuse() {
    auto Reused = to_vector(make_pointer_range(
        make_filter_range(Variables, [](const BlockVariable &Each) {
          return Each.Lives.size() > 1;
        })));
    stable_sort(Reused, [](const BlockVariable *A, const BlockVariable *B) {
      return A->Lives.size() > B->Lives.size();
    });
    std::vector<const BlockVariable *> Accepted;
    for (const BlockVariable *Next : Reused) {
      std::vector<ItemRange> Ranges = Chunks;
      append_range(Ranges, Next->Lives);
      for (ItemRange &Range : Ranges = merged(Ranges))
        Range = closure(Range, /*OnlyInPlace=*/true);
      Ranges = merged(Ranges);
      const bool Joins = any_of(Accepted, [&](const BlockVariable *Each) {
        return chunksUsed(*Each, Ranges) < chunksUsed(*Each, Chunks);
      });
      if (Joins || chunksUsed(*Next, Ranges) < 2 ||
          !all_of(Ranges, [&](ItemRange Range) { return canEnclose(Range); }))
        continue;
      Accepted.push_back(Next);
      Chunks = std::move(Ranges);
    }
  }

  bool endsParagraph(size_t Index) const {
    return Index + 1 == In.Items.size() || In.Items[Index + 1].OpensParagraph;
  }

  /// Paragraphs whose variables nothing else uses.
  void addFromParagraphs() {
    std::vector<ItemRange> Found;
    for (size_t First = 0; First < In.Items.size(); ++First) {
      if (First && !endsParagraph(First - 1))
        continue;
      ItemRange Range = {First, First};
      size_t Paragraphs = 0;
      while (
          !endsParagraph((Range = closure(Range, /*OnlyInPlace=*/false)).Last))
        ++Range.Last;
      for (size_t Index = First; Index <= Range.Last; ++Index)
        Paragraphs += endsParagraph(Index);
      const bool IsRest = Paragraphs > 1 && Range.Last + 1 == In.Items.size();
      const bool Declares = any_of(Variables, [&](const BlockVariable &Each) {
        return Range.contains(Each.Lives[0].First);
      });
      const bool Free = none_of(Chunks, [&](ItemRange Chunk) {
        return Chunk.First <= Range.Last && Range.First <= Chunk.Last;
      });
      if (Range.Last == First || IsRest || !Declares || !Free ||
          any_of(itemsOf(Range), isBareBlock) || !canEnclose(Range))
        continue;
      Found.push_back(Range);
      First = Range.Last;
    }
    // One chunk is independent of nothing.
    if (Found.size() + Chunks.size() + count_if(In.Items, isBareBlock) < 2)
      return;
    append_range(Chunks, Found);
    sort(Chunks);
  }

  /// Dropping a chunk can leave a variable of another without a place.
  void dropUnusable() {
    for (size_t Before = 0; Before != Chunks.size();) {
      Before = Chunks.size();
      const std::vector<ItemRange> Current = Chunks;
      erase_if(Chunks, [&](ItemRange Chunk) {
        bool Declares = false;
        for (const BlockVariable &Each : Variables) {
          if (none_of(Each.Lives, [&](ItemRange Life) {
                return Chunk.contains(Life.First);
              }))
            continue;
          const bool Fits = fitsInChunks(Each, Current);
          if (!Fits && Each.StaysInPlace && Chunk.contains(Each.Lives[0].First))
            return true;
          Declares |= Fits;
        }
        return !Declares;
      });
    }
  }
};

} // namespace

std::vector<ItemRange> findChunks(const Block &In,
                                  ArrayRef<BlockVariable> Variables,
                                  const SourceText &Source) {
  ChunkFinder Finder = {In, Variables, Source, {}};
  Finder.addFromReuse();
  if (!In.Parent || !isBareBlock(In.Parent->itemAt(In.Begin)))
    Finder.addFromParagraphs();
  Finder.dropUnusable();
  return std::move(Finder.Chunks);
}

} // namespace regtrim
