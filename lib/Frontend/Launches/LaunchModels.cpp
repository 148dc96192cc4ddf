// Keeps apart what the launches of a kernel are in this build, which occupancy
// and the gate go by, and what holds in every build, which edits need.
#include "LaunchModels.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

using Source = BlockSize::Source;

std::string launchAt(const Launch &Site) {
  return "the launch at " + Site.Request.Place;
}

/// 0 if that is known only at run time.
int64_t threadsOf(const Launch &Site) {
  return Site.Request.Block.volume().value_or(0);
}

/// Whether the launches that are seen give all the sizes of every build.
Legality checkSizesKnown(const LaunchEvidence &Known) {
  if (Known.AllKnown.isRefused())
    return Known.AllKnown;
  for (const Launch *Site : Known.Launches) {
    if (!Site->BlockIsFixed)
      return refused(launchAt(*Site) +
                     " has no size that is constant in every build");
    if (!threadsOf(*Site) || threadsOf(*Site) > MostThreadsInBlock)
      return refused(launchAt(*Site) + " cannot start");
  }
  return refusedIf(Known.Launches.empty(), "the given files do not launch it");
}

/// The threads of each launch that this build shows, with 0 for what is known
/// only at run time.
std::vector<int64_t> sizesSeen(const LaunchEvidence &Known) {
  std::vector<int64_t> Sizes;
  Sizes.reserve(Known.ThroughHelpers.size());
  for (const SeenBlock *Each : Known.ThroughHelpers)
    Sizes.push_back(Each->Threads);
  for (const Launch *Site : Known.Launches)
    if (threadsOf(*Site) ||
        none_of(Known.ThroughHelpers, [&](const SeenBlock *Each) {
          return Each->Place == Site->Request.Place;
        }))
      Sizes.push_back(threadsOf(*Site));
  return Sizes;
}

BlockSize blockSizeOf(const LaunchEvidence &Known) {
  const DeclaredLimits &Declared = Known.Kernel.Declared;
  if (const auto Threads = Declared.Block.value_or(Extents()).volume();
      Threads && Threads <= MostThreadsInBlock)
    return {Source::Attribute, static_cast<int>(*Threads),
            "from __block_size__"};
  if (Known.Stated)
    return *Known.Stated;

  const int Most = std::min(Declared.MostThreads.value_or(MostThreadsInBlock),
                            MostThreadsInBlock);
  int Largest = 0;
  const std::vector<int64_t> Seen = sizesSeen(Known);
  bool MayReachBound = Seen.empty();
  for (const int64_t Threads : Seen) {
    if (Threads && Threads <= Most)
      Largest = std::max(Largest, static_cast<int>(Threads));
    else
      MayReachBound = true;
  }
  const Legality Sizes = checkSizesKnown(Known);
  if (Sizes.isLegal() && !MayReachBound)
    return {Source::Launches, Largest,
            "from its launches; " + Known.WhyAllKnown};
  // Kokkos does not enlarge a block to the bound of its policy.
  if (const auto &Usual = Known.Kernel.UsualBlock;
      Usual && Declared.MostThreads && Usual->Threads < Most)
    return *Usual;
  if (Declared.MostThreads && (MayReachBound || Largest == Most))
    return {Source::LaunchBounds, Most, "from __launch_bounds__"};
  assert(Sizes.isRefused() && "only a bound makes a proven size too large");
  if (Largest && !Declared.Block)
    return {Source::SomeLaunches, Largest, Sizes.reason()};
  return Known.Kernel.UsualBlock.value_or(
      BlockSize{Source::Unknown, AssumedBlockSize, Sizes.reason()});
}

std::optional<int64_t> mostBlocksOf(const LaunchEvidence &Known) {
  std::optional<int64_t> Most;
  for (const Launch *Site : Known.Launches) {
    const std::optional<int64_t> Blocks = Site->Request.Grid.volume();
    if (!Blocks || Known.Kernel.Declared.Block)
      return std::nullopt;
    Most = std::max(Most, Blocks);
  }
  return Known.Escape ? std::nullopt : Most;
}

HostSettings hostSettingsOf(const LaunchEvidence &Known) {
  HostSettings Host = {.MayRaiseSharedLimit = Known.Escape.has_value(),
                       .MayAllowLargeClusters = Known.Escape.has_value()};
  auto Prefer = [&](std::optional<int> CarveOut) {
    if (CarveOut)
      Host.CarveOut = std::min(*CarveOut, Host.CarveOut.value_or(*CarveOut));
  };
  for (const KernelSetting *Each : Known.Settings) {
    const HostSettings &Sets = Each->Sets;
    // Which of several values holds at a launch is not known.
    Host.MayRaiseSharedLimit |=
        Sets.MayRaiseSharedLimit ||
        (Sets.DynamicSharedLimit && Host.DynamicSharedLimit &&
         Sets.DynamicSharedLimit != Host.DynamicSharedLimit);
    Host.DynamicSharedLimit =
        std::max(Host.DynamicSharedLimit, Sets.DynamicSharedLimit);
    Host.MayAllowLargeClusters |= Sets.MayAllowLargeClusters;
    Prefer(Sets.CarveOut);
  }
  if (none_of(Known.Settings, std::mem_fn(&KernelSetting::ChoosesCarveOut)))
    for (const KernelSetting *Each : Known.NearDeviceSettings)
      Prefer(Each->Sets.CarveOut);
  return Host;
}

