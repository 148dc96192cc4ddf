// Looks for inputs that show all of both builds, or a difference between them.
#pragma once

#include "Launches.h"
#include "Trials.h"

namespace regtrim::emu {

ResultsCheck searchInputs(Runner &Runs, Launches Shapes, Strictness Compares,
                          bool PointersMayOverlap);

} // namespace regtrim::emu
