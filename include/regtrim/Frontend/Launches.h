#pragma once

#include "regtrim/Frontend/Parser.h"
#include "regtrim/Toolchain/Symbol.h"
#include "clang/AST/Decl.h"

namespace regtrim {

/// One `<<<...>>>`.
struct Launch {
  std::string Signature; ///< Of the kernel.
  Location Where;
  std::optional<int> Threads;       ///< If the same in every run and build.
  std::optional<int> DynamicShared; ///< Likewise.
};

struct LaunchSurvey {
  std::vector<Launch> Launches;
  /// By bare name: how a function may be reached other than by the calls and
  /// launches that the AST shows.
  std::map<std::string, std::string> OtherRoutes;
};

LaunchSurvey surveyLaunches(const ParsedUnit &Parsed);

/// The names that demangling nvcc's symbol for \p Kernel gives.
KernelName nameOfKernel(const clang::FunctionDecl &Kernel);

} // namespace regtrim
