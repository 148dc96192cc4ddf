#pragma once

#include "regtrim/Core/ValueLayout.h"
#include "clang/AST/Decl.h"

namespace regtrim {

std::vector<std::pair<std::string, ValueLayout>>
layoutsOfParameters(const clang::FunctionDecl &Kernel);

/// Of the device variables at namespace scope.
std::map<std::string, ValueLayout>
layoutsOfVariables(const clang::ASTContext &Context);

} // namespace regtrim