bool knowsDynamicShared(const LaunchEvidence &Known, const KernelInfo &Info) {
  return !(Info.Does.UsesDynamicShared && Known.AllKnown.isRefused()) &&
         all_of(Known.Launches, [](const Launch *Site) {
           // An amount that is not checked cannot be shown to leave room.
           return Site->SharedIsFixed &&
                  Site->Request.DynamicShared ==
                      Site->Unguarded.DynamicShared.value_or(0);
         });
}

std::optional<std::string> whyNoMoreShared(const LaunchEvidence &Known,
                                           const KernelInfo &Info,
                                           const LaunchModel &Model) {
  if (Model.MayBeCooperative)
    return "a cooperative launch needs room for all its blocks";
  if (Info.StaticShared == SharedGrowth::OtherBuilds)
    return "another build may give it more static shared memory";
  if (Info.StaticShared == SharedGrowth::TemplateArguments &&
      Known.AllKnown.isRefused())
    return "another instantiation may have more static shared memory";
  if (!knowsDynamicShared(Known, Info))
    return "how much dynamic shared memory it is given is not known";
  if (Known.Escape)
    return "its attributes may be set unseen, as " + *Known.Escape;
  if (any_of(Known.Settings, std::mem_fn(&KernelSetting::LimitMayDiffer)))
    return "the host may reserve all shared memory for dynamic use";
  const auto Shrinks = std::mem_fn(&KernelSetting::MayShrinkCarveOut);
  if (any_of(Known.Settings, Shrinks) ||
      (none_of(Known.Settings, std::mem_fn(&KernelSetting::ChoosesCarveOut)) &&
       any_of(Known.DeviceSettings, Shrinks)))
    return "the host prefers L1 cache to shared memory";
  return std::nullopt;
}

LaunchModel modelOf(const LaunchEvidence &Known, const KernelInfo &Info) {
  LaunchModel Model = {.Block = blockSizeOf(Known),
                       .MostBlocks = mostBlocksOf(Known),
                       .Declared = Known.Kernel.Declared,
                       .Host = hostSettingsOf(Known),
                       .MayBeCooperative =
                           Known.Kernel.SynchronisesGrid ||
                           (Known.CooperationIsUsed && Known.Escape),
                       .SetsRegisterCount = Info.Does.SetsRegisterCount};
  for (const Launch *Site : Known.Launches) {
    // Far more than any GPU has, and far from an overflow.
    constexpr int64_t MostBytes = 1 << 24;
    Model.MayBeCooperative |=
        Site->IsCooperative || (Site->HasAttributes && Known.CooperationIsUsed);
    if (Site->IsReachable)
      Model.DynamicShared =
          std::max(Model.DynamicShared,
                   static_cast<int>(std::min(
                       Site->Request.DynamicShared.value_or(0), MostBytes)));
  }
  for (const Launch *Site : Known.OwnLaunches)
    if (Site->IsReachable)
      Model.Requests.push_back(Site->Unguarded);
  Model.WhyNoMoreShared = whyNoMoreShared(Known, Info, Model);
  return Model;
}

auto keyOf(const Extents &Shape) {
  return std::tuple(Shape.X, Shape.Y, Shape.Z);
}

auto keyOf(const LaunchRequest &Request) {
  return std::tuple(Request.Place, keyOf(Request.Grid), keyOf(Request.Block),
                    Request.DynamicShared);
}

auto keyOf(const DeclaredLimits &Limits) {
  return std::tuple(Limits.MostThreads, Limits.MostClusterBlocks,
                    keyOf(Limits.Block.value_or(Extents())),
                    keyOf(Limits.Cluster.value_or(Extents())));
}

/// Makes \p Whole hold for \p One too.
void widen(LaunchModel &Whole, const LaunchModel &One) {
  if (std::pair(!One.Block.known(), One.Block.Threads) >
      std::pair(!Whole.Block.known(), Whole.Block.Threads))
    Whole.Block = One.Block;
  Whole.DynamicShared = std::max(Whole.DynamicShared, One.DynamicShared);
  Whole.MostBlocks = Whole.MostBlocks && One.MostBlocks
                         ? std::max(Whole.MostBlocks, One.MostBlocks)
                         : std::nullopt;
  erase_if(Whole.Requests, [&](const LaunchRequest &Each) {
    return none_of(One.Requests, [&](const LaunchRequest &Other) {
      return keyOf(Each) == keyOf(Other);
    });
  });
  if (keyOf(Whole.Declared) != keyOf(One.Declared))
    Whole.Declared = {};
  Whole.Host.MayRaiseSharedLimit |=
      One.Host.MayRaiseSharedLimit ||
      One.Host.DynamicSharedLimit != Whole.Host.DynamicSharedLimit;
  Whole.Host.MayAllowLargeClusters |= One.Host.MayAllowLargeClusters;
  Whole.Host.DynamicSharedLimit =
      std::max(Whole.Host.DynamicSharedLimit, One.Host.DynamicSharedLimit);
  Whole.MayBeCooperative |= One.MayBeCooperative;
  if (!Whole.WhyNoMoreShared)
    Whole.WhyNoMoreShared = One.WhyNoMoreShared;
}

