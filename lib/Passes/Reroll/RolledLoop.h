// Writes the loop that takes the place of repeated chunks.
#pragma once

#include "regtrim/Analysis/Repeats.h"
#include "regtrim/Passes/PassContext.h"

namespace regtrim {

constexpr llvm::StringLiteral LoopComment =
    "// Kept as a loop, so that no chunk holds registers for a later one.";

/// A number in which the chunks do differ.
struct Column {
  size_t Position = 0;
  /// The sign varies too, so `+ value` takes the place of sign and literal.
  bool IsOffset = false;
  std::vector<int> Values;
};

/// The comments between a chunk and the line of the statement before it.
llvm::StringRef titleOf(const Repeat &Run, size_t Chunk,
                        const SourceText &Source);

/// The first chunk becomes the body, and the others go.
void writeLoop(const Repeat &Run, llvm::ArrayRef<Column> Columns,
               const PassContext &Ctx, EditBuilder &Edits);

} // namespace regtrim
