// The larger steps of loadCodeBase. `Parses` has Clang's facts about each unit,
// which are dropped once the code base is loaded.
#pragma once

#include "regtrim/Project/CodeBase.h"

namespace regtrim {

struct UnitFacts;

/// Decides which units are requested, and which of those are this shard's.
llvm::Error chooseUnits(CodeBase &Base, llvm::ArrayRef<UnitFacts> Parses);

/// Builds the index of all functions and launches, and the edit policy.
void indexUnits(CodeBase &Base, llvm::MutableArrayRef<UnitFacts> Parses);

/// Links the relocatable units whose counts depend on other units.
void linkUnits(CodeBase &Base);

/// Lists the kernels of the compiled units, and selects the requested ones.
llvm::Error listInstances(CodeBase &Base, llvm::ArrayRef<UnitFacts> Parses);

/// Whether the request covers \p File. With no database it covers every file.
bool isInRequest(const CodeBase &Base, llvm::StringRef File);

/// The block size that the command line or the settings give a kernel.
std::optional<BlockSize> statedBlockSize(const CodeBase &Base,
                                         const KernelName &Name);

} // namespace regtrim
