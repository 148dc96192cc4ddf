// Writes a constant power as products and roots.
#pragma once

#include "regtrim/Analysis/MathCalls.h"
#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// Whether \p Power, a call to pow, has such a form here.
Legality checkCheapPower(const clang::CallExpr &Power, const PassContext &Ctx);

/// A long product is left to a helper, which this declares on first need.
class PowerWriter {
public:
  PowerWriter(const PassContext &Ctx, EditBuilder &Edits)
      : Ctx(Ctx), Edits(Edits) {}

  /// What stands for \p Power, once its base reads \p Base.
  std::string write(const clang::CallExpr &Power, std::string Base);

private:
  const std::string &helper();

  const PassContext &Ctx;
  EditBuilder &Edits;
  std::string Helper;
};

} // namespace regtrim
