// The recorder and the replayer: where they are, and how they are started.
#pragma once

#include "regtrim/Measure/UnitSet.h"
#include "regtrim/Recording/Assemble.h"
#include "regtrim/Recording/Protocol.h"

namespace regtrim {

/// Fails if there is none.
llvm::Expected<ReplayReply> describeGpu(const Options &Common);

/// Compiles the replayer's own kernels for \p Arch.
llvm::Expected<std::vector<std::string>>
replayerCommand(const UnitSet &Files, const Architecture &Arch);

/// Returns its path: \p Chosen, or else that of the toolkit's. Fails if the
/// recorder could not use it.
llvm::Expected<std::string> loadCupti(llvm::StringRef Chosen,
                                      const Options &Common);

/// What makes a program load the recorder. Fails without CUPTI.
llvm::Expected<std::map<std::string, std::string>>
recorderEnvironment(RecorderSettings Settings, const Options &Common);

} // namespace regtrim
