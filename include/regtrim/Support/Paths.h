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

/// The real path of the file that a write to \p Path makes or changes. Neither
/// it, nor what a link at \p Path leads to, has to exist.
std::string destinationOf(llvm::StringRef Path);

/// Whether a write to \p Output would replace the regular file \p Other, or
/// make it, however the two are spelled.
bool wouldReplace(llvm::StringRef Output, llvm::StringRef Other);

/// Changes whenever the file is replaced, without reading it.
std::string stampOf(llvm::StringRef Path);

} // namespace regtrim
