// Compilations in the cache, and their files on a shelf.
#pragma once

#include "regtrim/Toolchain/Compile.h"

namespace regtrim {

/// A key's first part, which changes when the meaning of a cached result does.
constexpr llvm::StringLiteral CacheLayout = "4";

/// Only a success is stored: a failure may be the machine's, such as a full
/// disk or a killed process.
void storeCompilation(const Cache &Results, llvm::StringRef Key,
                      const Compilation &Result);
std::optional<Compilation> loadCompilation(const Cache &Results,
                                           llvm::StringRef Key);

/// Each writes a file to \p Shelf, and tells \p Kernels where it is.
llvm::Error shelveCubin(const ScratchDirectory &Shelf, llvm::StringRef Cubin,
                        KernelTable &Kernels);
llvm::Error shelvePtx(const ScratchDirectory &Shelf, llvm::StringRef Ptx,
                      KernelTable &Kernels);

} // namespace regtrim
