#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace regtrim {

/// \p Path as a process in \p Directory reads it, made absolute. An empty
/// \p Directory is the working directory.
std::string resolveIn(llvm::StringRef Directory, llvm::StringRef Path);

/// Whether \p Path is \p Place or lies below it, going by their spelling.
bool isWithin(llvm::StringRef Path, llvm::StringRef Place);

/// The deepest directory that holds two absolute paths.
llvm::StringRef commonAncestor(llvm::StringRef One, llvm::StringRef Other);

/// The top of the git work tree at or above \p Path, or empty.
std::string workTreeAround(llvm::StringRef Path);

/// Changes whenever the file is replaced, without reading it.
std::string stampOf(llvm::StringRef Path);

} // namespace regtrim
