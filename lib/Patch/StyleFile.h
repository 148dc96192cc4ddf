#pragma once

#include "clang/Format/Format.h"

namespace regtrim {

/// The style that clang-format would use on \p File, less the options that
/// change more than white space. It is disabled where there is none.
llvm::Expected<clang::format::FormatStyle> layoutStyleFor(llvm::StringRef File);

} // namespace regtrim
