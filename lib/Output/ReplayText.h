// How what was run is put into words.
#pragma once

#include "regtrim/Core/Report.h"

namespace regtrim {

using Row = std::pair<std::string, std::string>;

std::string describeTime(double Microseconds);

/// The rows that a replay adds to a kernel: labels and texts.
std::vector<Row> replayRows(const ReplayReport &Replay);
std::vector<Row> runRows(const RunReport &Runs);

} // namespace regtrim
