// Finds the warnings and notes in a log of ptxas or nvlink, and the kernels
// that each is about.
#pragma once

#include "regtrim/Toolchain/ResourceLog.h"

#include <set>

namespace regtrim {

/// What tells which kernels a message is about, where it names none.
struct MessageContext {
  const FunctionTable &Functions;
  llvm::StringRef Ptx = {}; ///< What ptxas read; empty if that is not known.
  /// The kernels whose `setmaxnreg` ptxas has kept.
  std::set<std::string> KeepSetmaxnreg = {};
};

/// Gives each of \p Kernels the messages about it or its callees, and those
/// about the whole unit. It keeps one message of each kind.
void addMessages(llvm::StringRef Log, const MessageContext &Context,
                 KernelTable &Kernels);

} // namespace regtrim
