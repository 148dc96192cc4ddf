#pragma once

#include "regtrim/Frontend/Parser.h"
#include "clang/AST/Decl.h"

namespace regtrim {

enum class Search : char { UserFiles, Everywhere };

/// Every function definition and instantiation that is not a lambda's.
std::vector<const clang::FunctionDecl *> definitionsIn(const ParsedUnit &Parsed,
                                                       Search Where);

FunctionId idOf(const clang::FunctionDecl &Definition);

/// Where the function's name is written.
Location locate(const clang::FunctionDecl &Function);
Location locate(clang::SourceLocation Loc, const clang::ASTContext &Context);

bool isKernel(const clang::FunctionDecl &Function);
bool runsOnHost(const clang::FunctionDecl &Function);

/// Why the definition must not be edited, or empty.
std::string whyNotEditable(const clang::FunctionDecl &Definition,
                           const ParsedUnit &Parsed);

} // namespace regtrim
