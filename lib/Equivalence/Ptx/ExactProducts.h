// Finds the multiplies that never round, for which fusion makes no difference.
#pragma once

#include "regtrim/Equivalence/Program.h"

namespace regtrim::emu::ptx {

/// Sets Instruction::HasExactProduct.
void markExactProducts(Program &Code);

} // namespace regtrim::emu::ptx
