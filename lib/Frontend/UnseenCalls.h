// The calls that another build may make from code that this build compiles too.
#pragma once

#include "regtrim/Source/UnitText.h"
#include "clang/AST/Decl.h"
#include "llvm/ADT/StringMap.h"

#include <set>

namespace regtrim {

class UnseenCalls {
public:
  UnseenCalls(const clang::ASTContext &Context, const UnitText &Unit);

  /// Whether a template names \p Function at a place where no instantiation of
  /// this build does, or an alias may send it the call of another.
  bool mayReach(const clang::FunctionDecl &Function) const;

private:
  struct Finder;
  /// By name, the places in the text of templates.
  llvm::StringMap<std::set<clang::SourceLocation>> Written;
  /// By a function as it is written, the places in code that is compiled.
  std::set<std::pair<const clang::Decl *, clang::SourceLocation>> Compiled;
  std::set<const clang::Decl *> OtherCallees;
};

} // namespace regtrim
