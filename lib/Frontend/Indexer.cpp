// Joins the summaries of the units into the index of the project.
#include "regtrim/Frontend/Indexer.h"

#include "Launches/LaunchModels.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

/// What all units together say about who can call or launch what.
struct AllUnits {
  ArrayRef<UnitSummary> Units;
  const UnitCoverage Extent;
  bool DefinesMain = false, UsesCooperation = false;
  std::set<FunctionId> Shared, ExternC, InMainFile, Exposed, Exported;
  /// By signature, with the number of the unit.
  template <typename T>
  using Mentions = std::multimap<std::string, std::pair<size_t, const T *>>;
  Mentions<Launch> Launches;
  Mentions<KernelSetting> Settings;
  Mentions<SeenBlock> Blocks;
  std::map<FunctionId, std::string> FileOf;
  /// By unit and signature.
  std::map<std::pair<size_t, std::string>, FunctionId> Definitions;
  Mentions<std::string> OtherUses; ///< By bare name.
  std::set<std::string> Inspected, Signatures;
  /// By bare name, a launch of an instantiation that no unit defines.
  std::map<std::string, const Launch *> Undefined;

  AllUnits(ArrayRef<UnitSummary> Units, UnitCoverage Extent)
      : Units(Units), Extent(Extent) {
    for (const auto [Number, Each] : enumerate(Units)) {
      DefinesMain |= Each.DefinesMain;
      UsesCooperation |= Each.Launching.UsesCooperation;
      Exposed.insert(Each.Exposed.begin(), Each.Exposed.end());
      Exported.insert(Each.Exported.begin(), Each.Exported.end());
      for (const auto &[Id, Info] : Each.Functions) {
        FileOf[Id] = Info.Where.File;
        if (!Each.Private.contains(Id))
          Shared.insert(Id);
      }
      ExternC.insert(Each.ExternC.begin(), Each.ExternC.end());
      InMainFile.insert(Each.InMainFile.begin(), Each.InMainFile.end());
      for (const UnitSummary::Instance &Kernel : Each.Instances) {
        Signatures.insert(Kernel.Name.Signature);
        Definitions[{Number, Kernel.Name.Signature}] = Kernel.Kernel;
      }
      for (const Launch &Site : Each.Launching.Launches)
        Launches.insert({Site.Signature, {Number, &Site}});
      for (const KernelSetting &Call : Each.Launching.Settings)
        Settings.insert({Call.Signature, {Number, &Call}});
      for (const SeenBlock &Block : Each.Launching.ThroughHelpers)
        Blocks.insert({Block.Signature, {Number, &Block}});
      for (const auto &[Name, Use] : Each.Launching.OtherUses)
        OtherUses.insert({Name, {Number, &Use}});
      Inspected.insert(Each.Launching.Inspected.begin(),
                       Each.Launching.Inspected.end());
    }
    for (const auto &[Signature, Site] : Launches)
      if (!Signatures.contains(Signature))
        Undefined[Site.second->BareName] = Site.second;
  }

  template <typename T>
  static auto named(const Mentions<T> &All, const std::string &Signature) {
    return make_second_range(make_range(All.equal_range(Signature)));
  }

  /// Whether no file beyond the units can name the function.
  bool isClosed(const FunctionId &Id) const {
    return Extent == UnitCoverage::Database ||
           (Extent == UnitCoverage::IfMain && DefinesMain &&
            InMainFile.contains(Id));
  }

  /// A use that is no known launch, or null. A unit that does not read the file
  /// of a private kernel means a namesake. The summary of what no unit shows
  /// has no files.
  const std::string *otherUseOf(const FunctionId &Id,
                                const std::string &Name) const {
    for (const auto &[From, Use] : named(OtherUses, Name))
      if (const std::set<std::string> &Read = Units[From].Files;
          Shared.contains(Id) || Read.empty() || Read.contains(FileOf.at(Id)))
        return Use;
    return nullptr;
  }

