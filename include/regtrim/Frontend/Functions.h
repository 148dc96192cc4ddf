// Finds, names and locates the functions of a unit.
#pragma once

#include "regtrim/Frontend/Parser.h"
#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/FunctionText.h"
#include "clang/AST/Decl.h"

namespace regtrim {

enum class Within : char { UserFiles, Everywhere };

/// Every function definition and instantiation, with the user's lambdas.
std::vector<const clang::FunctionDecl *> definitionsIn(const ParsedUnit &Parsed,
                                                       Within Where);

FunctionId idOf(const clang::FunctionDecl &Definition, const UnitText &Unit);

/// Where the function's name is written.
Location locate(const clang::FunctionDecl &Function);
Location locate(clang::SourceLocation Loc, const clang::ASTContext &Context);

unsigned lastLineOf(const clang::FunctionDecl &Definition);

bool runsOnHost(const clang::FunctionDecl &Function);

Legality checkEditable(const clang::FunctionDecl &Definition,
                       const ParsedUnit &Parsed);

/// Whether its body is all that keeps it from being edited.
bool takesOnlyCap(const clang::FunctionDecl &Definition,
                  const ParsedUnit &Parsed);

} // namespace regtrim
