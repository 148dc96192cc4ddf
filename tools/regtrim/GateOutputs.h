#pragma once

#include "Command.h"
#include "regtrim/Engine/Check.h"

namespace regtrim {

/// Where the findings of a gate go, and in which formats.
struct GateOutputs {
  std::string Format = "text";
  std::vector<std::string> Files; ///< Each is FORMAT=FILE.

  /// Adds --format and --output.
  void addOptions(CLI::App &Parser);
  /// Whether a plain Report can be shown as asked on standard output.
  bool isPlain() const { return Format == "text" || Format == "json"; }

  /// Writes the files and prints \p Gate, or \p Gate.Measured if \p Plainly and
  /// the format allows it. Returns the gate's verdict.
  ExitStatus present(const GateReport &Gate, const Session &Run,
                     bool Plainly = false) const;
  /// So that no output of an earlier run stands for this one.
  ExitStatus presentFailure(llvm::Error Problem, const Session &Run) const;
  ExitStatus presentCheck(llvm::Expected<CheckResult> Result,
                          const Session &Run) const;
};

} // namespace regtrim
