// Runs nvlink on the relocatable code of several units.
#pragma once

#include "regtrim/Toolchain/Compile.h"

namespace regtrim {

/// What a relocatable cubin offers to a link, and what it needs of one.
struct LinkSymbols {
  std::vector<std::string> Defined, Needed;
};

llvm::Expected<LinkSymbols> readLinkSymbols(llvm::StringRef ObjectPath);

/// The directory in which nvlink finds libnvvm for -dlto, or empty.
std::string findNvvm(const Unit &Source);

/// A cubin with only \p Kernels, which \p Cubin defines, and what they need of
/// it and of the files \p Objects.
llvm::Expected<std::string> linkOnly(llvm::ArrayRef<std::string> Kernels,
                                     const Unit &Source, llvm::StringRef Cubin,
                                     llvm::ArrayRef<std::string> Objects);

struct LinkOutput {
  bool Succeeded = false;
  std::string Log;
  std::string Cubin = {}; ///< If it is to be run, or the link compiled it.
};

/// Links relocatable device code, to learn the counts that only a link can
/// give. Thread-safe.
class Linker {
public:
  explicit Linker(const Cache &Results) : Results(Results) {}

  /// The kernels of all \p Parts as linked, or nvlink's complaint. \p Any is
  /// the unit of one of them. The linked code is kept in \p Cubins, if given.
  Compilation link(const Unit &Any, llvm::ArrayRef<const Compilation *> Parts,
                   const ScratchDirectory *Cubins = nullptr);

private:
  const Cache &Results;
  Memo<LinkOutput> Outputs;
};

} // namespace regtrim
