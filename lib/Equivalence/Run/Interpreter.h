// Runs one block of a translated kernel.
#pragma once

#include "Fusion.h"
#include "Observations.h"
#include "Trace.h"

namespace regtrim::emu {

/// What only a run of PTX needs. Such a run keeps histories and checks
/// accesses.
struct PtxTracking {
  InputKinds &Kinds;
  History FirstSlot = history::FirstSlot;
  Observer *Observes = nullptr;
  Trace *Traces = nullptr;
  /// Leaves constant integers out of messages, as they may be `__LINE__`.
  bool HidesPrintedConstants = false;
};

struct RunOptions {
  uint64_t MostWork = 0;
  /// The addresses of the variables that hold zeros and nothing else.
  const llvm::DenseSet<uint64_t> &ZeroVariables;
  std::optional<PtxTracking> Ptx;
  FusionLog *Sums = nullptr;
  const FusionLog *Guide = nullptr; ///< Needs Sums.
  /// Takes warps and lanes from the last, to show what depends on their order.
  bool IsReversed = false;
};

Outcome runBlock(const Program &Code, InputMemory &Given,
                 const RunOptions &Options);

} // namespace regtrim::emu
