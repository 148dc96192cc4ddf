// Keeps what a compile made: its figures in the cache, and its cubin and PTX in
// a directory that lasts as long as the run.
#pragma once

#include "regtrim/Toolchain/Compile.h"

namespace regtrim {

/// A key's first part, which changes when the meaning of a cached result does.
constexpr llvm::StringLiteral CacheLayout = "11";

/// Only a success is stored: a failure may be the machine's, such as a full
/// disk or a killed process.
void storeCompilation(const Cache &Results, llvm::StringRef Key,
                      const Compilation &Result);
std::optional<Compilation> loadCompilation(const Cache &Results,
                                           llvm::StringRef Key);

/// Each writes to \p ArtifactDir, and tells \p Kernels where the files are.
llvm::Error keepCubin(const ScratchDirectory &ArtifactDir,
                      llvm::StringRef Cubin, KernelTable &Kernels);
llvm::Error keepPtx(const ScratchDirectory &ArtifactDir, llvm::StringRef Ptx,
                    llvm::StringRef Assembled, KernelTable &Kernels);

} // namespace regtrim
