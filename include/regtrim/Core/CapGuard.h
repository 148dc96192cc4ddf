// The macros that keep the register caps of a file out of other builds.
//
//   // Keeps register caps out of the builds that they may not suit.
//   #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
//   #define IF_SM90(...) __VA_ARGS__
//   #define IF_ELSE_SM90(tuned, otherwise) tuned
//   #else
//   #define IF_SM90(...)
//   #define IF_ELSE_SM90(tuned, otherwise) otherwise
//   #endif
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <set>
#include <string>
#include <vector>

namespace regtrim {

/// Holds from the first toolkit that has __maxnreg__.
constexpr llvm::StringLiteral ToolkitHasMaxNReg =
    "__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204";

/// One such block of lines.
struct CapGuard {
  enum Form : char { If, IfElse };

  std::string Condition; ///< As its #if spells it.
  /// By Form. A macro that it does not define has no name.
  std::array<std::string, 2> Names = {};
  std::string Define = "#define"; ///< As the file indents it.
  size_t Begin = 0, End = 0;      ///< With the blank line after it.

  std::string text(llvm::StringRef Newline) const;
};

std::vector<CapGuard> readGuards(llvm::StringRef Text);

/// Each kernel's edit brings its own guard. This makes one of those in
/// \p Edited that have the same condition, or that are new and for the same
/// architectures. It tells the others apart by name, and drops what has lost
/// its last use since \p Original.
std::string mergeGuards(llvm::StringRef Original, llvm::StringRef Edited);

/// The condition that \p Terms hold and that the architecture is one of
/// \p Archs, unless there are none. It is broken into lines.
std::string conditionFor(const std::set<int> &Archs,
                         llvm::ArrayRef<std::string> Terms);

/// What a condition from conditionFor asks, however it has been laid out since.
struct GuardCondition {
  explicit GuardCondition(llvm::StringRef Text);

  std::set<int> Archs;
  /// Without white space, and without the test of the toolkit.
  std::set<std::string> Terms;

  bool operator==(const GuardCondition &) const = default;
};

} // namespace regtrim
