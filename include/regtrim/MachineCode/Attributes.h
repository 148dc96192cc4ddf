// What ptxas records of a function in its section `.nv.info`. NVIDIA does not
// document it.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <map>
#include <set>

namespace regtrim {

struct FunctionAttributes {
  unsigned ParameterOffset = 0; ///< In constant bank 0.
  /// Where each parameter begins, from ParameterOffset, by its position.
  std::map<unsigned, unsigned> Parameters;
  /// The offsets of the instructions that ptxas marks as spills or reloads.
  std::set<unsigned> Spills;
  bool SetsRegisterCount = false; ///< ptxas has kept its `setmaxnreg`.
  /// By the index of each function's symbol, in the section that has no name of
  /// a function.
  std::map<unsigned, int> Registers;
};

FunctionAttributes parseAttributes(llvm::StringRef Section);

} // namespace regtrim
