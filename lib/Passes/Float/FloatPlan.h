// Works out the edits that put one expression in float.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

using Replacements = std::map<Span, std::string>;

/// The edits after which no operation of one expression is in double.
struct FloatPlan {
  Replacements Changes;
  /// Powers that become products of floats.
  std::set<const clang::CallExpr *> Powers;
  /// Refused if the expression must stay as it is.
  Legality Allowed = legal();
};

/// With a \p Generic name, such as `T`, it is in that type and not in float.
FloatPlan planInFloat(const clang::Expr &Root, const PassContext &Ctx,
                      llvm::StringRef Generic = "");

} // namespace regtrim
