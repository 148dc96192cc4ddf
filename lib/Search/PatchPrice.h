// Puts a price on a patch, for its size and for how it reads.
#pragma once

#include "regtrim/Core/Candidate.h"

namespace regtrim {

/// The gain that makes it worth a maintainer's while to take \p Edited in place
/// of \p Base: 0.1 for 10%. \p Style is that of its least natural edit.
double priceOf(EditStyle Style, const Sources &Base, const Sources &Edited);

} // namespace regtrim
