// Joins the summaries of the units into the index of the project.
#include "regtrim/Frontend/Indexer.h"

#include "Launches/LaunchModels.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

/// What all units together say about who can call or launch what.
struct World {
  ArrayRef<UnitSummary> Units;
  const Closure Extent;
  bool DefinesMain = false, UsesCooperation = false;
  std::set<FunctionId> Shared, ExternC, InMainFile, Exposed, Exported;
  /// By signature, with the number of the unit.
  template <typename T>
  using Mentions = std::multimap<std::string, std::pair<size_t, const T *>>;
  Mentions<Launch> Launches;
  Mentions<KernelSetting> Settings;
  /// By unit and signature.
  std::map<std::pair<size_t, std::string>, FunctionId> Definitions;
  std::map<std::string, std::string> OtherRoutes;
  std::set<std::string> Inspected, Signatures;
  /// By bare name, a launch of an instantiation that no unit defines.
  std::map<std::string, const Launch *> Undefined;

  World(ArrayRef<UnitSummary> Units, Closure Extent)
      : Units(Units), Extent(Extent) {
    for (const auto [Number, Each] : enumerate(Units)) {
      DefinesMain |= Each.DefinesMain;
      UsesCooperation |= Each.Survey.UsesCooperation;
      Exposed.insert(Each.Exposed.begin(), Each.Exposed.end());
      Exported.insert(Each.Exported.begin(), Each.Exported.end());
      for (const FunctionId &Id : make_first_range(Each.Functions))
        if (!Each.Private.contains(Id))
          Shared.insert(Id);
      ExternC.insert(Each.ExternC.begin(), Each.ExternC.end());
      InMainFile.insert(Each.InMainFile.begin(), Each.InMainFile.end());
      for (const UnitSummary::Instance &Kernel : Each.Instances) {
        Signatures.insert(Kernel.Name.Signature);
        Definitions[{Number, Kernel.Name.Signature}] = Kernel.Kernel;
      }
      for (const Launch &Site : Each.Survey.Launches)
        Launches.insert({Site.Signature, {Number, &Site}});
      for (const KernelSetting &Call : Each.Survey.Settings)
        Settings.insert({Call.Signature, {Number, &Call}});
      OtherRoutes.insert(Each.Survey.OtherRoutes.begin(),
                         Each.Survey.OtherRoutes.end());
      Inspected.insert(Each.Survey.Inspected.begin(),
                       Each.Survey.Inspected.end());
    }
    for (const auto &[Signature, Site] : Launches)
      if (!Signatures.contains(Signature))
        Undefined[Site.second->BareName] = Site.second;
  }

  /// Whether no file beyond the units can name the function.
  bool isClosed(const FunctionId &Id) const {
    return Extent == Closure::Database ||
           (Extent == Closure::IfMain && DefinesMain &&
            InMainFile.contains(Id));
  }

  /// Why some launches of the kernel may be unknown.
  std::optional<std::string> whyOpen(const FunctionId &Id,
                                     const std::string &Name) const {
    if (ExternC.contains(Id))
      return "it is extern \"C\"";
    if (const auto Route = OtherRoutes.find(Name); Route != OtherRoutes.end())
      return Route->second;
    if (!Shared.contains(Id) || isClosed(Id))
      return std::nullopt;
    return Extent == Closure::IfMain && DefinesMain
               ? "other files may include its header and launch it"
               : "other files may launch it";
  }

  /// Whether the unit means \p Kernel by its signature. Two programs, or two
  /// files, may each define a kernel of one name.
  bool means(size_t Unit, const UnitSummary::Instance &Kernel) const {
    const auto Own = Definitions.find({Unit, Kernel.Name.Signature});
    return Own == Definitions.end() ? Shared.contains(Kernel.Kernel)
                                    : Own->second == Kernel.Kernel;
  }

