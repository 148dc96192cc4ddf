// Made-up pointers never overlap, but real ones may. Where two builds access
// two arrays in a different order, this makes them meet.
#pragma once

#include "../Run/Trace.h"

namespace regtrim::emu {

/// Versions of an input in which two accesses that changed places are to one
/// address. The traces are of one thread, in the two builds.
std::vector<Input> overlappingInputs(const Trace &Original, const Trace &Edited,
                                     const InputMemory &Given,
                                     llvm::ArrayRef<Variable> Variables);

} // namespace regtrim::emu
