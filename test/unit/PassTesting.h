// Runs passes on a few lines of CUDA in this process, with no nvcc.
#pragma once

#include "regtrim/Core/ProjectIndex.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <gmock/gmock.h>

namespace regtrim {

struct FunctionView;

/// What a case needs besides its own file, which is built for sm_90.
struct CaseOptions {
  llvm::StringRef Header;       ///< The user's "header.cuh".
  llvm::StringRef SystemHeader; ///< <library.h>
  llvm::StringRef OtherUnit;    ///< A second file of the program.
  llvm::StringRef Macro;        ///< Is defined on the command line.
  bool Relocatable = false, FastMath = false;
  /// Files that are not given may launch its kernels.
  bool IsPartOfProgram = false;
  int BlockSize = 0; ///< As --block-size gives it.
  /// For `pin`, the term to fuse in each sum, outer ones first: `L`, `R`, `N`
  /// for neither, or `-` to leave the sum alone.
  llvm::StringRef Pins;
  int Budget = 0;    ///< As --max-regs gives it.
  int Registers = 0; ///< What each kernel uses as written.
  bool AlsoSm86 = false;
  CapStyle Style = {};
};

/// Calls \p Use on the first definition of the function called `k`.
void viewKernel(llvm::StringRef Code,
                llvm::function_ref<void(const FunctionView &)> Use,
                const CaseOptions &With = {});

struct Rewritten {
  std::string Text;    ///< Of the file, and then of its header.
  std::string Code;    ///< The same, with each run of white space as one space.
  std::string Summary; ///< Of one of the edits.
  std::vector<std::pair<unsigned, std::string>> Refusals; ///< With their lines.
  bool Changed = false;
};

/// What `fix --force --passes` \p Step does in one step, but for compiling.
Rewritten rewrite(llvm::StringRef Step, llvm::StringRef Code,
                  const CaseOptions &With = {});

/// Expects \p Step to do what the comments at the ends of lines say, and to
/// leave every other line as it is. The pass does not see those comments.
///
///   float w = in[i]; // becomes: const float w = in[i];
///   sum += w;        // refused: 'sum' is modified
///
/// A refusal's reason need only hold the text. `...` stands for any text.
void expectAsMarked(llvm::StringRef Step, llvm::StringRef Code,
                    const CaseOptions &With = {});

/// Expects \p Step to make exactly \p After, and then to find no more to do.
void expectRewrite(llvm::StringRef Step, llvm::StringRef Before,
                   llvm::StringRef After);

/// \p Code, with enough work in the place of each `$` for a pass to take
/// notice.
std::string withWork(llvm::StringRef Code);

/// The same for a kernel with \p Body, after \p Before. It has `in`, `out`, `n`
/// and the thread's index `i`, and is launched with 64 threads.
std::string kernel(const std::string &Body, const std::string &Before = "");

inline void PrintTo(const Rewritten &Result, // NOLINT: for gtest
                    std::ostream *Out) {
  *Out << Result.Text
       << "\nrefusals: " << testing::PrintToString(Result.Refusals);
}

MATCHER_P(Writes, Text, "") { // NOLINT: gmock's naming
  return arg.Changed && llvm::StringRef(arg.Code).contains(Text);
}
MATCHER_P(Keeps, Text, "") { // NOLINT: gmock's naming
  return llvm::StringRef(arg.Code).contains(Text);
}
MATCHER_P(Refuses, Text, "") { // NOLINT: gmock's naming
  return llvm::any_of(arg.Refusals, [&](const auto &Each) {
    return llvm::StringRef(Each.second).contains(Text);
  });
}
MATCHER(IsUnchanged, "") { return !arg.Changed; } // NOLINT: gmock's naming

} // namespace regtrim
