#pragma once

#include "regtrim/Commands/Check.h"
#include "regtrim/Project/CodeBase.h"

namespace regtrim {

/// How measured kernels are to be judged. It needs no compiler, so that shards
/// can hand it to `merge`.
struct CheckTerms {
  std::string BaselineFile, SettingsFile;
  std::string Source; ///< One of the project's files.
  KernelSettings Budget;
  Scope Run;
  bool Updates = false;
};

/// What of \p Earlier the request that loaded \p Base is for.
Scope scopeOf(const CodeBase &Base, const Baseline &Earlier);

/// Absent, with \p Terms that update it, is the same as empty.
llvm::Expected<Baseline> readBaseline(const CheckTerms &Terms,
                                      std::vector<std::string> &Warnings);

/// Judges \p Measured, or writes it to the baseline.
llvm::Expected<CheckResult> conclude(Report Measured, const GatePolicy &Wanted,
                                     const CheckTerms &Terms);

std::string encodeTerms(CheckTerms Terms);

} // namespace regtrim
