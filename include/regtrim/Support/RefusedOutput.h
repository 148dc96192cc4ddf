// The error for an output that would replace a file which must not be lost. It
// has a type so that no report of the failure is written there either.
#pragma once

#include "llvm/Support/Error.h"

namespace regtrim {

class RefusedOutput : public llvm::ErrorInfo<RefusedOutput, llvm::StringError> {
public:
  /// \p Why continues the sentence, as in "which this run reads".
  RefusedOutput(llvm::StringRef Output, llvm::StringRef Why)
      : ErrorInfo("an output would overwrite '" + Output + "', " + Why,
                  llvm::inconvertibleErrorCode()) {}

  // NOLINTNEXTLINE(readability-identifier-naming): llvm::Error looks for it.
  static inline char ID = 0;
};

} // namespace regtrim
