// Decides whether the directives in a body leave it fit to be edited.
#pragma once

#include "regtrim/Core/Legality.h"
#include "regtrim/Source/UnitText.h"

namespace regtrim {

/// One nesting of blocks must fit all builds.
Legality checkDirectives(llvm::ArrayRef<RawToken> Tokens,
                         const UnitText::File &File, const UnitText &Unit);

/// Whether it is an `else` that starts an inactive branch. In a body that has
/// passed checkDirectives, an #if and a closing brace come just before it.
bool isOtherElse(const RawToken &Token, const UnitText::File &File);

} // namespace regtrim
