// Measures one version of the sources as it is on disk, and compares two.
#pragma once

#include "regtrim/Measure/Replays.h"

namespace regtrim {

struct MeasuredVersion {
  std::unique_ptr<CodeBase> Base;
  std::unique_ptr<UnitSet> Files;
  std::unique_ptr<Replays> Recorded; ///< Null without a replay.
  std::vector<size_t> Numbers;       ///< The instance of each kernel of Result.
  Report Result;
  /// What stands in front of the paths of a version that is not on disk.
  std::string OverlayRoot;
};

/// With a replay, each kernel is also run against itself.
llvm::Expected<MeasuredVersion> measureOriginal(std::unique_ptr<CodeBase> Base);

/// For the new version in `verify`, which only compareVersions replays.
llvm::Expected<MeasuredVersion> measureChanged(std::unique_ptr<CodeBase> Base);

/// One of those two, or a function that adds to what they do.
using MeasureStep = decltype(measureOriginal) *;

/// The report of `verify`, which takes the kernels out of both.
llvm::Expected<Report> compareVersions(MeasuredVersion &Old,
                                       MeasuredVersion &New);

} // namespace regtrim
