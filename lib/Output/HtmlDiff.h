#pragma once

#include "regtrim/Core/Report.h"
#include "regtrim/Support/Json.h"

namespace regtrim {

/// A patch as rows for two columns: {file, hunks: [[{old, new}]]}. A side is
/// null, or {line, changed, parts}; the odd parts are the words that differ.
llvm::json::Value sideBySide(const FileChange &Change);

} // namespace regtrim
