// `check`, the gate against a baseline or a revision. With no paths and no
// compilation database, it takes the working directory.
#pragma once

#include "regtrim/Gate/Gate.h"
#include "regtrim/Project/Options.h"

namespace regtrim {

struct CheckOptions {
  std::string BaselineFile; ///< Empty for the settings', or the default.
  std::string Revision;     ///< If given, it takes the place of the baseline.
  bool Updates = false;     ///< Writes the baseline, and judges nothing.
  KernelSettings Budget;
  bool Suggests = false, ReportsFixable = false;
};

struct CheckResult {
  GateReport Gate;
  /// What was written, if the baseline was updated. Gate then has no findings.
  std::string Written;
  size_t KernelsWritten = 0;
  /// For a shard, which has no findings either: how `merge` is to judge.
  std::string Terms;
};

llvm::Expected<CheckResult> checkKernels(llvm::ArrayRef<std::string> Paths,
                                         const Options &Common,
                                         const CheckOptions &Check);

/// The key under which a shard's JSON holds CheckResult::Terms.
constexpr llvm::StringLiteral TermsKey = "check";

/// Finishes the check whose shards printed \p Files and gave \p Merged. Absent
/// if they are the shards of another command.
llvm::Expected<std::optional<CheckResult>>
checkShards(llvm::ArrayRef<std::string> Files, const Report &Merged);

} // namespace regtrim
