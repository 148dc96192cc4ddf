// Estimates where in a function the most registers are live.
#pragma once

#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

/// A rough count of the registers that are live along a function's text: its
/// variables, and the elements that it loads more than once. It ranks places,
/// and predicts no figure of the compiler's.
class Pressure {
public:
  explicit Pressure(const FunctionView &Function);

  int peakIn(Span Part) const;

private:
  /// How the count changes at each offset.
  std::map<unsigned, int> Changes;
};

} // namespace regtrim
