// Small questions about Clang's tree, and the headers that asking them takes.
#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"

namespace regtrim {

/// Calls \p Visit on \p Root and on everything inside it, parents first.
void forEachNode(const clang::Stmt &Root,
                 llvm::function_ref<void(const clang::Stmt &)> Visit);
bool anyNode(const clang::Stmt &Root,
             llvm::function_ref<bool(const clang::Stmt &)> Matches);
/// Traverses the top-level declarations that are not in a system header.
void traverseUserCode(clang::ConstDynamicRecursiveASTVisitor &Visitor,
                      const clang::ASTContext &Context);

/// The type as \p Given, a temporary, writes it; or null.
const clang::TypeSourceInfo *typeWrittenIn(const clang::Expr *Given);
/// What \p Call gives the parameter whose name starts with \p Prefix. Null if
/// it leaves that to its default, or has no such.
const clang::Expr *argumentNamed(const clang::CXXConstructExpr &Call,
                                 llvm::StringRef Prefix);
/// The product of a number or of a list of them in braces, up to \p Most. A
/// factor that is no positive constant, and an empty list, count as \p Unknown.
int64_t constantProductOf(const clang::Expr &Numbers, int64_t Unknown,
                          int64_t Most, const clang::ASTContext &Context);
/// The variable whose name \p Node is, or null.
const clang::VarDecl *variableIn(const clang::Stmt &Node);
/// The variables that \p Node declares, if it is a declaration.
llvm::SmallVector<const clang::VarDecl *> variablesOf(const clang::Stmt &Node);
bool isKernel(const clang::FunctionDecl &Function);
bool isLoop(const clang::Stmt &Node);
/// The `)` of an `if`, a `for` or a `while`. It is invalid for any other node.
clang::SourceLocation endOfHead(const clang::Stmt *Node);
/// Whether \p Node is the `=` of a class that only copies its bytes.
bool isTrivialAssignment(const clang::Stmt &Node);
/// Whether \p Node is a call of __builtin_assume.
bool isAssumption(const clang::Stmt &Node);
/// The file's name and the line of \p Node, as in "main.cu:12".
std::string placeOf(const clang::Stmt &Node, const clang::ASTContext &Context);

} // namespace regtrim
