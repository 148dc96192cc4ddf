// Reads `<<<...>>>` and the calls of the CUDA runtime that launch a kernel or
// change how it is launched.
#pragma once

#include "Guards.h"
#include "regtrim/Frontend/Launches.h"

namespace regtrim {

enum class RuntimeCall : char {
  Launch, ///< `<<<...>>>`
  LaunchKernel,
  LaunchCooperativeKernel,
  LaunchKernelEx,
  SetAttribute,
  SetCacheConfig,
  SetDeviceCacheConfig,
  Inspect, ///< It neither launches the kernel nor changes its limits.
  Other
};

RuntimeCall classifyCall(const clang::CallExpr &Call);

inline bool isLaunch(RuntimeCall Kind) {
  return Kind <= RuntimeCall::LaunchKernelEx;
}

/// The kernel that \p Pointer names, itself or in a variable that never
/// changes.
const clang::DeclRefExpr *asKernel(const clang::Expr &Pointer,
                                   const FixedValues &Fixed);

/// The operand that says which kernel \p Call launches, or sets something for.
const clang::Expr &kernelOperandOf(const clang::CallExpr &Call);

/// The threads in a block of the launch \p Call, if they are constant.
std::optional<int64_t> threadsOf(const clang::CallExpr &Call,
                                 HostConstants &Constants);

/// As `file:line`.
std::string placeOfLaunch(const clang::CallExpr &Call,
                          const clang::ASTContext &Context);

/// Where \p Call names a kernel, itself or in a variable that never changes.
const clang::DeclRefExpr *kernelNamedIn(const clang::CallExpr &Call,
                                        const FixedValues &Fixed);

/// \p Call launches \p Kernel.
Launch readLaunch(const clang::CallExpr &Call, const clang::DeclRefExpr &Kernel,
                  const Guards &Before, HostConstants &Constants,
                  const ParsedUnit &Parsed);

/// \p Call sets an attribute or a cache configuration. The result has no
/// signature.
KernelSetting readSetting(const clang::CallExpr &Call,
                          HostConstants &Constants);

} // namespace regtrim
