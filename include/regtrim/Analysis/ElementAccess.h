// The array classes of Kokkos, RAJA and AMReX, whose `a(i, j)` counts as a
// subscript.
#pragma once

#include "clang/AST/ExprCXX.h"

namespace regtrim {

/// Whether \p Callee only finds, or loads, one element of such an array.
bool isElementAccessor(const clang::FunctionDecl &Callee);

/// \p Node as a call of one, whose first argument is the array; or null.
const clang::CXXOperatorCallExpr *asElementAccess(const clang::Stmt *Node);

} // namespace regtrim
