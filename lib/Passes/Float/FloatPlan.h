#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

using Replacements = std::map<Span, std::string>;

/// The edits after which no operation of one expression is in double.
struct FloatPlan {
  Replacements Changes;
  /// Powers that become products of floats.
  std::set<const clang::CallExpr *> Powers;
  /// Why the expression must stay as it is, or empty.
  llvm::StringRef Obstacle;
};

FloatPlan planInFloat(const clang::Expr &Root, const Site &At);

} // namespace regtrim
