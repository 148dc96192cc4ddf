// What host code does to a Kokkos policy between making it and launching it.
#pragma once

#include "Policies.h"

namespace regtrim {

/// The argument of \p Launch that is its policy, or its count.
const clang::Expr &policyOf(const PolicyCall &Launch);

/// The policy on which \p Given sets scratch sizes, or else \p Given.
const clang::Expr &withoutScratchSizes(const clang::Expr &Given);

struct PolicyOrigin {
  /// Kokkos's own constructor. Null if any build may change more than the
  /// scratch sizes afterwards.
  const clang::CXXConstructExpr *Made = nullptr;
  bool MayGetScratch = true;
};

PolicyOrigin originOfPolicy(const PolicyCall &Launch, const UnitText &Unit);

/// \p Value, if it is positive and the same in every run and build.
std::optional<uint64_t> fixedSizeOf(const clang::Expr &Value,
                                    const PolicyCall &Launch,
                                    const UnitText &Unit);

} // namespace regtrim
