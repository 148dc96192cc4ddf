// The figures that a check compares with, and the file that keeps them.
#pragma once

#include "regtrim/Core/Report.h"
#include "llvm/Support/Error.h"

namespace regtrim {

constexpr llvm::StringLiteral BaselineFileName = "regtrim-baseline.json";

/// A kernel without its line, its symbol and its code, which harmless edits
/// change.
struct KernelRecord {
  std::string File; ///< Absolute here, and relative in the baseline's file.
  std::string Name, Parameters, Arch;
  std::string Object; ///< Stored only if nothing else tells two kernels apart.
  KeyFigures Used = {};
  KernelIdentity Identity = {}; ///< Empty in a baseline that 0.1.0 wrote.
  /// The kinds of the compiler's messages, which 0.1.0 did not keep either.
  std::vector<std::string> Messages = {};

  /// Orders kernels from the lightest to the heaviest.
  std::tuple<int, int, int> weight() const {
    return {Used.SpillBytes, Used.StackBytes, Used.Registers};
  }

  /// What ptxas counts, as text for keys.
  std::string counts() const;

  auto operator<=>(const KernelRecord &) const = default;
};

KernelRecord recordOf(const KernelReport &Kernel, const Figures &Built);

/// What a pattern may match: \p Name, then without its template arguments, then
/// without its scope too.
std::vector<std::string> namesOfKernel(llvm::StringRef Name);

struct Baseline {
  std::set<std::string> Compilers;
  std::vector<KernelRecord> Kernels;
};

Baseline baselineOf(const Report &Measured);

/// Paths in the text are relative to \p Root.
std::string printBaseline(Baseline Stored, llvm::StringRef Root);
/// Messages call the file \p Name.
llvm::Expected<Baseline>
parseBaseline(llvm::StringRef Text, llvm::StringRef Name, llvm::StringRef Root);

/// Whether \p Text starts as a baseline of any version does.
bool isBaseline(llvm::StringRef Text);

/// Whether \p Text, which does not parse, is still no loss: it is blank, or a
/// baseline of this version that a merge or an edit has damaged.
bool isDamagedBaseline(llvm::StringRef Text);

} // namespace regtrim
