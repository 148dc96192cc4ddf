// Finds nvcc, asks it what it would do, and splits words as it does.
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

/// The arguments that mean to nvcc what the options file \p Text does. Absent
/// if a quote is left open, or a backslash comes last. Unlike in a shell,
/// single quotes, `#` and `$` mean nothing.
std::optional<std::vector<std::string>>
splitNvccOptionsFile(llvm::StringRef Text);

/// The same for $NVCC_PREPEND_FLAGS and $NVCC_APPEND_FLAGS.
std::optional<std::vector<std::string>> splitNvccVariable(llvm::StringRef Text);

} // namespace regtrim
