// Template arguments as text, in source code and in demangled names.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace regtrim {

/// One `<a, b>`. All of it refers to the text that it was read from.
struct ArgumentList {
  llvm::StringRef Inside;
  std::vector<llvm::StringRef> Arguments; ///< Without white space around them.
};

/// The list that \p Text starts with, if it does and the list is closed.
std::optional<ArgumentList> leadingArguments(llvm::StringRef Text);

/// \p Text with \p New in the place of \p Part, which is a slice of it.
std::string replaced(llvm::StringRef Text, llvm::StringRef Part,
                     llvm::StringRef New);

/// Whether two demangled names, one perhaps by nvcc and one by Clang, are those
/// of the same instantiation.
bool isSameInstance(llvm::StringRef First, llvm::StringRef Second);

/// A kernel's demangled name, less what a cap in the policy of Kokkos or RAJA
/// changes in it.
std::string withoutPolicyCap(llvm::StringRef Name);

/// The name or the signature of a kernel once `fission` has given it \p Part as
/// its first template argument.
std::string nameOfPart(llvm::StringRef Name, int Part);

} // namespace regtrim
