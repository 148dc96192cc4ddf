#pragma once

#include "regtrim/Core/ProjectIndex.h"
#include "regtrim/Core/ValueLayout.h"
#include "regtrim/Frontend/Launches.h"

namespace regtrim {

/// What one parse contributes to the index.
struct UnitSummary {
  struct Instance {
    KernelName Name;
    FunctionId Kernel;
    std::optional<int> BoundThreads; ///< From __launch_bounds__.
    std::vector<std::pair<std::string, ValueLayout>> Parameters;
  };
  std::map<std::string, ValueLayout> DeviceVariables;
  std::vector<Instance> Instances;
  std::map<FunctionId, FunctionInfo> Functions;
  std::map<FunctionId, KernelInfo> Kernels;
  /// Functions that no other unit can name.
  std::set<FunctionId> Private;
  std::set<FunctionId> ExternC;
  /// Functions that a pointer or code left out of this build may lead to.
  std::set<FunctionId> Exposed;
  /// Functions that a device function which other units can name leads to.
  std::set<FunctionId> Exported;
  LaunchSurvey Survey;
  bool DefinesMain = false;

  /// The kernel that nvcc compiled as \p Name, or null.
  const Instance *find(const KernelName &Name) const;
};

UnitSummary summariseUnit(const ParsedUnit &Parsed, bool Relocatable);

/// Whether the units are all that can launch or call what they define.
enum class Closure : char {
  IfMain,   ///< They are if one defines `main`.
  Database, ///< They are a whole build.
  Open      ///< Some unit could not be read.
};

/// What the user says of a kernel's block size, with a Basis of "from ...".
using StatedSizes =
    llvm::function_ref<std::optional<BlockSize>(const KernelName &)>;

ProjectIndex buildIndex(llvm::ArrayRef<UnitSummary> Units, Closure Extent,
                        StatedSizes Stated);

} // namespace regtrim
