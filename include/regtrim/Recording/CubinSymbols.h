// Lists the functions and variables of a cubin, with no LLVM.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace regtrim {

/// A `__device__`, `__managed__` or `__constant__` variable.
struct CubinVariable {
  std::string Symbol;
  uint64_t Bytes = 0;
  bool IsConstant = false;
  std::string InitialValue; ///< A hash; empty for all zeros.
};

struct CubinSymbols {
  std::vector<std::string> Functions;
  /// Without the compiler's own tables and strings.
  std::vector<CubinVariable> Variables;
  /// The contents of those, by symbol. They point into the cubin.
  std::map<std::string, std::string_view> Literals;
};

CubinSymbols readCubinSymbols(std::string_view Cubin);

} // namespace regtrim
