// Looks for inputs that show all of both builds, or a difference between them.
#pragma once

#include "Launches.h"
#include "Trials.h"

namespace regtrim::emu {

ResultsCheck searchInputs(Runner &Runs, Launches Shapes, Strictness Compares,
                          bool PointersMayOverlap);

std::optional<ResultsCheck::ExecutedCounts> countOnFewInputs(Runner &Runs,
                                                             Launches Shapes);

/// Only inputs that between them run as much of the code as can be reached.
std::deque<Trials::KeptInput> findCoveringInputs(Runner &Runs, Launches Shapes);

} // namespace regtrim::emu
