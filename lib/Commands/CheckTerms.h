// How `check` judges kernels. It needs no compiler, so `merge` can do it too.
#pragma once

#include "regtrim/Commands/Check.h"
#include "regtrim/Project/CodeBase.h"

namespace regtrim {

struct CheckTerms {
  std::string BaselineFile, SettingsFile;
  std::string Source; ///< One of the project's files.
  KernelSettings Budget;
  Scope Run;
  bool Updates = false;
};

/// Which kernels of \p Earlier the request would find, were they still there.
Scope scopeOf(const CodeBase &Base, const Baseline &Earlier);

/// A baseline that is to be updated may be missing or damaged.
llvm::Expected<Baseline> readBaseline(const CheckTerms &Terms,
                                      std::vector<std::string> &Warnings);

/// Judges \p Measured, or writes it to the baseline.
llvm::Expected<CheckResult> judgeOrUpdate(Report Measured,
                                          const GatePolicy &Wanted,
                                          const CheckTerms &Terms);

std::string encodeTerms(CheckTerms Terms);
std::optional<CheckTerms> decodeTerms(llvm::StringRef Encoded);

} // namespace regtrim
