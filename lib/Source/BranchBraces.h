// Works out how braces nest where the branches of an #if open or close them.
#pragma once

#include "regtrim/Source/SourceText.h"

namespace regtrim {

/// Sets RawToken::Braces and RawToken::Branches.
void markBraces(llvm::MutableArrayRef<RawToken> Tokens);

} // namespace regtrim
