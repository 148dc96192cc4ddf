// Takes directives apart as plain text, where there is no lexer.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace regtrim {

/// Without white space and backslashes.
std::string squeezed(llvm::StringRef Text);

/// Takes a line from \p Rest, with the lines that continue it.
llvm::StringRef takeLine(llvm::StringRef &Rest);

struct DirectiveLine {
  llvm::StringRef Keyword, Rest; ///< Both are empty for any other line.

  explicit DirectiveLine(llvm::StringRef Line);
  llvm::StringRef name() const;
  int ifNesting() const {
    return Keyword.starts_with("if") - (Keyword == "endif");
  }
};

/// The operands of the outermost `&&`, each on one line.
std::vector<std::string> termsOf(llvm::StringRef Condition);

} // namespace regtrim
