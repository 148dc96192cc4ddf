// Finds the comments of a file without parsing it.
#pragma once

#include "regtrim/Source/SourceText.h"

namespace regtrim {

/// For lexing a file outside any translation unit.
clang::LangOptions languageOfText();

/// In order, those in directives and inactive branches included.
std::vector<Span> commentsIn(const std::string &Text);

} // namespace regtrim
