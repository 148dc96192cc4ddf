// What one unit does with kernels: launches, settings and other mentions.
#pragma once

#include "regtrim/Core/LaunchModel.h"
#include "regtrim/Frontend/Parser.h"
#include "regtrim/MachineCode/Symbol.h"
#include "clang/AST/Decl.h"

namespace regtrim {

/// One `<<<...>>>`, or a call such as cudaLaunchKernel.
struct Launch {
  std::string Signature; ///< Of the kernel.
  std::string BareName;
  Location Where;
  unsigned Offset = 0; ///< In the file.
  LaunchRequest Request;
  /// The request, without the parts that a test at run time may limit.
  LaunchRequest Unguarded;
  /// The block, or the shared memory, is the same in every run and build.
  bool BlockIsFixed = false, SharedIsFixed = false;
  /// The threads as __launch_bounds__ can give them: a number only if the
  /// launch has no name for them. Absent if the kernel cannot use that name.
  std::optional<std::string> BlockSpelling;
  bool IsCooperative = false;
  bool HasAttributes = false; ///< Which may make it cooperative.
  /// No condition on constants keeps this build from it.
  bool IsReachable = true;
  /// One for each parameter, if it is a `<<<...>>>`. Each is absent unless it
  /// is an integer that this build fixes.
  std::vector<std::optional<int64_t>> Arguments;
};

/// A block with which a helper launches a kernel, for some call of the helper.
struct SeenBlock {
  std::string Signature; ///< Of the kernel.
  std::string Place;     ///< Of the launch, as `file:line`.
  int64_t Threads = 0;   ///< It is 0 if the call does not tell.
};

/// A call that sets an attribute or a cache configuration.
struct KernelSetting {
  std::string Signature; ///< Of the kernel; empty for the whole device.
  HostSettings Sets;
  /// The limit on dynamic shared memory may be another in some run or build.
  bool LimitMayDiffer = false;
  /// It overrides the device's choice between shared memory and L1 cache.
  bool ChoosesCarveOut = false;
  bool MayShrinkCarveOut = false;
};

struct UnitLaunches {
  std::vector<Launch> Launches;
  std::vector<KernelSetting> Settings;
  std::vector<SeenBlock> ThroughHelpers;
  /// Its text names a way to launch cooperatively, be that text active or not.
  bool UsesCooperation = false;
  /// By bare name: how a function may be reached other than by the calls and
  /// launches that the AST shows.
  std::map<std::string, std::string> OtherUses;
  /// By bare name: kernels given to cudaFunc... or cudaOccupancy... functions.
  std::set<std::string> Inspected;
};

UnitLaunches findLaunches(const ParsedUnit &Parsed);

/// The names that demangling nvcc's symbol for \p Kernel gives.
KernelName nameOfKernel(const clang::FunctionDecl &Kernel);

} // namespace regtrim
