// What the user asks of a fix, and the passes that follow from it.
#pragma once

#include "regtrim/Core/Config.h"
#include "regtrim/Search/Problem.h"
#include "llvm/Support/Error.h"

namespace regtrim {

struct FixOptions {
  Aim Wanted;
  /// `pass` or, with Force, `pass=variant`. Empty for all passes.
  std::vector<std::string> Passes;
  std::set<Safety> Allowed = {Safety::Safe};
  /// The verdicts on results that a patch may have besides `same`.
  bool AllowsContraction = false, AllowsUnchecked = false;
  /// No edit that needs a later toolkit is offered: 1204 for CUDA 12.4.
  int OldestCuda = std::numeric_limits<int>::max();
  bool Force = false;
  /// Leave headers alone, as when the result goes to another file.
  bool MainFilesOnly = false;
  /// A shell command that builds and runs a test or a benchmark. While it runs,
  /// the patch that it tries is in the user's files.
  std::string RunCommand;
  bool RunIgnoresOutput = false;
};

/// The steps that \p Fix names or allows, in table order.
llvm::Expected<std::vector<Step>> choosePasses(const FixOptions &Fix);

/// Lets the project's settings decide what the command line has left open.
void applySettings(const Config &Settings, FixOptions &Fix,
                   std::vector<Step> &Passes);

} // namespace regtrim
