// The device code of a library that a pointer or a virtual call may enter.
#pragma once

#include "clang/AST/ASTContext.h"

#include <vector>

namespace regtrim {

/// The functions in system headers that are virtual or have their address
/// taken. A wrapper such as nvstd::function runs the user's code from there.
std::vector<const clang::FunctionDecl *>
libraryCallbacks(const clang::ASTContext &Context);

} // namespace regtrim
