// Applies, prints or exports the patch of `fix` and `merge`.
#pragma once

#include "Command.h"

namespace regtrim {

/// Where a patch goes: into the sources, unless one of these is set.
struct PatchOutput {
  bool Diff = false;
  std::string FixesFile;
  std::string OutputFile, InputFile; ///< Of -o.

  /// An -o that names the input asks for what a plain `fix` does.
  bool writesElsewhere() const;
};

/// Adds --diff and --export-fixes.
void addPatchOptions(CLI::App &Parser, PatchOutput &To);

/// Writes or prints the patch of a fix, unless it is a shard's, and prints the
/// report.
ExitStatus presentPatch(llvm::Expected<Report> Result, const PatchOutput &To,
                        const Session &Run);

} // namespace regtrim
