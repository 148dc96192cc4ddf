// What to tell a user whose --kernel matches nothing.
#pragma once

#include <set>
#include <string>

namespace regtrim {

/// "--kernel 'stpe'; the nearest names are 'step' and 'stop'", where those are
/// among \p Names.
std::string describeMiss(const std::set<std::string> &Patterns,
                         const std::set<std::string> &Names);

} // namespace regtrim
