#include "regtrim/Frontend/Indexer.h"

#include "regtrim/Support/Files.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

/// What all units together say about who can call or launch what.
struct World {
  std::string WhyClosed; ///< Empty if other files may launch and call too.
  std::set<FunctionId> Shared, ExternC, Exposed, Exported;
  std::multimap<std::string, const Launch *> Launches;
  std::map<std::string, std::string> OtherRoutes;
  std::set<std::string> Inspected, Signatures;
  /// By bare name, a launch of an instantiation that no unit defines.
  std::map<std::string, const Launch *> Undefined;

  World(ArrayRef<UnitSummary> Units, Closure Extent) {
    if (Extent == Closure::Database)
      WhyClosed = "the whole compilation database was read";
    else if (Extent == Closure::IfMain &&
             any_of(Units, std::mem_fn(&UnitSummary::DefinesMain)))
      WhyClosed = "the given files define main";
    for (const UnitSummary &Each : Units) {
      Exposed.insert(Each.Exposed.begin(), Each.Exposed.end());
      Exported.insert(Each.Exported.begin(), Each.Exported.end());
      for (const FunctionId &Id : make_first_range(Each.Functions))
        if (!Each.Private.contains(Id))
          Shared.insert(Id);
      ExternC.insert(Each.ExternC.begin(), Each.ExternC.end());
      for (const UnitSummary::Instance &Kernel : Each.Instances)
        Signatures.insert(Kernel.Name.Signature);
      for (const Launch &Site : Each.Survey.Launches)
        Launches.emplace(Site.Signature, &Site);
      OtherRoutes.insert(Each.Survey.OtherRoutes.begin(),
                         Each.Survey.OtherRoutes.end());
      Inspected.insert(Each.Survey.Inspected.begin(),
                       Each.Survey.Inspected.end());
    }
    for (const auto &[Signature, Site] : Launches)
      if (!Signatures.contains(Signature))
        Undefined[Site->BareName] = Site;
  }

  auto launchesOf(const UnitSummary::Instance &Kernel) const {
    return make_second_range(
        make_range(Launches.equal_range(Kernel.Name.Signature)));
  }

  /// Why some calls or launches of the function may be unknown, or empty.
  std::string whyOpen(const FunctionId &Id, const std::string &Name) const {
    if (ExternC.contains(Id))
      return "it is extern \"C\"";
    if (const auto Route = OtherRoutes.find(Name); Route != OtherRoutes.end())
      return Route->second;
    if (Shared.contains(Id) && WhyClosed.empty())
      return "other files may launch it";
    return "";
  }
};

std::string describe(const Location &Where) {
  return formatv("{0}:{1}", displayPath(Where.File), Where.Line);
}

BlockSize sizeFromLaunches(const UnitSummary::Instance &Kernel,
                           const World &All) {
  BlockSize Size;
  Size.Basis = All.whyOpen(Kernel.Kernel, Kernel.Name.Bare);
  int Largest = 0;
  for (const Launch *Site : All.launchesOf(Kernel)) {
    Largest = std::max(Largest, Site->Threads.value_or(0));
    if (!Site->Threads && Size.Basis.empty())
      Size.Basis = "the launch at " + describe(Site->Where) +
                   " has no size that is constant in every build";
  }
  if (!Largest && Size.Basis.empty())
    Size.Basis = "the given files do not launch it";
  if (!Size.Basis.empty())
    return Size;
  return {BlockSize::Source::Launches, Largest,
          All.Shared.contains(Kernel.Kernel)
              ? "from its launches; " + All.WhyClosed
              : "from its launches; it has internal linkage",
          ""};
}

/// Code may rely on a bound, as per-thread slots do, so it is never raised. One
/// that the user gave a name is theirs to change.
BlockSize withinWrittenBound(BlockSize Size,
                             const UnitSummary::Instance &Kernel,
                             const KernelInfo &Info) {
  if (Kernel.BoundThreads &&
      (!Size.known() || Size.Threads > *Kernel.BoundThreads ||
       !Info.Block.Spelling.empty()))
    return {BlockSize::Source::LaunchBounds, *Kernel.BoundThreads,
            "from __launch_bounds__", ""};
  return Size;
}

void addInstance(const UnitSummary::Instance &Kernel, const World &All,
                 const std::optional<BlockSize> &Stated, KernelInfo &Info) {
  BlockSize Size =
      Stated ? *Stated
             : withinWrittenBound(sizeFromLaunches(Kernel, All), Kernel, Info);
  const bool IsFirst = Info.BlockOfInstance.empty();
  Info.BlockOfInstance[Kernel.Name.Signature] = Size;

  const bool SeesAll = All.whyOpen(Kernel.Kernel, Kernel.Name.Bare).empty();
  if (Info.Does.UsesDynamicShared && !SeesAll)
    Info.DynamicShared.reset();
  for (const Launch *Site : All.launchesOf(Kernel)) {
    if (Info.DynamicShared && Site->DynamicShared)
      Info.DynamicShared = std::max(Info.DynamicShared, Site->DynamicShared);
    else
      Info.DynamicShared.reset();
    // Occupancy can be had for any size, but a bound must not break a launch.
    if (Stated && Site->Threads > Stated->Threads) {
      Size = {};
      Size.Basis = "the launch at " + describe(Site->Where) +
                   " is larger than " +
                   (Stated->Basis.ends_with("--block-size")
                        ? "--block-size"
                        : "the size " + Stated->Basis);
    }
  }
  Size = withinWrittenBound(std::move(Size), Kernel, Info);
  Size.Spelling = Info.Block.Spelling;
  Info.BoundThreads =
      std::max(Info.BoundThreads, Kernel.BoundThreads.value_or(0));
  if (IsFirst || (Info.Block.known() &&
                  (!Size.known() || Size.Threads > Info.Block.Threads)))
    Info.Block = std::move(Size);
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
summariseLaunches(ArrayRef<const UnitSummary::Instance *> Instances,
                  const World &All) {
  const UnitSummary::Instance &Any = *Instances.front();
  SetVector<const Launch *> Sites;
  for (const UnitSummary::Instance *Each : Instances)
    Sites.insert_range(All.launchesOf(*Each));
  KernelLaunches Summary;
  Summary.WhyIncomplete = All.whyOpen(Any.Kernel, Any.Name.Bare);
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
  std::map<FunctionId, std::vector<const UnitSummary::Instance *>> Instances;
  for (const UnitSummary &Each : Units)
    for (const UnitSummary::Instance &Kernel : Each.Instances) {
      addInstance(Kernel, All, Stated(Kernel.Name),
                  Index.Kernels[Kernel.Kernel]);
      Instances[Kernel.Kernel].push_back(&Kernel);
    }
  for (const auto &[Id, Own] : Instances)
    Index.Kernels[Id].Launches = summariseLaunches(Own, All);

  StringMap<unsigned> Namesakes;
  for (auto &[Id, Function] : Index.Functions) {
    Function.CallersKnown =
        !All.Exposed.contains(Id) &&
        (!All.Exported.contains(Id) || !All.WhyClosed.empty());
    if (const unsigned Count = ++Namesakes[StringRef(Function.Stem).lower()];
        Count > 1)
      Function.Stem += "_" + utostr(Count);
  }
  return Index;
}

} // namespace regtrim
