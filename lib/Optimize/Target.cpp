// Works out which register caps are worth trying for each kernel.
#include "Target.h"

#include "CapStyle.h"
#include "regtrim/Toolchain/Occupancy.h"

using namespace llvm;

namespace regtrim {

/// The most registers with which \p Kernel meets the budget; 0 if none does.
static int capForBudget(const Figures &Kernel, const Aim &Wanted) {
  int Cap = Wanted.MaxRegisters.value_or(MostRegisters);
  // No budget is served by a kernel whose block does not fit.
  if (!Wanted.MinBlocks && (!Kernel.Resident || Kernel.Resident->Blocks ||
                            Kernel.Resident->Steps.empty()))
    return Cap;
  if (Kernel.Resident)
    for (const OccupancyStep &Step : Kernel.Resident->Steps)
      if (Step.Blocks >= Wanted.MinBlocks.value_or(1))
        return std::min(Cap, Step.Registers);
  return 0;
}

static void addCaps(const Figures &Kernel, std::vector<int> &Caps) {
  if (!Kernel.Resident)
    return;
  // At its present step a kernel can only lose its spills.
  for (const OccupancyStep &Step : Kernel.Resident->Steps)
    if (Step.Blocks > Kernel.Resident->Blocks || Kernel.Used.spillBytes())
      Caps.push_back(Step.Registers);
}

/// Every step within reach, above the present one as well as below it.
static void addTimedCaps(const UnitSet &Files, size_t Number, Resources Used,
                         std::vector<int> &Caps) {
  const int Registers = std::exchange(Used.Registers, MostRegisters);
  // Smaller blocks have steps in between.
  constexpr int FinestBlock = 128;
  const BlockSize &Block = Files.Instances[Number].Launch.Block;
  if (Block.From == BlockSize::Source::Launches && !Used.Shared &&
      !Used.Barriers && Block.Threads % FinestBlock == 0)
    Used.Cut = {.X = Block.Threads / FinestBlock};
  const auto AtMost = Files.figuresOf(Number, Used).Resident;
  // A kernel that has no use for more warps may have one for more registers.
  const int Fewest = Files.Instances[Number].IsUnlikelyToGain
                         ? Registers + 1
                         : static_cast<int>(divideCeil(Registers, 4));
  for (const OccupancyStep &Step :
       AtMost ? AtMost->Steps : std::vector<OccupancyStep>())
    if (Step.Registers == AtMost->Steps.front().Registers ||
        (Step.Registers >= Fewest && Step.Registers <= 3 * Registers))
      Caps.push_back(Step.Registers);
}

bool callsUnlinkedCode(const UnitSet &Files, size_t Number) {
  return Files.Baseline.Kernels[Number].Used.Provisional &&

         Files.Index.Kernels.at(Files.Instances[Number].Kernel)
             .Does.CallsUnknown;
}

/// The conditions that hold in all of \p Units, and not with another compiler
/// or in another mode.
static std::vector<std::string> compilerSettingsOf(ArrayRef<Unit> Units) {
  std::vector<std::string> Settings;
  auto Add = [&](StringRef Macro, function_ref<bool(const Unit &)> IsDefined) {
    if (all_of(Units, IsDefined))
      Settings.push_back(("defined(" + Macro + ")").str());
    else if (none_of(Units, IsDefined))
      Settings.push_back(("!defined(" + Macro + ")").str());
  };
  Add("__NVCC__", [](const Unit &Each) { return !Each.Compiler.IsClang; });
  if (any_of(Units, [](const Unit &Each) { return Each.Compiler.IsClang; }))
    return Settings;
  Add("__CUDACC_DEBUG__", [](const Unit &Each) {
    return is_contained(Each.LanguageFlags, "__CUDACC_DEBUG__");
  });
  Add("__CUDACC_RDC__", [](const Unit &Each) {
    return is_contained(Each.LanguageFlags, "__CUDACC_RDC__");
  });
  return Settings;
}

TargetFacts describeTarget(const UnitSet &Files, const Outcome &Measured,
                           const FixOptions &Fix) {
  TargetFacts Target;
  Target.Timed = Files.Common.replays();
  Target.CudaVersion = Fix.OldestCuda;
  for (const Unit &Each : Files.Units) {
    Target.CudaVersion =
        std::min(Target.CudaVersion, Each.Compiler.versionNumber());
    Target.FastMath |= Each.FastMath;
    Target.SeparateOrDebug |= Each.Compiler.Flags.Relocatable || Each.Debug;
  }
  Target.Style = capStyleOf(Files, Fix);
  Target.CompilerSettings = compilerSettingsOf(Files.Units);
  for (const Architecture &Arch : Files.Architectures) {
    Target.ArchMacros.insert(10 * Arch.virtualLevel());
    if (auto Limits = limitsOf(Arch.level())) {
      Limits->Macro = 10 * Arch.virtualLevel();
      Target.Architectures.push_back(*Limits);
    }
  }

  std::set<FunctionId> Budgeted;
  for (const Instance &Each : Files.Instances)
    if (Fix.Wanted.of(Each).hasBudget())
      Budgeted.insert(Each.Kernel);
  std::set<FunctionId> OverBudget;
  for (const auto [Number, Each, Kernel] :
       enumerate(Files.Instances, Measured.Kernels)) {
    if (Each.Kernel.empty())
      continue;
    const int Spare = Kernel.Resident ? Kernel.Resident->SpareShared : 0;
    KernelFacts &Known =
        Target.Kernels
            .try_emplace(Each.Kernel, KernelFacts{.SpareShared = Spare})
            .first->second;
    Known.SpareShared = std::min(Known.SpareShared, Spare);
    if (!Each.Selected)
      continue;
    Known.Registers = std::max(Known.Registers, Kernel.Used.Registers);
    if (Each.RecordedShare)
      addTimedCaps(Files, Number, Kernel.Used, Known.Caps);
    if (!Fix.Force &&
        (callsUnlinkedCode(Files, Number) || Each.Launch.SetsRegisterCount))
      continue;
    const Aim Wanted = Fix.Wanted.of(Each);
    if (!Wanted.hasBudget()) {
      if (!Target.Timed && !Budgeted.contains(Each.Kernel)) {
        addCaps(Kernel, Known.Caps);
        Known.MayFreeStack |= Kernel.Used.stackBytes() > 0;
      }
    } else if (const int Cap = capForBudget(Kernel, Wanted)) {
      Known.Budget = Known.Budget ? std::min(Known.Budget, Cap) : Cap;
      if (!Wanted.isMetBy(Kernel) || Kernel.Used.spillBytes() ||
          !Kernel.FailedLaunches.empty())
        OverBudget.insert(Each.Kernel);
    }
  }
  for (auto &[Id, Known] : Target.Kernels) {
    if (Target.Timed && Budgeted.contains(Id) && !Known.Caps.empty()) {
      Known.Caps.push_back(Known.Budget);
      erase_if(Known.Caps, [&](int Cap) { return !Cap || Cap > Known.Budget; });
    } else if (!Target.Timed && OverBudget.contains(Id)) {
      Known.Caps = {Known.Budget};
    }
    sort(Known.Caps, std::greater());
    Known.Caps.erase(unique(Known.Caps), Known.Caps.end());
  }
  return Target;
}

} // namespace regtrim
