// Gets Clang past code that only nvcc accepts.
#pragma once

#include "clang/Basic/SourceLocation.h"

#include <set>

namespace clang {
class CompilerInstance;
class Diagnostic;
} // namespace clang

namespace regtrim {

/// Whether the AST means what it does to nvcc, in spite of \p Error.
bool leavesAstIntact(const clang::Diagnostic &Error);

/// Whether \p Error objects to a function that is declared `__host__
/// __device__`, and then defined without those words.
bool isUnmarkedDefinition(const clang::Diagnostic &Error);

/// Makes the functions whose names are at \p Names `__host__ __device__`. The
/// places are from an earlier parse of the same text.
void markForBothSides(clang::CompilerInstance &Compiler,
                      std::set<clang::SourceLocation> Names);

} // namespace regtrim
