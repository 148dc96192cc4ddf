// Brings the functions that a kernel calls in other files into its build.
#pragma once

#include "regtrim/MachineCode/PtxModule.h"
#include "regtrim/Measure/UnitSet.h"

#include <deque>

namespace regtrim {

/// Holds the PTX that a module has imported, and so must outlive it.
class LinkedCallees {
public:
  /// If \p Symbols, which are of the unit of \p Kernel, call into other units,
  /// this adds those units to \p Ptx and links \p Cubin with them. They are
  /// taken as on disk.
  llvm::Error add(const KernelBuild &Kernel,
                  llvm::ArrayRef<std::string> Symbols, PtxModule &Ptx,
                  std::string &Cubin);

private:
  std::deque<std::string> Texts;
};

} // namespace regtrim
