// The variant of collapse-index that leaves every use of a macro as it is.
#pragma once

#include "IndexSites.h"

namespace regtrim {

/// Whether the function has had its index macros redefined.
bool hasRedefinedMacros(const FunctionView &Function);

/// Redefines, for the length of the function, each macro whose uses are all
/// among \p Families. Returns the number of those uses.
size_t redefineMacros(llvm::ArrayRef<IndexFamily> Families,
                      const IndexExpansion &Expansion,
                      const FunctionView &Function, EditBuilder &Edits);

} // namespace regtrim
