// Refuses, before any work is done, the outputs that would replace a file that
// the user needs. Loading a code base does the same for all that a build turns
// out to read, if they are in Options::Outputs.
#pragma once

#include "Command.h"

namespace regtrim {

enum class OutputKind : char {
  Report, ///< Never belongs in a file that is named like a source.
  Source
};

/// \p Inputs are the paths on the command line. An empty name is ignored.
llvm::Error checkOutputs(llvm::ArrayRef<std::string> Outputs, OutputKind Kind,
                         std::vector<std::string> Inputs,
                         const Options &Common);

} // namespace regtrim
