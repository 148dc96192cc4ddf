// Finds names that only some builds declare in a function.
#pragma once

#include "regtrim/Core/Legality.h"
#include "regtrim/Source/UnitText.h"
#include "clang/AST/Decl.h"

namespace regtrim {

/// Refuses \p Function if a build that leaves out one of its declarations would
/// find another variable of that name. Most analyses would miss that use.
Legality checkHiddenNames(const clang::FunctionDecl &Function,
                          const UnitText &Unit);

} // namespace regtrim
