// Formats the new lines of a patch with the project's .clang-format.
#pragma once

#include "regtrim/Search/Problem.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace regtrim {

/// Lays out the new lines in \p Current, whose outcome is \p Measured, changing
/// only white space between tokens. \p Measure gets the files that differ from
/// Current, and its result replaces Measured. Neither changes if a figure
/// would. Returns warnings.
std::set<std::string>
followStyle(const Sources &Original, Sources &Current, Outcome &Measured,
            llvm::function_ref<Outcome(const Sources &)> Measure);

} // namespace regtrim