  /// Refuses a kernel that may have launches which no unit shows.
  Legality checkAllKnown(const FunctionId &Id, const std::string &Name) const {
    if (ExternC.contains(Id))
      return refused("it is extern \"C\"");
    if (const std::string *Other = otherUseOf(Id, Name))
      return refused(*Other);
    if (!Shared.contains(Id) || isClosed(Id))
      return legal();
    return refused(Extent == UnitCoverage::IfMain && DefinesMain
                       ? "other files may include its header and launch it"
                       : "other files may launch it");
  }

  /// Whether the unit means \p Kernel by its signature. Two programs, or two
  /// files, may each define a kernel of one name.
  bool means(size_t Unit, const UnitSummary::Instance &Kernel) const {
    const auto Own = Definitions.find({Unit, Kernel.Name.Signature});
    return Own == Definitions.end() ? Shared.contains(Kernel.Kernel)
                                    : Own->second == Kernel.Kernel;
  }

  LaunchEvidence evidenceOn(size_t Unit,
                            const UnitSummary::Instance &Kernel) const {
    const std::string &Signature = Kernel.Name.Signature;
    LaunchEvidence Known = {Kernel};
    std::set<size_t> Near = {Unit};
    for (const auto &[From, Site] : named(Launches, Signature)) {
      if (!means(From, Kernel))
        continue;
      Known.Launches.push_back(Site);
      // A unit with a copy of its own may have built it with other macros.
      if (From == Unit || (!Definitions.contains({From, Signature}) &&
                           Units[From].Arch == Units[Unit].Arch)) {
        Known.OwnLaunches.push_back(Site);
        Near.insert(From);
      }
    }
    for (const auto &[From, Block] : named(Blocks, Signature))
      if (means(From, Kernel))
        Known.ThroughHelpers.push_back(Block);
    for (const auto &[From, Call] : named(Settings, Signature))
      if (means(From, Kernel))
        Known.Settings.push_back(Call);
    for (const auto &[From, Call] : named(Settings, "")) {
      Known.DeviceSettings.push_back(Call);
      if (Near.contains(From))
        Known.NearDeviceSettings.push_back(Call);
    }
    Known.AllKnown = checkAllKnown(Kernel.Kernel, Kernel.Name.Bare);
    Known.WhyAllKnown =
        !Shared.contains(Kernel.Kernel)
            ? (Kernel.Launcher ? "no other file can name the code that it runs"
                               : "it has internal linkage")
        : Extent == UnitCoverage::Database
            ? "the whole compilation database was read"
            : "the given files define main, so they hold every launch";
    if (const std::string *Other = otherUseOf(Kernel.Kernel, Kernel.Name.Bare))
      Known.Escape = *Other;
    Known.CooperationIsUsed = UsesCooperation;
    return Known;
  }
};

CommonArgument commonArgument(ArrayRef<const Launch *> Sites, size_t Position) {
  if (any_of(Sites, [&](const Launch *Site) {
        return Position >= Site->Arguments.size() || !Site->Arguments[Position];
      }))
    return {.IsVariable = true};
  auto Values = map_range(Sites, [&](const Launch *Site) {
    return Site->Arguments[Position].value_or(0);
  });
  return {.Value = *Values.begin(), .IsAlike = all_equal(Values)};
}

KernelLaunches
summariseLaunches(ArrayRef<std::pair<size_t, LaunchEvidence>> Instances,
                  const AllUnits &All) {
  const UnitSummary::Instance &Any = Instances.front().second.Kernel;
  SetVector<const Launch *> Sites;
  for (const LaunchEvidence &Each : make_second_range(Instances))
    Sites.insert_range(Each.Launches);
  KernelLaunches Summary;
  Summary.AllKnown = Instances.front().second.AllKnown;
  Summary.IsInspected = All.Inspected.contains(Any.Name.Bare);
  if (Sites.empty()) {
    if (Summary.AllKnown.isLegal())
      Summary.AllKnown = refused("the given files do not launch it");
    return Summary;
  }
  if (const auto Site = All.Undefined.find(Any.Name.Bare);
      Site != All.Undefined.end())
    Summary.AllKnown =
        refused("another file may instantiate it for the launch at " +
                Site->second->Request.Place);
  std::set<std::pair<std::string, unsigned>> Places;
  for (const Launch *Site : Sites)
    Places.emplace(Site->Where.File, Site->Offset);
  Summary.Places = Places.size();
  for (const size_t Position : seq(Sites.front()->Arguments.size()))
    Summary.Arguments.push_back(commonArgument(Sites.getArrayRef(), Position));
  return Summary;
}

