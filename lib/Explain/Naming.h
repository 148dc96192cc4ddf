// Guesses what the source calls a value, from the statement that produced it
// and the statements that use it.
#pragma once

#include "regtrim/Explain/KernelSource.h"

namespace regtrim {

/// What the machine code shows of a value, beyond what is in its LiveValue.
struct ValueEvidence {
  bool IsInteger = false, IsReal = false; ///< Neither, if that is not known.
  /// The pointer parameters that it is loaded through, points into or indexes.
  std::vector<const ParameterField *> Pointers;
  std::vector<const InlineChain *> Uses;
  /// It is among what its own next value is computed from.
  bool IsCarried = false;
};

/// Sets Name and IsVariable, where the source allows a guess.
void nameValue(LiveValue &Value, const ValueEvidence &Evidence,
               const KernelSource &Source);

} // namespace regtrim
