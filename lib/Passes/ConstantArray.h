// An array of integers in constant memory, which a pass declares above the
// function that it edits.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// Opens the lines that only CUDA's device pass compiles.
constexpr llvm::StringLiteral IfOnDevice =
    "#if defined(__CUDACC__) && defined(__CUDA_ARCH__)";

/// Refuses unless every build of the function can have such an array.
Legality checkConstantArray(const PassContext &Ctx);

/// The declaration of an array whose zeros the device's compiler cannot see.
/// \p Declarator is its name and extents.
std::string declareHiddenZeros(const PassContext &Ctx,
                               llvm::StringRef Declarator);

/// What comes before the name of an array that has an initialiser.
std::string specifiersOfTable(const PassContext &Ctx);

} // namespace regtrim
