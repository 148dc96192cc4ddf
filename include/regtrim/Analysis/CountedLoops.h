// The loops of a function, and how often each can run.
#pragma once

#include "regtrim/Analysis/FunctionView.h"
#include "regtrim/Analysis/Origins.h"

#include <deque>

namespace regtrim {

/// The values from Low to High.
struct Interval {
  int64_t Low = 0, High = 0;
};

struct Loop {
  const clang::Stmt *Node = nullptr;
  const Loop *Outer = nullptr;
  bool Innermost = true;
  /// What a `for` steps and tests, or null.
  const clang::VarDecl *Counter = nullptr;
  /// The most iterations, if their number is a constant once the function is
  /// inlined and the loops in Needs are unrolled.
  std::optional<int64_t> Trips;
  Interval Counts;
  std::vector<const Loop *> Needs;
  /// Trips rests on what the callers pass.
  bool NeedsInlining = false;
};

/// The loops that every architecture and instantiation has, outside lambdas,
/// each before those inside it.
std::deque<Loop> loopsOf(const FunctionView &Function, Origins &Values);

} // namespace regtrim
