// Lambdas as functions of their own: where they are written, and which side
// compiles them.
#pragma once

#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/UnitText.h"
#include "clang/AST/ASTLambda.h"

namespace regtrim {

/// A lambda in device code is edited by itself from this many tokens on.
/// A smaller one moves with the statement that holds it.
constexpr size_t SmallestOwnLambda = 60;

/// The function that \p Lambda is written in. Null at namespace or class scope,
/// or if \p Lambda is no lambda's call operator.
const clang::FunctionDecl *functionAround(const clang::FunctionDecl &Lambda);

/// Its call operator or, if it is generic, each instantiation of that.
llvm::SmallVector<const clang::FunctionDecl *>
definitionsOf(const clang::LambdaExpr &Lambda);

/// Whether the lambda of the class \p Closure is converted to a pointer.
bool becomesPointer(const clang::CXXRecordDecl &Closure);

/// The start of the definition's text, which for a lambda is its `[`.
clang::SourceLocation beginOf(const clang::FunctionDecl &Function);

/// Tells \p Lambda from the others of its file, in the same way in every build
/// and after any edit.
std::string numberInFile(const clang::FunctionDecl &Lambda,
                         const UnitText &Unit);

/// How many tokens \p Body has; 0 outside the user's files.
size_t tokensIn(const clang::Stmt &Body, const UnitText &Unit);

/// The function whose qualifiers say which side compiles \p Function. A lambda
/// that has none goes by the function around it.
const clang::FunctionDecl &qualifiedAs(const clang::FunctionDecl &Function);

/// The class by which Kokkos tells \p Operator from the other call operators of
/// its class, or null.
const clang::CXXRecordDecl *tagOf(const clang::FunctionDecl &Operator);

} // namespace regtrim
