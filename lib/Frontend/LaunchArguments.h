#pragma once

#include "HostConstants.h"
#include "regtrim/Frontend/Launches.h"
#include "clang/AST/ExprCXX.h"

namespace regtrim {

/// What \p Call passes, default arguments included; nothing if that depends on
/// a template argument, or Clang rejects it.
std::vector<Launch::Argument> argumentsOf(const clang::CUDAKernelCallExpr &Call,
                                          const HostConstants &Constants,
                                          const ParsedUnit &Parsed);

} // namespace regtrim
