// Has the copy of one instantiation of a kernel compiled, and finds it in the
// PTX.
#pragma once

#include "Copies.h"
#include "regtrim/MachineCode/Symbol.h"

namespace regtrim {

class CopiedKernel {
public:
  /// \p Original runs \p Body, which \p Made has copied.
  CopiedKernel(const KernelName &Original, const FunctionId &Body,
               const Copies &Made, const CopySource &From);

  /// False if the name of the copy cannot be worked out.
  bool exists() const { return !Expected.empty(); }
  /// Code for the end of the unit, which has the copy compiled. \p Number must
  /// differ for each instantiation.
  std::string use(size_t Number) const;
  /// Empty unless exactly one of \p Symbols is the copy's.
  std::string symbolAmong(llvm::ArrayRef<std::string> Symbols) const;

private:
  FunctionPlace::Copy How;
  std::string Suffix, MarkOfLaunch;
  /// The copy's demangled name, without the numbers of lambdas.
  std::string Expected;
};

} // namespace regtrim
