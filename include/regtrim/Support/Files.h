// Reads and writes files, resolves their paths, and makes temporary ones.
#pragma once

#include "llvm/Support/Error.h"

#include <string>

namespace regtrim {

llvm::Expected<std::string> readFile(llvm::StringRef Path);

/// Replaces a file of regtrim's own in one step. saveFile is for the user's.
llvm::Error replaceFile(llvm::StringRef Path, llvm::StringRef Text);

/// \p Path made absolute, with `..` and links left as they are spelled.
std::string absolutePath(llvm::StringRef Path);

/// The one name of a file however it is reached; empty if there is no file.
std::string realPath(llvm::StringRef Path);

/// A real path as shown to the user: relative if below the working directory.
std::string displayPath(llvm::StringRef RealPath);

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

/// A temporary directory that is removed with this object.
class ScratchDirectory {
public:
  static llvm::Expected<ScratchDirectory> create();
  /// Also makes \p Parent.
  static llvm::Expected<ScratchDirectory> createIn(llvm::StringRef Parent);
  ScratchDirectory(ScratchDirectory &&Other) noexcept
      : Root(std::exchange(Other.Root, {})) {}
  ~ScratchDirectory();

  std::string path(llvm::StringRef Name) const;

private:
  explicit ScratchDirectory(std::string Root) : Root(std::move(Root)) {}
  std::string Root;
};

} // namespace regtrim
