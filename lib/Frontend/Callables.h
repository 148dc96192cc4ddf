// What the index calls lambdas and function objects.
#pragma once

#include "regtrim/Frontend/Parser.h"
#include "regtrim/Source/AstQueries.h"

namespace regtrim {

/// By the class of a lambda: the string that is passed with it, or else the
/// variable that holds it.
std::map<const clang::Decl *, std::string>
labelsOfLambdas(const ParsedUnit &Parsed);

/// \p Class as it stands in a demangled name.
std::string demangledNameOf(const clang::CXXRecordDecl &Class);

/// The function that the lambda is written in, past other lambdas, or else the
/// class of \p Call. The name is qualified, and has no template arguments.
std::string ownerOf(const clang::FunctionDecl &Call);

} // namespace regtrim
