#pragma once

#include "Command.h"

namespace regtrim {

/// Where a patch goes: into the sources, unless one of these is set.
struct Delivery {
  bool Diff = false;
  std::string FixesFile;
  std::string OutputFile, InputFile; ///< Of -o.

  /// An -o that names the input asks for what a plain `fix` does.
  bool writesElsewhere() const;
};

/// Adds --diff and --export-fixes.
void addDeliveryOptions(CLI::App &Parser, Delivery &To);

/// Delivers the patch of a fix, unless it is a shard's, and prints the report.
ExitStatus deliver(llvm::Expected<Report> Result, const Delivery &To,
                   const Session &Run);

} // namespace regtrim