/// Gathers a bound from the launches of each instantiation in turn.
class BoundFinder {
public:
  void add(const LaunchEvidence &Known) {
    if (Known.Kernel.Declared.Block)
      return refuse("they cannot stand beside __block_size__");
    if (Known.Stated)
      return addStated(Known, *Known.Stated);
    if (const Legality Sizes = checkSizesKnown(Known); Sizes.isRefused())
      return refuse("the block size is unknown: " + Sizes.reason());
    for (const Launch *Site : Known.Launches)
      if (Site->BlockSpelling)
        addSize(*Site->BlockSpelling, static_cast<int>(threadsOf(*Site)));
      else
        refuse(launchAt(*Site) + " takes its size from a constant that the "
                                 "kernel cannot name");
  }

  BlockBound finish() {
    if (Names.size() + (LargestNumber > 0) > 1)
      refuse("its launches do not name their size in one way");
    if (Bound.Exists.isRefused())
      return {.Exists = Bound.Exists};
    if (LargestNumber)
      return {itostr(LargestNumber), {LargestNumber}};
    Bound.Spelling = *Names.begin();
    return Bound;
  }

private:
  void refuse(const Twine &Why) {
    if (Bound.Exists.isLegal())
      Bound.Exists = refused(Why);
  }

  void addSize(const std::string &Spelling, int Threads) {
    if (Spelling == itostr(Threads)) {
      LargestNumber = std::max(LargestNumber, Threads);
      return;
    }
    Names.insert(Spelling);
    Bound.Values.insert(Threads);
  }

  /// The user vouches for the size. Its name is kept where there is one.
  void addStated(const LaunchEvidence &Known, const BlockSize &Stated) {
    for (const Launch *Site : Known.Launches)
      if (threadsOf(*Site) > Stated.Threads)
        return refuse("the block size is unknown: " + launchAt(*Site) +
                      " is larger than the size " + Stated.Basis);
    if (const auto &Usual = Known.Kernel.UsualBlock;
        Usual && Usual->Threads > Stated.Threads)
      return refuse("the block size is unknown: its policy has larger blocks "
                    "than the size " +
                    Stated.Basis);
    const bool HasName =
        !Known.Launches.empty() && all_of(Known.Launches, [&](auto *Site) {
          return Site->BlockSpelling && threadsOf(*Site) == Stated.Threads &&
                 Site->BlockSpelling == Known.Launches.front()->BlockSpelling;
        });
    if (HasName)
      Bound.IsFixed &=
          all_of(Known.Launches, std::mem_fn(&Launch::BlockIsFixed));
    addSize(HasName ? *Known.Launches.front()->BlockSpelling
                    : itostr(Stated.Threads),
            Stated.Threads);
  }

  BlockBound Bound;
  std::set<std::string> Names;
  int LargestNumber = 0;
};

/// Code may rely on a written bound, as per-thread slots do, so it is never
/// raised. One that has a name is the user's to change.
BlockBound boundOf(ArrayRef<std::pair<size_t, LaunchEvidence>> Instances) {
  BoundFinder Finder;
  BlockBound Written;
  for (const LaunchEvidence &Known : make_second_range(Instances)) {
    Finder.add(Known);
    const BlockBound &Own = Known.Kernel.WrittenBound;
    if (Own.Values.empty())
      continue;
    Written.Spelling = Own.Spelling;
    Written.Values.insert(Own.Values.begin(), Own.Values.end());
    Written.IsFixed &= Own.IsFixed;
  }
  const BlockBound Launched = Finder.finish();
  const bool IsTighter = Launched.Exists.isLegal() && Launched.isNumber() &&
                         Written.isNumber() &&
                         Launched.largest() < Written.largest();
  return Written.Values.empty() || IsTighter ? Launched : Written;
}

} // namespace

void modelLaunches(ArrayRef<std::pair<size_t, LaunchEvidence>> Instances,
                   KernelInfo &Info) {
  assert(!Instances.empty() && "a kernel in the index has an instantiation");
  for (const auto &[Unit, Known] : Instances) {
    const LaunchModel Model = modelOf(Known, Info);
    if (Info.LaunchOfInstance.empty())
      Info.Launch = Model;
    widen(Info.Launch, Model);
    Info.LaunchOfInstance[{Unit, Known.Kernel.Name.Signature}] = Model;
    Info.DynamicSharedIsKnown &= knowsDynamicShared(Known, Info);
    Info.BoundThreads =
        std::max(Info.BoundThreads, Known.Kernel.WrittenBound.largest());
  }
  Info.Bound = boundOf(Instances);
}

} // namespace regtrim
