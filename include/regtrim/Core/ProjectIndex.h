// What is known about a project's functions, kernels and targets, with no AST.
#pragma once

#include "regtrim/Core/Candidate.h"
#include "regtrim/Core/Effects.h"
#include "regtrim/Core/LaunchModel.h"
#include "regtrim/Core/Legality.h"
#include "regtrim/Core/SumFusion.h"

#include <cstdint>
#include <set>

namespace regtrim {

/// A device function whose text is the user's.
struct FunctionInfo {
  std::string Name; ///< Qualified, without template arguments.
  Location Where;
  unsigned LastLine = 0;
  /// An identifier, unique in the project, for names derived from this one.
  std::string Stem;
  /// How many device functions it is written in, as a lambda can be.
  unsigned Nesting = 0;
  bool IsKernel = false; ///< It is `__global__`.
  bool RunsOnHost = false;
  /// Only the kernels that the index knows can run this function.
  bool CallersKnown = true;
  Legality Editable = legal();
  unsigned Tokens = 0;
  std::set<FunctionId> Kernels; ///< Those that run it, itself included.
};

/// What all the launches of a kernel pass for one parameter.
struct CommonArgument {
  int64_t Value = 0; ///< That of the first launch.
  /// Some launch passes a value that is known only at run time, or no integer.
  bool IsVariable = false;
  bool IsAlike = false; ///< They all pass that value.
};

/// The launches of all instantiations of a kernel, in all units.
struct KernelLaunches {
  /// Refused if there may be others, or if there are none.
  Legality AllKnown = legal();
  /// How many places in the text hold one.
  size_t Places = 0;
  /// Host code also asks for its occupancy, or reads or sets its attributes.
  bool IsInspected = false;
  std::vector<CommonArgument> Arguments; ///< By position.
};

/// The first argument that __launch_bounds__ can have without stopping a launch
/// of any instantiation, in any build.
struct BlockBound {
  /// As code, in the names that the launches or the kernel's own bounds use.
  std::string Spelling;
  /// What that comes to in the instantiations of this build.
  std::set<int> Values;
  /// No other build gives it other values.
  bool IsFixed = true;
  /// Refused if there is no such argument.
  Legality Exists = legal();

  int largest() const { return Values.empty() ? 0 : *Values.rbegin(); }
  bool isNumber() const { return Spelling == std::to_string(largest()); }
};

/// What can give a kernel more static shared memory than was measured.
enum class SharedGrowth : char { Nothing, TemplateArguments, OtherBuilds };

struct KernelInfo {
  /// The functions of the user's that it runs, itself included.
  std::set<FunctionId> Reaches;
  Effects Does;
  /// Its results may change if an edit anywhere moves its lines.
  bool ComputesWithLineNumbers = false;
  /// What holds for whichever instantiation.
  LaunchModel Launch;
  /// By the number of the unit and the demangled signature.
  std::map<std::pair<size_t, std::string>, LaunchModel> LaunchOfInstance;
  BlockBound Bound;
  /// The largest block that its own __launch_bounds__ admit in any build, or 0.
  int BoundThreads = 0;
  /// It has __launch_bounds__, or they can be written.
  bool CanBoundBlock = false;
  /// No launch in any build asks for more than Launch.DynamicShared.
  bool DynamicSharedIsKnown = true;
  SharedGrowth StaticShared = SharedGrowth::Nothing;
  /// Preprocessor conditions, such as `!defined(USE_TILE)`, that hold in the
  /// measured builds and choose the code that it runs.
  std::set<std::string> MacroSettings;
  /// The files that hold its annotation.
  std::set<std::string> CapFiles;
  KernelLaunches Launches;
};

/// What the passes need to know about the world outside one function.
struct ProjectIndex {
  std::map<FunctionId, FunctionInfo> Functions;
  /// A kernel that only launches a lambda or a function object goes by the
  /// function that it launches.
  std::map<FunctionId, KernelInfo> Kernels;
};

inline std::set<FunctionId>
functionsRunBy(const ProjectIndex &Index, const std::set<FunctionId> &Kernels) {
  std::set<FunctionId> Functions;
  for (const FunctionId &Kernel : Kernels) {
    const std::set<FunctionId> &Reaches = Index.Kernels.at(Kernel).Reaches;
    Functions.insert(Reaches.begin(), Reaches.end());
  }
  return Functions;
}

/// What measuring a kernel has shown, and what the user wants of it.
struct KernelFacts {
  int Registers = 0; ///< The most that any instance uses.
  /// The register counts worth capping at, from high to low.
  std::vector<int> Caps;
  /// The cap that the user's budget asks for, or 0.
  int Budget = 0;
  /// Static shared memory that can be added without losing occupancy.
  int SpareShared = 0;
  /// It has a stack, and no budget that it meets already.
  bool MayFreeStack = false;
};

/// What a project allows a cap to look like.
struct CapStyle {
  /// The project names its architectures, and all of them are measured.
  bool CoversProject = false;
  /// Its kernels may also be compiled for HIP, or for a CPU.
  bool IsPortable = false;
  /// It may be built with a compiler that has no __maxnreg__.
  bool MayLackMaxNReg = true;
  std::string MacroPrefix; ///< Such as `GMX_`, or empty.
  std::set<std::string> Headers, ReadOnlyFiles;
};

struct TargetFacts {
  struct Architecture {
    int Macro = 0; ///< The value of __CUDA_ARCH__.
    int MaxThreads = 0;
    int MaxBlocks = 0;
  };
  std::vector<Architecture> Architectures;
  /// The values of __CUDA_ARCH__, also of those whose limits are unknown.
  std::set<int> ArchMacros;
  /// Preprocessor conditions that tell the measured compiler and its mode from
  /// others.
  std::vector<std::string> CompilerSettings;
  int CudaVersion = 0;          ///< 1300 for CUDA 13.0.
  bool FastMath = false;        ///< Run-time arithmetic may differ from folded.
  bool SeparateOrDebug = false; ///< -rdc or -G.
  bool Timed = false;           ///< More registers may win as well as fewer.
  CapStyle Style = {};
  std::map<FunctionId, KernelFacts> Kernels;
  SumFusions Pins; ///< The sums that a patch must spell out.
};

} // namespace regtrim
