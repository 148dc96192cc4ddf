// A .ptx file and the .cubin beside it, for the programs that test the
// interpreter.
#pragma once

#include "regtrim/Equivalence/CompareBuilds.h"
#include "llvm/Support/Error.h"

namespace regtrim {

struct CompiledFile {
  std::string Ptx, Cubin, Listing;

  static llvm::Expected<CompiledFile> read(const std::string &Stem,
                                           bool ReadsSass);
  std::vector<std::string> kernels() const;
  llvm::Expected<emu::TranslatedBuild> translate(llvm::StringRef Kernel) const;
};

} // namespace regtrim
