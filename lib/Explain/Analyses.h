// The parts of an explanation that each have a source file.
#pragma once

#include "regtrim/Explain/KernelSource.h"
#include "regtrim/MachineCode/Liveness.h"

namespace regtrim {

/// What the machine code shows of a value, beyond what is in its LiveValue.
struct ValueEvidence {
  bool IsInteger = false, IsReal = false; ///< Neither, if that is not known.
  /// The pointer parameters that it is loaded through, points into or indexes.
  std::vector<const ParameterField *> Pointers;
  std::vector<const InlineChain *> Uses;
  /// It is among what its own next value is computed from.
  bool IsCarried = false;
  bool IsCompared = false;
  /// Its load fills several registers, and so may serve several statements.
  bool IsInWideLoad = false;
};

/// Sets Name and IsVariable, where the source allows a guess.
void nameValue(LiveValue &Value, const ValueEvidence &Evidence,
               const KernelSource &Source);

/// Says what each register holds where the most are live.
Peak describePeak(const SassListing &Listing, const BlockGraph &Graph,
                  const Liveness &Live, const KernelSource &Source,
                  unsigned ParameterOffset);

/// Finds work that the source does not show, by line. Each is in the PTX, so
/// nothing that was optimised away is blamed.
std::vector<HiddenCost> findHiddenCosts(llvm::ArrayRef<PtxFunction> Functions,
                                        const KernelSource &Source);

/// Finds the slots of the frames in the PTX, and names each after the variable
/// of its size in the statements that use it. The largest come first.
std::vector<StackCause> findStackCauses(llvm::ArrayRef<PtxFunction> Functions,
                                        const KernelSource &Source);

} // namespace regtrim
