#pragma once

#include "regtrim/Measure/UnitSet.h"

namespace regtrim {

/// Divides the selected kernels of \p Base into groups that cannot affect each
/// other, and gathers what \p Patch makes of each. Where \p MayGoOn, a group
/// that fails is listed in Report::Skipped.
llvm::Expected<Report>
fixInGroups(const CodeBase &Base, const FixOptions &Fix, bool MayGoOn,
            llvm::function_ref<llvm::Expected<Report>(Project &)> Patch);

} // namespace regtrim
