// Judges patches by the user's own command, for `fix --run`.
#pragma once

#include "regtrim/Measure/UnitSet.h"
#include "regtrim/Optimize/FixOptions.h"

namespace regtrim {

/// A patch that the command is to try.
struct Finalist {
  std::string Summary;
  Sources Edited;
};

/// Runs the user's command with the source as written and with each finalist in
/// its place, in turns, and chooses one of them or none. The files are put back
/// whatever happens.
llvm::Expected<RunReport> runFinalists(UnitSet &Files,
                                       llvm::ArrayRef<Finalist> Finalists,
                                       const FixOptions &Fix);

} // namespace regtrim
