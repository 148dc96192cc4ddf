// The two edits that keep a patch from changing how multiplies are fused. They
// are not in the table of passes, because only the check of results knows where
// they are needed.
#pragma once

#include "regtrim/Passes/Passes.h"

namespace regtrim {

/// Labels each sum for emu::traceFusion. The text is compiled, never written.
extern const Pass LabelSums;

/// Writes each sum in TargetFacts::Pins so that it is fused as is said there.
extern const Pass PinSums;

} // namespace regtrim
