// Joins the reports of several groups or shards into one.
#pragma once

#include "regtrim/Core/Report.h"

namespace regtrim {

/// The order of a report: by place, name and architecture. Kernels that tie are
/// one, compiled alike in several units.
std::weak_ordering compareKernels(const KernelReport &One,
                                  const KernelReport &Other);
/// Of two that tie, whether \p One is the one to show.
bool isShownRatherThan(const KernelReport &One, const KernelReport &Other);

/// \p Whole with the results of \p Parts, whatever their order.
Report combine(Report Whole, std::vector<Report> Parts);

} // namespace regtrim
