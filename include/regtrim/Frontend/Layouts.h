// How a kernel's parameters and the device's variables lie in memory.
#pragma once

#include "regtrim/Core/ValueLayout.h"
#include "clang/AST/Decl.h"

#include <set>

namespace regtrim {

std::vector<std::pair<std::string, ValueLayout>>
layoutsOfParameters(const clang::FunctionDecl &Kernel);

/// Covers the device variables at namespace scope.
std::map<std::string, ValueLayout>
layoutsOfVariables(const clang::ASTContext &Context);

/// The bare names of the device variables that are not const, so that the host
/// or an earlier launch may set them.
std::set<std::string> settableVariables(clang::ASTContext &Context);

} // namespace regtrim
