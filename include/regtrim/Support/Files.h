#pragma once

#include "llvm/ADT/StringRef.h"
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
