// Finds the comments of a file without parsing it.
#pragma once

#include "regtrim/Source/SourceText.h"

#include <optional>

namespace regtrim {

/// For lexing a file outside any translation unit.
clang::LangOptions languageOfText();

/// In order, those in directives and inactive branches included.
std::vector<Span> commentsIn(const std::string &Text);

/// The lines of \p Code, with the \p Comment before it and a blank line after
/// it; absent if there is no such comment.
std::optional<Span> linesWithComment(const SourceText &Source,
                                     llvm::StringRef Comment, Span Code);

} // namespace regtrim
