#pragma once

#include "regtrim/Toolchain/CudaCompiler.h"

namespace regtrim {

/// Looks at \p Chosen if given, else on PATH, else in $CUDA_HOME and
/// $CUDA_PATH. The result has no flags.
llvm::Expected<CudaCompiler> findNvcc(llvm::StringRef Chosen,
                                      ToolAnswers &Tools);

llvm::Expected<ArchitectureChoice>
architecturesOfNvcc(const CudaCompiler &Compiler,
                    llvm::ArrayRef<std::string> Requested, ToolAnswers &Tools);

/// The toolkit's version in what one of its tools says to --version, or empty.
std::string toolkitVersionIn(llvm::StringRef Banner);

/// The commands that `nvcc --dryrun` printed in \p Log, in words.
std::vector<std::vector<std::string>> dryRunSteps(llvm::StringRef Log);

/// The value of a variable that `nvcc --dryrun` printed in \p Log.
llvm::StringRef dryRunVariable(llvm::StringRef Log, llvm::StringRef Name);

} // namespace regtrim
