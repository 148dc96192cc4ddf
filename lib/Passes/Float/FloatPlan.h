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

FloatPlan planInFloat(const clang::Expr &Root, const PassContext &Ctx);

} // namespace regtrim
