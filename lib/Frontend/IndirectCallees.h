// The device code that a pointer or a virtual call may enter.
#pragma once

#include "clang/AST/ASTContext.h"

#include <vector>

namespace regtrim {

/// The functions that are virtual or have their address taken. System headers
/// count too, as a wrapper such as nvstd::function runs the user's code.
std::vector<const clang::FunctionDecl *>
indirectCallees(const clang::ASTContext &Context);

} // namespace regtrim
