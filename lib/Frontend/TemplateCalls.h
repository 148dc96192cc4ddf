// Calls in templates, which another build may instantiate in other ways.
#pragma once

#include "clang/AST/Decl.h"
#include "llvm/ADT/StringMap.h"

#include <set>

namespace regtrim {

class TemplateCalls {
public:
  explicit TemplateCalls(const clang::ASTContext &Context);

  /// Whether a template names \p Function at a place where no instantiation of
  /// this build does.
  bool mayHaveUnseenCall(const clang::FunctionDecl &Function) const;

private:
  struct Finder;
  /// By name, the places in the text of templates.
  llvm::StringMap<std::set<clang::SourceLocation>> Written;
  /// By a function as it is written, the places in code that is compiled.
  std::set<std::pair<const clang::Decl *, clang::SourceLocation>> Compiled;
};

} // namespace regtrim
