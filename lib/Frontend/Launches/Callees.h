// Which kernels a mention of one may stand for in another build.
#pragma once

#include "regtrim/Analysis/FixedValues.h"

namespace regtrim {

/// The bare names of those among \p Kernels that \p Ref may come to name in
/// place of its own. \p Call is null unless it is a `<<<...>>>` of \p Ref.
std::set<std::string>
otherCallees(const clang::DeclRefExpr &Ref, const clang::CallExpr *Call,
             llvm::ArrayRef<const clang::FunctionDecl *> Kernels,
             FixedValues &Fixed, const UnitText &Unit);

} // namespace regtrim