/// What all the units have in common, and one condition for the rest.
std::set<std::string> mergeSettings(const FunctionId &Id,
                                    ArrayRef<UnitSummary> Units) {
  std::set<std::set<std::string>> Builds;
  for (const UnitSummary &Each : Units)
    if (const auto Kernel = Each.Kernels.find(Id); Kernel != Each.Kernels.end())
      Builds.insert(Kernel->second.MacroSettings);
  std::set<std::string> Common = *Builds.begin();
  for (const std::set<std::string> &Each : Builds)
    set_intersect(Common, Each);
  std::vector<std::string> Choices;
  for (const std::set<std::string> &Each : Builds) {
    const std::set<std::string> Own = set_difference(Each, Common);
    if (Own.empty())
      return Common;
    Choices.push_back(Own.size() == 1 ? *Own.begin()
                                      : "(" + join(Own, " && ") + ")");
  }
  // A cap names its architecture in any case.
  if (!all_of(Choices, [](StringRef Each) {
        return Each.starts_with("__CUDA_ARCH__ ==");
      }))
    Common.insert("(" + join(Choices, " || \\\n     ") + ")");
  return Common;
}

void mergeDefinitions(const UnitSummary &Unit, ProjectIndex &Index) {
  for (const auto &[Id, Function] : Unit.Functions) {
    FunctionInfo &Merged =
        Index.Functions.try_emplace(Id, Function).first->second;
    if (Merged.Editable.isLegal())
      Merged.Editable = Function.Editable;
    Merged.RunsOnHost |= Function.RunsOnHost;
  }
  for (const auto &[Id, Kernel] : Unit.Kernels) {
    KernelInfo &Merged = Index.Kernels.try_emplace(Id, Kernel).first->second;
    Merged.Reaches.insert(Kernel.Reaches.begin(), Kernel.Reaches.end());
    Merged.Does |= Kernel.Does;
    Merged.ComputesWithLineNumbers |= Kernel.ComputesWithLineNumbers;

    Merged.CapFiles.insert(Kernel.CapFiles.begin(), Kernel.CapFiles.end());
    Merged.CanBoundBlock &= Kernel.CanBoundBlock;
    Merged.StaticShared = std::max(Merged.StaticShared, Kernel.StaticShared);
    for (const FunctionId &Reached : Kernel.Reaches)
      Index.Functions[Reached].Kernels.insert(Id);
  }
}

} // namespace

ProjectIndex buildIndex(ArrayRef<UnitSummary> Units, UnitCoverage Extent,
                        StatedSizes Stated) {
  const AllUnits All(Units, Extent);
  ProjectIndex Index;
  for (const UnitSummary &Each : Units)
    mergeDefinitions(Each, Index);
  std::map<FunctionId, std::vector<std::pair<size_t, LaunchEvidence>>>
      Instances;
  for (const auto [Number, Each] : enumerate(Units))
    for (const UnitSummary::Instance &Kernel : Each.Instances)
      Instances[Kernel.Kernel]
          .emplace_back(Number, All.evidenceOn(Number, Kernel))
          .second.Stated = Stated(Kernel.Name);
  for (const auto &[Id, Own] : Instances) {
    Index.Kernels[Id].MacroSettings = mergeSettings(Id, Units);
    modelLaunches(Own, Index.Kernels[Id]);
    Index.Kernels[Id].Launches = summariseLaunches(Own, All);
  }

  StringMap<unsigned> Namesakes;
  for (auto &[Id, Function] : Index.Functions) {
    Function.CallersKnown = !All.Exposed.contains(Id) &&
                            (!All.Exported.contains(Id) || All.isClosed(Id));
    if (const unsigned Count = ++Namesakes[StringRef(Function.Stem).lower()];
        Count > 1)
      Function.Stem += "_" + utostr(Count);
  }
  return Index;
}

} // namespace regtrim
