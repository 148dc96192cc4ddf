#include "regtrim/Frontend/Indexer.h"

#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

/// What all units together say about who can call or launch what.
struct World {
  bool DefinesMain = false;
  std::set<FunctionId> Shared, ExternC;
  std::multimap<std::string, const Launch *> Launches;
  std::map<std::string, std::string> OtherRoutes;

  explicit World(ArrayRef<UnitSummary> Units) {
    for (const UnitSummary &Each : Units) {
      DefinesMain |= Each.DefinesMain;
      for (const FunctionId &Id : make_first_range(Each.Functions))
        if (!Each.Private.contains(Id))
          Shared.insert(Id);
      ExternC.insert(Each.ExternC.begin(), Each.ExternC.end());
      for (const Launch &Site : Each.Survey.Launches)
        Launches.emplace(Site.Signature, &Site);
      OtherRoutes.insert(Each.Survey.OtherRoutes.begin(),
                         Each.Survey.OtherRoutes.end());
    }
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
    if (Shared.contains(Id) && !DefinesMain)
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
              ? "from its launches; the given files define main"
              : "from its launches; it has internal linkage",
          ""};
}

BlockSize sizeOfInstance(const UnitSummary::Instance &Kernel,
                         const KernelInfo &Info, const World &All,
                         std::optional<int> Stated) {
  if (Stated)
    return {BlockSize::Source::Option, *Stated, "from --block-size", ""};
  BlockSize Size = sizeFromLaunches(Kernel, All);
  // A bound that the user gave a name is theirs to change.
  if (Kernel.BoundThreads &&
      (!Size.known() || Size.Threads > *Kernel.BoundThreads ||
       !Info.Block.Spelling.empty()))
    return {BlockSize::Source::LaunchBounds, *Kernel.BoundThreads,
            "from __launch_bounds__", ""};
  return Size;
}

void addInstance(const UnitSummary::Instance &Kernel, const World &All,
                 std::optional<int> Stated, KernelInfo &Info) {
  BlockSize Size = sizeOfInstance(Kernel, Info, All, Stated);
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
    if (Stated && Site->Threads > Stated) {
      Size = {};
      Size.Basis = "the launch at " + describe(Site->Where) +
                   " is larger than --block-size";
    }
  }
  // Code may rely on a bound, as per-thread slots do, so it is never raised.
  if (Kernel.BoundThreads && (!Info.Block.Spelling.empty() || !Size.known() ||
                              Size.Threads > *Kernel.BoundThreads))
    Size = {BlockSize::Source::LaunchBounds, *Kernel.BoundThreads,
            "from __launch_bounds__", ""};
  Size.Spelling = Info.Block.Spelling;
  Info.BoundThreads =
      std::max(Info.BoundThreads, Kernel.BoundThreads.value_or(0));
  if (IsFirst || (Info.Block.known() &&
                  (!Size.known() || Size.Threads > Info.Block.Threads)))
    Info.Block = std::move(Size);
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

ProjectIndex buildIndex(ArrayRef<UnitSummary> Units,
                        std::optional<int> StatedBlockSize) {
  const World All(Units);
  ProjectIndex Index;
  for (const UnitSummary &Each : Units)
    mergeDefinitions(Each, Index);
  for (const UnitSummary &Each : Units)
    for (const UnitSummary::Instance &Kernel : Each.Instances)
      addInstance(Kernel, All, StatedBlockSize, Index.Kernels[Kernel.Kernel]);

  StringMap<unsigned> Namesakes;
  for (auto &[Id, Function] : Index.Functions) {
    Function.CallersKnown = none_of(Units, [&](const UnitSummary &Each) {
      return Each.Exposed.contains(Id) ||
             (Each.Exported.contains(Id) && !All.DefinesMain);
    });
    if (const unsigned Count = ++Namesakes[StringRef(Function.Stem).lower()];
        Count > 1)
      Function.Stem += "_" + utostr(Count);
  }
  return Index;
}

} // namespace regtrim
