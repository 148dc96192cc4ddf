// Where a local variable holds a value that later code may read.
#pragma once

#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

/// What a piece of code does with the value that a variable had before it.
struct Flow {
  bool MayRead = false;    ///< Some path reads that value.
  bool Overwrites = false; ///< Every path that runs to its end replaces it.
};

/// The answer is exact only for a tracked variable in code without a goto.
Flow flowThrough(llvm::ArrayRef<Item> Items, const Local &Variable,
                 const FunctionView &Function);

/// Items of one block that share values of a variable with no other code.
struct Lifetime {
  const Block *In = nullptr;
  size_t First = 0;
  size_t Last = 0;

  Span span() const { return In->spanOf(First, Last); }
  const Item &first() const { return In->Items[First]; }
};

/// Cuts the uses of a tracked variable that has a Scope into the smallest
/// lifetimes, in source order. Each could have a variable of its own. A written
/// initialiser starts the first.
std::vector<Lifetime> lifetimesOf(const Local &Variable,
                                  const FunctionView &Function);

/// \p Node if it is `x = value` with the name written out, and the value
/// neither uses x nor is a braced list.
const clang::Expr *asDefinition(const clang::Stmt *Node, const Local &Variable,
                                const FunctionView &Function);

} // namespace regtrim
