// Finds the programs that a build's command line runs, behind the shell's
// operators, assignments and launchers such as ccache.
#pragma once

#include "regtrim/Toolchain/Database.h"

namespace regtrim {

struct Invocation {
  std::vector<std::string> Words; ///< The program comes first.
  std::string Directory;
  Variables Environment; ///< What the command sets for the program.
};

std::vector<Invocation> invocationsIn(llvm::ArrayRef<std::string> Words,
                                      llvm::StringRef Directory);

} // namespace regtrim
