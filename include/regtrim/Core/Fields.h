// What archives need to know of the values that several of them hold.
#pragma once

#include "regtrim/Core/Figures.h"
#include "regtrim/Core/KernelIdentity.h"
#include "regtrim/Core/ProjectIndex.h"
#include "regtrim/Support/Archive.h"

namespace regtrim {

REGTRIM_FIELDS(KernelIdentity, Label, Body)
REGTRIM_FIELDS(Location, File, Line)
REGTRIM_FIELDS(BlockSize, From, Threads, Basis)
REGTRIM_FIELDS(BlockCut, X, Y, Z)
REGTRIM_FIELDS(StaticWork, Instructions, Loads, LoadWaits, ScratchAccesses)
REGTRIM_FIELDS(CompilerMessage, Source, Text, Kind, Advice)
REGTRIM_FIELDS(Resources, Registers, SpillStores, SpillLoads, Stack, Shared,
               AddedDynamicShared, Barriers, CalleeSpillStores,
               CalleeSpillLoads, CalleeStack, CodeBytes, Work, CodeHash,
               ImportsHash, CubinPath, PtxPath, Symbol, AssembledPath,
               InitialData, Provisional, Messages, Cut, LaterSymbols,
               HeaviestCallee, OwnRegisters)

} // namespace regtrim
