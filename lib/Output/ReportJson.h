// The parts of a report's JSON that other outputs build on.
#pragma once

#include "regtrim/Core/Report.h"
#include "regtrim/Support/Json.h"

namespace regtrim {

/// The keys that say what `fix` has made of a kernel.
void putPatched(llvm::json::OStream &Out, const KernelReport &Kernel);

/// Calls \p AddToKernel with each kernel's number, while its object is open.
void printJson(
    const Report &Result, llvm::raw_ostream &Stream,
    llvm::function_ref<void(llvm::json::OStream &, size_t)> AddToKernel);

} // namespace regtrim
