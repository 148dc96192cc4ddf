#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace regtrim {

struct ProcessResult {
  bool Succeeded = false;
  std::string Output;
  std::string Messages; ///< Standard error.
};

/// Runs \p Command without a shell. Fails only if the program cannot be
/// started or is killed; an unsuccessful exit is a result.
llvm::Expected<ProcessResult> runProcess(llvm::ArrayRef<std::string> Command);

} // namespace regtrim
