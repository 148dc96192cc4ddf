// The names of kernels, from their symbols.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace regtrim {

/// A kernel's names, free of the parts of its symbol that depend on the file's
/// path and contents.
struct KernelName {
  std::string Bare;      ///< step
  std::string Qualified; ///< ns::step
  std::string Instance;  ///< ns::step<float>
  std::string Signature; ///< ns::step<float>(float*, int)
};

KernelName demangleKernel(llvm::StringRef Symbol);

/// The same for any symbol, in full.
std::string stableName(llvm::StringRef Symbol);

/// Under -rdc a file-local symbol is `__nv_static_<length>_<id>_<symbol>`.
llvm::StringRef withoutModulePrefix(llvm::StringRef Symbol);

/// `__FILE__` depends on where a text is compiled, so it is left out of
/// messages.
std::string withoutSourcePaths(llvm::StringRef Text);

} // namespace regtrim
