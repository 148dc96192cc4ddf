// The variables that could move to shared memory.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// A variable that could live in shared memory.
struct SharedValue {
  enum class Kind : char { Array, Scalar, Uniform } Is = Kind::Scalar;
  const Local *Variable = nullptr;
  int Bytes = 0;      ///< Of one copy.
  double Benefit = 0; ///< Registers held, times how long, over how often used.
};

/// The most that the variable takes in any build.
int largestSizeOf(const clang::VarDecl &Decl, const FunctionView &Function);

/// The most deserving first within each kind. A uniform value is also listed as
/// a scalar. With \p OnlyArrays, nothing else is listed or refused.
std::vector<SharedValue> findSharedValues(PassContext &Ctx,
                                          bool OnlyArrays = false);

} // namespace regtrim
