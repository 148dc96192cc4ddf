#pragma once

#include "regtrim/Core/Report.h"
#include "regtrim/Support/Json.h"

namespace regtrim {

void putReplay(llvm::json::OStream &Out, const ReplayReport &Replay);
void putRuns(llvm::json::OStream &Out, const RunReport &Runs);

} // namespace regtrim
