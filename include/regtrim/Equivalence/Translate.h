// Translates a compiled kernel to the form that runs on the CPU. An instruction
// that is not understood becomes Op::NotModelled; it is never guessed at.
#pragma once

#include "regtrim/Equivalence/Program.h"
#include "regtrim/MachineCode/PtxModule.h"
#include "llvm/Support/Error.h"

namespace regtrim::emu {

llvm::Expected<Program> translatePtx(const PtxModule &Module,
                                     llvm::StringRef Kernel);

/// \p Listing is what `nvdisasm --print-code --print-line-info-inline` prints
/// for \p Cubin, or at least for the sections of the kernel and of all that it
/// calls. \p Ptx is the same build's translated PTX, which supplies the
/// parameters and the variables.
llvm::Expected<Program> translateSass(llvm::StringRef Listing,
                                      llvm::StringRef Cubin,
                                      llvm::StringRef Kernel,
                                      const Program &Ptx, UserFileOf UserFile);

} // namespace regtrim::emu
