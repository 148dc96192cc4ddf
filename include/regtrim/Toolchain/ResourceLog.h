// Reads the registers, spills and stack that ptxas and nvlink print.
#pragma once

#include "regtrim/Core/Figures.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <set>

namespace regtrim {

/// Resources by kernel symbol.
using KernelTable = std::map<std::string, Resources>;

/// A function with machine code of its own, which its callers share. Kernels
/// are, and under -G, -Ofc and -rdc so are the functions that they call.
struct DeviceFunction {
  int Stack = 0, SpillStores = 0, SpillLoads = 0;
  std::vector<std::string> Callees;
  int Registers = 0; ///< Its own, before a link.
};

/// By symbol. A call through a pointer goes to an entry for its prototype,
/// whose callees are the functions that the pointer may hold.
using FunctionTable = std::map<std::string, DeviceFunction>;

/// What a function or a variable brings to a link.
struct Definition {
  std::string Hash; ///< Of its code or its initial value.
  std::vector<std::string> References;
};
using DefinitionTable = std::map<std::string, Definition>;

/// Reads what `ptxas -v` printed, and gives \p Functions their frames. The
/// block of any other function follows that of the kernel which has a copy of
/// it. Spills may be negative, as ptxas prints them.
KernelTable parsePtxasLog(llvm::StringRef Log, bool Relocatable,
                          FunctionTable &Functions);

/// What \p Kernel calls among \p Functions, however deeply.
std::set<std::string> calleesOf(const FunctionTable &Functions,
                                const std::string &Kernel);

/// The sums over those.
DeviceFunction sumOfCallees(const FunctionTable &Functions,
                            const std::string &Kernel);

/// Replaces the counts that only the link can give with those of `nvlink -v`.
/// \p Level is 90 for sm_90.
void applyNvlinkLog(llvm::StringRef Log, int Level,
                    const FunctionTable &Functions, KernelTable &Kernels);

/// \p Log without the lines that parsePtxasLog reads.
std::string diagnosticsIn(llvm::StringRef Log);

unsigned countWarnings(llvm::StringRef Log);

} // namespace regtrim
