#pragma once

#include "regtrim/Measure/Replays.h"

namespace regtrim {

/// Files as they are on disk, and their kernels in the order of the report.
struct Measured {
  std::unique_ptr<CodeBase> Base;
  std::unique_ptr<Project> Files;
  std::unique_ptr<Replays> Recorded;
  std::vector<size_t> Numbers;
  Report Result;
};

/// \p IsOriginal is false for the new version in `verify`.
llvm::Expected<Measured> measureLoaded(std::unique_ptr<CodeBase> Loaded,
                                       bool IsOriginal);

/// The report of `verify`, which takes the kernels out of both.
llvm::Expected<Report> compareVersions(Measured &Old, Measured &New);

} // namespace regtrim
