// Summarises each unit, and joins the summaries into the index of the project.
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
    /// Where the kernel is defined, if it only launches the function that it
    /// goes by.
    std::optional<Location> Launcher;
    /// The class of that function, as it stands in a demangled name.
    std::string LaunchedType;
    /// What a framework is known to launch it with.
    std::optional<BlockSize> UsualBlock;
    DeclaredLimits Declared;
    /// What its __launch_bounds__ say in every build; with no values if
    /// nothing.
    BlockBound WrittenBound;
    bool SynchronisesGrid = false;
    std::vector<std::pair<std::string, ValueLayout>> Parameters;
  };
  std::map<std::string, ValueLayout> DeviceVariables;
  std::set<std::string> SettableVariables;
  std::set<std::string> Files; ///< Those of the user's that it reads.
  std::vector<Instance> Instances;
  std::map<FunctionId, FunctionInfo> Functions;
  std::map<FunctionId, KernelInfo> Kernels;
  /// Functions that no other unit can name.
  std::set<FunctionId> Private;
  std::set<FunctionId> ExternC;
  /// Functions whose text is in the main file, and in no header.
  std::set<FunctionId> InMainFile;
  /// Functions that a pointer, a link or code left out of this build may lead
  /// to.
  std::set<FunctionId> Exposed;
  /// Functions that a device function which other units can name leads to.
  std::set<FunctionId> Exported;
  /// Under -rdc, functions that a unit which lacks their text may run.
  std::set<FunctionId> RunThroughLink;
  UnitLaunches Launching;
  bool DefinesMain = false;
  std::string Arch;

  /// The kernel that nvcc compiled as \p Name, or null.
  const Instance *find(const KernelName &Name) const;
};

UnitSummary summariseUnit(const ParsedUnit &Parsed, bool Relocatable);

/// Whether the units are all that can launch or call what they define.
enum class UnitCoverage : char {
  IfMain,   ///< They are if one defines `main`, except for code in headers.
  Database, ///< They are a whole build.
  Open      ///< Some unit could not be read.
};

/// What the user says of a kernel's block size, with a Basis of "from ...".
using StatedSizes =
    llvm::function_ref<std::optional<BlockSize>(const KernelName &)>;

ProjectIndex buildIndex(llvm::ArrayRef<UnitSummary> Units, UnitCoverage Extent,
                        StatedSizes Stated);

} // namespace regtrim
