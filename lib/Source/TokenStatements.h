// Finds where a statement starts and ends from its tokens alone.
#pragma once

#include "regtrim/Source/SourceText.h"

namespace regtrim {

/// The innermost statement or declaration that \p Token, one of \p All, is part
/// of, with its unroll pragma. Braces are part of what they follow, so for
/// those of a body it is the function. In doubt it takes too much.
Span statementAround(llvm::ArrayRef<RawToken> All, const RawToken &Token);

} // namespace regtrim
