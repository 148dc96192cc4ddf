#pragma once

#include "regtrim/Search/Problem.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace regtrim {

/// \p After, a new text for \p File of \p Original, with the lines that are new
/// laid out as the file's .clang-format says, if it has one. Only white space
/// between tokens changes.
llvm::Expected<std::string> formatNewLines(const Sources &Original,
                                           const std::string &File,
                                           const std::string &After);

/// Formats the new lines in \p Current, whose outcome is \p Measured, and puts
/// what \p Measure makes of the result in its place. Changes neither if a
/// figure would change. Measure gets the files that differ from Current.
/// Returns warnings.
std::set<std::string>
followStyle(const Sources &Original, Sources &Current, Outcome &Measured,
            llvm::function_ref<Outcome(const Sources &)> Measure);

} // namespace regtrim
