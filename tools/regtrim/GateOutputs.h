// Prints the findings of `check`, `verify` and `merge`.
#pragma once

#include "Command.h"
#include "regtrim/Commands/Check.h"

namespace regtrim {

/// Where the findings of a gate go, and in which formats.
struct GateOutputs {
  std::string Format = "text";
  std::vector<std::string> Files; ///< Each is FORMAT=FILE.

  /// Adds --format and --output.
  void addOptions(CLI::App &Parser);
  std::vector<std::string> paths() const;
  /// Whether a plain Report can be shown as asked on standard output.
  bool isPlain() const { return Format == "text" || Format == "json"; }

  /// Prints \p Gate, writes the files, and returns the gate's verdict.
  ExitStatus present(const GateReport &Gate, const Session &Run) const;
  /// So that no output of an earlier run stands for this one.
  ExitStatus presentFailure(llvm::Error Problem, const Session &Run) const;
  ExitStatus presentCheck(llvm::Expected<CheckResult> Result,
                          const Session &Run) const;
};

} // namespace regtrim
