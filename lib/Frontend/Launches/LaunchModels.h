// Puts the launches and settings of all units together, kernel by kernel.
#pragma once

#include "regtrim/Frontend/Indexer.h"

namespace regtrim {

/// What the project shows of one instantiation in one unit.
struct LaunchEvidence {
  const UnitSummary::Instance &Kernel;
  /// Its launches in any unit, and those that start this unit's copy.
  std::vector<const Launch *> Launches = {}, OwnLaunches = {};
  std::vector<const KernelSetting *> Settings = {};
  std::vector<const SeenBlock *> ThroughHelpers = {};
  /// What is set for the device, in any unit and in those of its launches.
  std::vector<const KernelSetting *> DeviceSettings = {},
                                     NearDeviceSettings = {};
  /// Refused if there may be other launches.
  Legality AllKnown = legal();
  std::string WhyAllKnown = {};
  /// Code that is not understood has the kernel, and may do anything with it.
  std::optional<std::string> Escape = {};
  /// Some unit names a way to launch cooperatively.
  bool CooperationIsUsed = false;
  std::optional<BlockSize> Stated = {};
};

/// Fills in what \p Info says of launches. \p Instances are all of the
/// kernel's, each with the number of its unit.
void modelLaunches(llvm::ArrayRef<std::pair<size_t, LaunchEvidence>> Instances,
                   KernelInfo &Info);

} // namespace regtrim
