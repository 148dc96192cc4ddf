// Runs passes on a few lines of CUDA in this process, with no nvcc.
#pragma once

#include "regtrim/Optimize/Proposer.h"

#include <gmock/gmock.h>

namespace regtrim {

/// A file, and what regtrim's front end makes of it for sm_90.
class TestSource {
public:
  /// \p SystemHeader is there to include as <library.h>.
  explicit TestSource(llvm::StringRef Code, llvm::StringRef SystemHeader = "");

  /// Calls \p Use on the first definition of the function called `k`.
  void view(llvm::function_ref<void(const FunctionView &)> Use,
            llvm::StringRef OtherCode = "");

  struct Rewritten {
    /// With each run of white space as one space.
    std::string Code;
    std::vector<std::string> Refusals;
    bool Changed = false;
  };
  /// What `fix --force --passes` \p Step does in one step, but for compiling.
  Rewritten rewrite(llvm::StringRef Step);

private:
  void parse(const Sources &Edited,
             llvm::function_ref<void(const ParsedUnit &)> Use);

  ScratchDirectory Folder;
  Unit Source;
  Sources Texts;
};

inline TestSource::Rewritten rewrite(llvm::StringRef Step, llvm::StringRef Code,
                                     llvm::StringRef SystemHeader = "") {
  return TestSource(Code, SystemHeader).rewrite(Step);
}

/// \p Code, with enough work in the place of each `$` for a pass to take
/// notice.
std::string withWork(llvm::StringRef Code);

/// The same for a kernel with \p Body, after \p Before. It has `in`, `out`, `n`
/// and the thread's index `i`, and is launched with 64 threads.
std::string kernel(const std::string &Body, const std::string &Before = "");

inline void PrintTo(const TestSource::Rewritten &Result, // NOLINT: for gtest
                    std::ostream *Out) {
  *Out << Result.Code
       << "\nrefusals: " << testing::PrintToString(Result.Refusals);
}

MATCHER_P(Writes, Text, "") { // NOLINT: gmock's naming
  return arg.Changed && llvm::StringRef(arg.Code).contains(Text);
}
MATCHER_P(Keeps, Text, "") { // NOLINT: gmock's naming
  return llvm::StringRef(arg.Code).contains(Text);
}
MATCHER_P(Refuses, Text, "") { // NOLINT: gmock's naming
  return llvm::any_of(
      arg.Refusals, [&](llvm::StringRef Each) { return Each.contains(Text); });
}
MATCHER(IsUnchanged, "") { return !arg.Changed; } // NOLINT: gmock's naming

} // namespace regtrim
