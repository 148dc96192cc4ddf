// Reads from the parsed units which names and files could make another unit
// bear on a request.
#include "NeededEntries.h"
#include "regtrim/Frontend/UnitFacts.h"

using namespace llvm;

namespace regtrim {
namespace {

constexpr StringLiteral CooperativeLaunchWords[] = {
    "cudaLaunchCooperativeKernel", "cudaLaunchAttributeCooperative",
    "cuLaunchCooperativeKernel", "CU_LAUNCH_ATTRIBUTE_COOPERATIVE"};
constexpr StringLiteral DeviceCacheConfigCalls[] = {"cudaDeviceSetCacheConfig",
                                                    "cudaThreadSetCacheConfig"};

/// One unit, and which of its kernels matter.
struct UnitView {
  const BuildPlan &Plan;
  const ProjectUnit &Unit;
  const UnitFacts &Read;
  const UnitSummary &Summary = Read.Summary;

  const std::string &fileOf(const FunctionId &Function) const {
    return Summary.Functions.at(Function).Where.File;
  }

  bool isUsers(const std::string &File) const {
    return Unit.Source.UserFiles.contains(File) && !Plan.isLibrary(File);
  }

  bool isRequested(const FunctionId &Kernel) const {
    return Plan.isNamed(Unit.MainFile) || Plan.isNamed(fileOf(Kernel)) ||
           any_of(Read.Callables, [&](const Callable &Body) {
             return Plan.isNamed(Body.Where.File);
           });
  }

  bool isFromLibrary(const UnitSummary::Instance &Kernel) const {
    return !isUsers(Kernel.Launcher ? Kernel.Launcher->File
                                    : fileOf(Kernel.Kernel));
  }

  /// A library's template is launched by the library, and only where it is
  /// instantiated. So is a template that has a lambda for an argument.
  bool mayBeLaunchedElsewhere(const UnitSummary::Instance &Kernel) const {
    const StringRef Name = Kernel.Name.Instance;
    return !Summary.Private.contains(Kernel.Kernel) &&
           !Name.contains("'lambda") && !Name.contains("$_") &&
           (!Name.contains('<') || !isFromLibrary(Kernel));
  }
};

/// The functions that a search for the requested kernels may edit.
std::set<FunctionId>
functionsToEdit(ArrayRef<UnitView> Views,
                const std::set<std::string> &CommonHeaders) {
  std::set<FunctionId> Functions;
  for (const UnitView &Each : Views)
    for (const auto &[Id, Kernel] : Each.Summary.Kernels)
      if (Each.isRequested(Id))
        copy_if(Kernel.Reaches, std::inserter(Functions, Functions.end()),
                [&](const FunctionId &Reached) {
                  const std::string &File = Each.fileOf(Reached);
                  return Each.isUsers(File) &&
                         (!CommonHeaders.contains(File) ||
                          (File == Each.fileOf(Id) && Each.Plan.isNamed(File)));
                });
  return Functions;
}

/// Another unit can declare a template by hand, and leave it to the link.
void addCallersByName(ArrayRef<UnitView> Views,
                      const std::set<FunctionId> &Edited, Interests &Into) {
  bool HasName = false, CallsOut = false;
  for (const UnitView &Each : Views) {
    if (!Each.Unit.Source.Compiler.Flags.Relocatable)
      continue;
    for (const auto &[Id, Function] : Each.Summary.Functions)
      if (Edited.contains(Id) && !Each.Summary.Private.contains(Id) &&
          !Function.IsKernel &&
          StringRef("::" + Function.Name).ends_with("::" + Function.Stem)) {
        Into.Names.insert(Function.Stem);
        HasName = true;
      }
    for (const KernelInfo &Kernel : make_second_range(Each.Summary.Kernels))
      CallsOut |= Kernel.Does.CallsUnknown;
  }
  Into.Links |= HasName && CallsOut;
}

/// Adds what the uses of the kernels called \p Kernels in one unit bring in.
void addLaunches(const UnitView &View, const StringSet<> &Kernels, bool Edits,
                 Interests &Into) {
  const UnitLaunches &Uses = View.Summary.Launching;
  // A cooperative launch anywhere counts against a kernel whose address is
  // taken, or whose launch has attributes.
  bool MayBeCooperative = any_of(Kernels.keys(), [&](StringRef Name) {
    return Uses.OtherUses.contains(Name.str());
  });
  for (const Launch &Site : Uses.Launches) {
    if (!Kernels.contains(Site.BareName))
      continue;
    MayBeCooperative |= Site.HasAttributes;
    if (Edits && View.isUsers(Site.Where.File))
      Into.Files.insert(Site.Where.File);
  }
  if (MayBeCooperative)
    Into.Names.insert_range(CooperativeLaunchWords);
}

} // namespace

Interests findInterests(CodeBase &Base, ArrayRef<UnitFacts> Parses) {
  const bool Edits =
      Base.Asked.Kind == Report::Command::Fix || Base.Common.replays();
  std::vector<UnitView> Views;
  for (const auto [Each, Read] : zip(Base.Units, Parses))
    Views.push_back({Base.Plan, Each, Read});
  const std::set<FunctionId> Edited =
      Edits ? functionsToEdit(Views, Base.CommonHeaders)
            : std::set<FunctionId>();
  auto IsEdited = [&](const FunctionId &Id) { return Edited.contains(Id); };

  Interests Found;
  std::set<size_t> Relocatable;
  StringSet<> Kernels;
  for (const auto [Number, Each] : enumerate(Views)) {
    const bool IsRelocatable = Each.Unit.Source.Compiler.Flags.Relocatable;
    for (const UnitSummary::Instance &Kernel : Each.Summary.Instances) {
      const auto &Reaches = Each.Summary.Kernels.at(Kernel.Kernel).Reaches;
      if (!Each.isRequested(Kernel.Kernel) && none_of(Reaches, IsEdited))
        continue;
      Kernels.insert(Kernel.Name.Bare);
      if (Each.mayBeLaunchedElsewhere(Kernel) ||
          (Base.Common.LibraryKernels && Each.isFromLibrary(Kernel) &&
           !Kernel.Launcher))
        Found.Names.insert(Kernel.Name.Bare);
      if (IsRelocatable)
        Relocatable.insert(Number);
      // A helper's slots need bounds on every kernel that runs it.
      for (const FunctionId &Reached : Reaches)
        if (Edits && (Reached == Kernel.Kernel || IsEdited(Reached)) &&
            Each.isUsers(Each.fileOf(Reached)))
          Found.Files.insert(Each.fileOf(Reached));
    }
    // Kernels of other units may call what is edited, or what `verify` changes.
    Found.Links |=
        any_of(Each.Summary.RunThroughLink, IsEdited) ||
        (IsRelocatable && Base.Asked.Kind == Report::Command::Verify);
  }
  Found.HasSharedKernel = !Found.Names.empty();
  addCallersByName(Views, Edited, Found);
  for (const UnitView &Each : Views)
    addLaunches(Each, Kernels, Edits, Found);
  if (Edits)
    Found.Names.insert_range(DeviceCacheConfigCalls);
  std::erase_if(Found.Files, [&](const std::string &File) {
    return Base.CommonHeaders.contains(File) && !Base.Plan.isNamed(File);
  });

  Base.Units.compile(
      [&](size_t Number) { return Relocatable.contains(Number); });
  for (const size_t Number : Relocatable)
    Found.Links |= Base.Units[Number].dependsOnLink();
  return Found;
}

} // namespace regtrim
