// What the tokens around a name suggest about it, where there is no tree.
#pragma once

#include "regtrim/Source/SourceText.h"

namespace regtrim {

/// As in `DECLARE(real, 4)`, which may be a macro of a header that is not read.
bool isWholeArgument(const RawToken &Word, llvm::ArrayRef<RawToken> Statement);

/// Whether \p Tokens end in what may be a type: as in `float *p`, but not as in
/// `y = a * b`.
bool endsInType(llvm::ArrayRef<RawToken> Tokens);

/// Whether \p Tokens end as `struct Config` does, with or without attributes.
bool endsInClassHead(llvm::ArrayRef<RawToken> Tokens);

} // namespace regtrim
