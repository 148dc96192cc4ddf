// Clang as the compiler of the user's build.
#pragma once

#include "regtrim/Toolchain/CudaCompiler.h"

namespace regtrim {

/// The Clang at \p Path, with the toolkit that \p Flags lead it to.
llvm::Expected<CudaCompiler> describeClang(llvm::StringRef Path,
                                           CompileFlags Flags,
                                           llvm::StringRef Directory,
                                           ToolAnswers &Tools);

llvm::Expected<ArchitectureChoice>
architecturesOfClang(const CudaCompiler &Compiler,
                     llvm::ArrayRef<std::string> Requested, ToolAnswers &Tools);

/// The commands that `clang -###` printed in \p Log, in words.
std::vector<std::vector<std::string>> clangSteps(llvm::StringRef Log);

} // namespace regtrim
