// The macros with which a project writes `#pragma unroll`.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

struct UnrollMacro {
  llvm::StringRef Name;
  bool TakesFactor = false; ///< Otherwise it unrolls fully.
  /// The function's own file uses it. Otherwise it is a library's.
  bool IsUsedInFile = false;
};

/// Those that every build defines for the function, as an unroll pragma or as
/// nothing, and that give a host compiler no new pragma to warn of.
std::vector<UnrollMacro> findUnrollMacros(const PassContext &Ctx);

} // namespace regtrim
