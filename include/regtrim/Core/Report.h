#pragma once

#include "regtrim/Core/ProjectIndex.h"

namespace regtrim {

/// One edit of a patch, with the kernel's figures without and with it.
struct EditEffect {
  Step Id;
  std::string Summary;
  std::optional<Figures> Without; ///< Absent if the rest needs this edit.
  Figures With;
};

/// The best that an annotation alone makes of the untouched source.
struct CompilerOnly {
  std::string Annotation; ///< Empty if none improves on the source as written.
  Figures Result;
};

/// One kernel instantiation on one architecture.
struct KernelReport {
  std::string Name;      ///< Qualified, with template arguments.
  std::string Signature; ///< The name and the parameter types.
  std::string Symbol;
  Location Where;
  std::string Arch;
  BlockSize Block;
  std::optional<BlockSize> BlockBefore; ///< Of the old version in `verify`.
  /// `report` has only Before. In `verify`, either is absent for a kernel that
  /// is in one version only.
  std::optional<Figures> Before, After;
  std::optional<CompilerOnly> Baseline;
  std::vector<EditEffect> Edits;
  std::optional<bool> BudgetMet;
  std::string Note; ///< Why `fix` left the kernel alone.

  Verdict verdict() const;
};

struct FileChange {
  std::string File, Before, After;
};

/// What every front end renders.
struct Report {
  enum class Command : char { Report, Verify, Fix };
  Command Kind = Command::Report;
  std::string Compiler;   ///< Its name and version.
  std::string ArchSource; ///< Where the architectures came from.
  std::vector<KernelReport> Kernels;
  std::vector<FileChange> Changes;
  std::vector<Refusal> Refusals;
  std::vector<std::string> Warnings;
  std::vector<std::string> Errors; ///< Of files that could not be measured.
  /// The compiler may fuse multiplies and adds differently after an edit.
  bool MayContract = false;

  /// A regression in `verify`, or a budget that `fix` did not meet.
  bool hasFinding() const;
};

} // namespace regtrim
