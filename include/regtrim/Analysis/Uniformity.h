// What all the threads of a block have in common: values, and places that they
// all reach.
#pragma once

#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

/// The variables to which every thread of a block gives one and the same value,
/// in every build. \p Kernel must be one: a helper's arguments may differ.
llvm::DenseSet<const Local *> uniformVariables(const FunctionView &Kernel);

/// The start of the first statement of the body after which some threads may
/// not reach a new barrier.
std::optional<unsigned> firstDivergence(const FunctionView &Kernel);

} // namespace regtrim
