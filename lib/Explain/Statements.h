// Reads from the AST what each statement of a function reads and writes.
#pragma once

#include "regtrim/Explain/KernelSource.h"
#include "clang/AST/Decl.h"

namespace regtrim {

/// Those of the body and of a constructor's initialisers, but not of the
/// lambdas in them. Their files are left empty.
std::vector<StatementFacts> statementsOf(const clang::FunctionDecl &Definition);

/// 0 if that is not a constant.
int bytesOf(clang::QualType Type, const clang::ASTContext &Context);

} // namespace regtrim
