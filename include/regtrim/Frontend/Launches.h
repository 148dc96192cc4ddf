#pragma once

#include "regtrim/Frontend/Parser.h"
#include "regtrim/Toolchain/Symbol.h"
#include "clang/AST/Decl.h"

namespace regtrim {

/// One `<<<...>>>`.
struct Launch {
  struct Argument {
    /// Absent unless it is an integer that this build fixes.
    std::optional<int64_t> Value;
    bool VariesByBuild = false;
    /// What gives the kernel's body the same value in every build, or empty.
    std::string Name;
  };

  std::string Signature; ///< Of the kernel.
  Location Where;
  std::optional<int> Threads;       ///< If the same in every run and build.
  std::optional<int> DynamicShared; ///< Likewise.
  unsigned Offset = 0;              ///< In the file.
  std::vector<Argument> Arguments;  ///< One for each parameter.
  std::string BareName;
};

struct LaunchSurvey {
  std::vector<Launch> Launches;
  /// By bare name: how a function may be reached other than by the calls and
  /// launches that the AST shows.
  std::map<std::string, std::string> OtherRoutes;
  /// By bare name: kernels given to cudaFunc... or cudaOccupancy... functions.
  std::set<std::string> Inspected;
};

LaunchSurvey surveyLaunches(const ParsedUnit &Parsed);

/// The names that demangling nvcc's symbol for \p Kernel gives.
KernelName nameOfKernel(const clang::FunctionDecl &Kernel);

} // namespace regtrim
