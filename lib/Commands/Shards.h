// The data that a run with --shard adds to its JSON, from which `merge` gets
// the report back. Paths in it are relative, so each shard may have its own
// checkout.
#pragma once

#include "regtrim/Optimize/FixOptions.h"
#include "regtrim/Project/CodeBase.h"

namespace regtrim {

/// Does nothing unless the run is a shard. Only `fix` passes \p Fix.
void attachShardData(Report &Result, const CodeBase &Base,
                     const FixOptions *Fix = nullptr);

llvm::Expected<Report> readShard(const std::string &File);

} // namespace regtrim
