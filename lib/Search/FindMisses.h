// Picks, from all that a search without a timing has measured, the builds that
// the user should hear of although they are not the patch.
#pragma once

#include "KernelSearch.h"

namespace regtrim {

/// Whether the misses beside \p Chosen are compiled. If not, they are queued.
bool areMissesCompiled(const KernelSearch &Search, const Plan &Chosen);

/// \p Chosen, unless the search has passed by a compiled build that beats it.
Plan bestOfMisses(const KernelSearch &Search, const Plan &Chosen);

/// Empty if some cap can be written.
std::string whyNoCap(const KernelSearch &Search);

/// Those among the compiled builds, since no screened figure may be shown.
Misses findMisses(const KernelSearch &Search, const Plan &Chosen);

} // namespace regtrim