  template <typename T>
  static auto named(const Mentions<T> &All, const std::string &Signature) {
    return make_second_range(make_range(All.equal_range(Signature)));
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
    for (const auto &[From, Call] : named(Settings, Signature))
      if (means(From, Kernel))
        Known.Settings.push_back(Call);
    for (const auto &[From, Call] : named(Settings, "")) {
      Known.DeviceSettings.push_back(Call);
      if (Near.contains(From))
        Known.NearDeviceSettings.push_back(Call);
    }
    Known.WhyOpen = whyOpen(Kernel.Kernel, Kernel.Name.Bare);
    Known.WhyClosed = !Shared.contains(Kernel.Kernel)
                          ? "it has internal linkage"
                      : Extent == Closure::Database
                          ? "the whole compilation database was read"
                          : "the given files define main";
    if (const auto Route = OtherRoutes.find(Kernel.Name.Bare);
        Route != OtherRoutes.end())
      Known.Escape = Route->second;
    Known.CooperationIsUsed = UsesCooperation;
    return Known;
  }
};

std::string describe(const Location &Where) {
  return formatv("{0}:{1}", displayPath(Where.File), Where.Line);
}

CommonArgument commonArgument(ArrayRef<const Launch *> Sites, size_t Position) {
  if (any_of(Sites, [&](const Launch *Site) {
        return Position >= Site->Arguments.size() ||
               !Site->Arguments[Position].Value;
      }))
    return {.IsVariable = true};
  const Launch::Argument &First = Sites.front()->Arguments[Position];
  CommonArgument Common = {*First.Value, First.Name};
  for (const Launch *Site : Sites)
    if (Site->Arguments[Position].Name != Common.Name)
      Common.Name.clear();
  for (const Launch *Site : Sites) {
    const Launch::Argument &Each = Site->Arguments[Position];
    if (Each.Value != First.Value)
      Common.Obstacle = formatv("is {0} at {1} but {2} at {3}", *First.Value,
                                describe(Sites.front()->Where), *Each.Value,
                                describe(Site->Where));
    else if (Each.VariesByBuild && Common.Name.empty())
      Common.Obstacle = "may get another value in another build, or once a "
                        "constant is edited, from the launch at " +
                        describe(Site->Where);
  }
  return Common;
}

KernelLaunches
summariseLaunches(ArrayRef<std::pair<size_t, LaunchEvidence>> Instances,
                  const World &All) {
  const UnitSummary::Instance &Any = Instances.front().second.Kernel;
  SetVector<const Launch *> Sites;
  for (const LaunchEvidence &Each : make_second_range(Instances))
    Sites.insert_range(Each.Launches);
  KernelLaunches Summary;
  Summary.WhyIncomplete = Instances.front().second.WhyOpen.value_or("");
  Summary.IsInspected = All.Inspected.contains(Any.Name.Bare);
  if (Sites.empty()) {
    if (Summary.WhyIncomplete.empty())
      Summary.WhyIncomplete = "the given files do not launch it";
    return Summary;
  }
  if (const auto Site = All.Undefined.find(Any.Name.Bare);
      Site != All.Undefined.end())
    Summary.WhyIncomplete =
        "another file may instantiate it for the launch at " +
        describe(Site->second->Where);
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
    if (Merged.NotEditable.empty())
      Merged.NotEditable = Function.NotEditable;
  }
  for (const auto &[Id, Kernel] : Unit.Kernels) {
    KernelInfo &Merged = Index.Kernels.try_emplace(Id, Kernel).first->second;
    Merged.Reaches.insert(Kernel.Reaches.begin(), Kernel.Reaches.end());
    Merged.Does |= Kernel.Does;

    Merged.CanBoundBlock &= Kernel.CanBoundBlock;
    Merged.StaticShared = std::max(Merged.StaticShared, Kernel.StaticShared);
    for (const FunctionId &Reached : Kernel.Reaches)
      Index.Functions[Reached].Kernels.insert(Id);
  }
}

} // namespace

ProjectIndex buildIndex(ArrayRef<UnitSummary> Units, Closure Extent,
                        StatedSizes Stated) {
  const World All(Units, Extent);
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
