// Matches a recording with the kernels as they are on disk, and replays them.
#include "regtrim/Measure/Replays.h"

#include "regtrim/Measure/ReplayTools.h"
#include "regtrim/Support/Error.h"

using namespace llvm;

namespace regtrim {

static Error checkParameters(const Manifest &Contents, const UnitSet &Files) {
  for (const RecordedKernel &Kernel : Contents.Kernels) {
    const KernelName Then = demangleKernel(Kernel.Symbol);
    if (Kernel.Launches.empty() ||
        any_of(Files.Details, [&](const InstanceDetail &Each) {
          return Each.Name.Signature == Then.Signature;
        }))
      continue;
    for (const auto [Each, Now] : zip(Files.Instances, Files.Details))
      if (Each.Selected && Now.Name.Instance == Then.Instance)
        return failure(
            "the parameters of '{0}' have changed since it was recorded, so "
            "record it again\n  recorded: {1}\n  now:      {2}",
            Then.Instance, Then.Signature, Now.Name.Signature);
  }
  return Error::success();
}

Error adoptRecordedLaunches(UnitSet &Files, const Manifest &Recorded) {
  if (Error Failed = checkParameters(Recorded, Files))
    return Failed;
  for (const RecordedKernel &Kernel : Recorded.Kernels) {
    const std::string Signature = demangleKernel(Kernel.Symbol).Signature;
    const int Threads = static_cast<int>(Kernel.LargestBlock);
    for (const auto [Searched, Detail] : zip(Files.Instances, Files.Details)) {
      if (Detail.Name.Signature != Signature)
        continue;
      LaunchModel &Each = Searched.Launch;
      if (Each.Block.From == BlockSize::Source::Option &&
          Each.Block.Threads < Threads)
        return failure("'{0}' was recorded in blocks of {1} threads, more than "
                       "--block-size",
                       Detail.Name.Instance, Threads);
      if (!Each.Block.known()) {
        Each.Block.From = BlockSize::Source::SomeLaunches;
        Each.Block.Threads = Threads;
        Each.Block.Basis = "as recorded; " + Each.Block.Basis;
      }
      for (const RecordedLaunch &Launch : Kernel.Launches)
        Each.DynamicShared =
            std::max<int>(Each.DynamicShared, Launch.Shape.DynamicShared);
    }
  }
  Files.updateBaseline();
  return Error::success();
}

Replays::Replays(UnitSet &Files, Manifest Contents)
    : Files(Files), Contents(std::move(Contents)),
      Store(Files.Common.Replay.Directory), Entries(Files.Instances.size()) {}

Error Replays::match() {
  std::map<std::string, const RecordedKernel *> BySignature;
  for (const RecordedKernel &Kernel : Contents.Kernels)
    BySignature.try_emplace(demangleKernel(Kernel.Symbol).Signature, &Kernel);
  for (const auto [Number, Each] : enumerate(Entries)) {
    const auto Found = BySignature.find(Files.Details[Number].Name.Signature);
    if (Files.Instances[Number].Selected && Found != BySignature.end())
      Each.Recorded = Found->second;
    else
      Each.AsWritten.Obstacle = "the recorded program did not launch it";
  }
  if (none_of(Entries, std::mem_fn(&Entry::Recorded)))
    return failure("the recording '{0}' has none of these kernels: is it of "
                   "another program?",
                   Files.Common.Replay.Directory);
  return Error::success();
}

Error Replays::startReplayer() {
  auto Local = describeGpu(Files.Common);
  if (!Local)
    return Local.takeError();
  // Machine code runs on later GPUs of its own generation.
  for (const Architecture &Each : Files.Architectures)
    if (Each.level() / 10 == Local->Level / 10 &&
        Each.level() <= Local->Level && Each.level() > Runnable.level())
      Runnable = Each;
  if (Runnable.Real.empty())
    return failure(
        "the GPU ({0}) cannot run the chosen architectures: add --arch sm_{1}",
        Local->Device, Local->Level);
  Files.ReplayDevice = Local->Device;
  Size = {Local->Multiprocessors, Local->SharedPerMultiprocessor,
          Local->ReservedShared};
  auto Command = replayerCommand(Files, Runnable);
  if (Command)
    Gpu.emplace(std::move(*Command));
  return Command.takeError();
}

static std::string whyNotReplayable(const UnitSet &Files, size_t Number,
                                    bool HasTextures) {
  const auto Kernel = Files.Index.Kernels.find(Files.Instances[Number].Kernel);
  const Resources &Used = Files.Baseline.Kernels[Number].Used;
  if (Used.CubinPath.empty())
    return "its device code does not link with the files that regtrim knows";
  if (Kernel == Files.Index.Kernels.end())
    return "Clang did not find its definition, so what it relies on is unknown";
  for (const auto [Other, Detail] : zip(Files.Instances, Files.Details))
    if (Other.Kernel != Kernel->first &&
        Detail.Name.Signature == Files.Details[Number].Name.Signature)
      return "another file has a kernel of the same name, and the recording "
             "cannot tell them apart";
  if (Kernel->second.Does.UsesTextures && !HasTextures)
    return "it uses textures or surfaces, and the recording has none";
  // Clang does not see into another file, but the link has supplied it.
  if (Kernel->second.Does.CallsUnknown && Used.ImportsHash.empty())
    return "it launches kernels, or calls code through a pointer or that could "
           "not be analysed";
  return "";
}

Error Replays::calibrate(size_t Number) {
  Entry &Each = Entries[Number];
  const RecordedKernel &Recorded = *Each.Recorded;
  const InstanceDetail &Detail = Files.Details[Number];
  ReplayReport &Known = Each.AsWritten;
  Known.Share = Contents.shareOf(Recorded);
  bool HasTextures = true;
  for (const RecordedLaunch &Launch : Recorded.Launches) {
    const Capture Whole = loadCapture(Store, Launch.CaptureId);
    HasTextures &= !Whole.Textures.empty();
    Each.Launches.push_back({.Shape = Whole.Shape,
                             .Arguments = Whole.Arguments,
                             .Buffers = Whole.Buffers});
  }
  Known.Obstacle = Recorded.Launches.empty()
                       ? Recorded.Obstacle
                       : whyNotReplayable(Files, Number, HasTextures);
  if (Files.unitOf(Number).Arch != Runnable)
    Known.Obstacle = "the replay is of " + Runnable.Real;
  if (!Known.Obstacle.empty())
    return Error::success();

  Files.announce("replaying " + Detail.Name.Instance + " against itself");
  const ReplayOptions &Given = Files.Common.Replay;
  Each.Comparator.emplace(
      *Gpu, Store, Recorded, Detail.Roots,
      buildOf(Files.Baseline.Kernels[Number].Used),
      ReplayComparator::Rules{Given.Allowed, Given.MostSeconds});
  auto Self = Each.Comparator->calibrate();
  if (!Self)
    return Self.takeError();
  const KernelInfo &Source =
      Files.Index.Kernels.at(Files.Instances[Number].Kernel);
  Known.Obstacle = Self->Obstacle;
  Known.Repeated = Self->Repeated;
  Known.MatchesRecording = Self->MatchesRecording;
  if (Known.Obstacle.empty() && Known.contradictsRecording() &&
      (Source.Does.CallsUnknown || Source.Does.UsesTextures)) {
    Known.Obstacle = formatv("it does not leave the bits that it left in the "
                             "program, so {0} may need what was not recorded",
                             Source.Does.CallsUnknown ? "the code that it calls"
                                                      : "its textures");
    Known.MatchesRecording.reset();
  }
  if (!Known.Obstacle.empty()) {
    Each.Comparator.reset();
    return Error::success();
  }
  Known.Launches = Recorded.Launches.size();
  Known.Coverage = Recorded.coverage();
  Known.MayPrint = Source.Does.Prints;
  Known.Writes = Self->Writes;
  Instance &Searched = Files.Instances[Number];
  Searched.Launch.MayBeCooperative |= Self->IsCooperative;
  Searched.RecordedShare = std::max(Known.Share, 1e-9);
  if (!Given.SkipsUnlikelyGains || Searched.MaxRegisters || Searched.MinBlocks)
    return Error::success();
  auto Why = whyUnlikelyToGain(Files.Baseline.Kernels[Number], Recorded, Size,
                               *Each.Comparator);
  if (!Why)
    return Why.takeError();
  Known.WhyNotSearched = *Why;
  Searched.IsUnlikelyToGain = !Why->empty();
  return Error::success();
}

Expected<std::unique_ptr<Replays>> Replays::open(UnitSet &Files) {
  std::unique_ptr<Replays> Self(
      new Replays(Files, readManifest(Files.Common.Replay.Directory)));
  if (Error Failed = adoptRecordedLaunches(Files, Self->Contents))
    return Failed;
  if (Error Failed = Self->match())
    return Failed;
  if (Error Failed = Self->startReplayer())
    return Failed;
  std::string Reasons;
  for (const auto [Number, Each] : enumerate(Self->Entries)) {
    if (!Each.Recorded)
      continue;
    if (Error Failed = Self->calibrate(Number))
      return Failed;
    Reasons += formatv("\n  {0}: {1}", Files.Details[Number].Name.Instance,
                       Each.AsWritten.Obstacle);
  }
  if (none_of(Self->Entries,
              [](const Entry &Each) { return Each.Comparator.has_value(); }))
    return failure("none of these kernels can be replayed (see fix --run):{0}",
                   Reasons);
  return Self;
}

RunResult Replays::judge(size_t Number, const Figures &Built,
                         TimingRequest How) {
  Entry &Each = Entries[Number];
  assert(Each.Comparator && "only what can be replayed can be judged");
  auto &Tried = Each.AsWritten.Tried;
  const Resources &Used = Built.Used;
  const std::tuple Key(
      formatv("{0} {1} {2} {3} {4} {5}", Used.CodeHash, Used.ImportsHash,
              Used.InitialData, Used.Cut.X, Used.Cut.Y, Used.Cut.Z)
          .str(),
      Used.Registers, Used.Shared + Used.AddedDynamicShared, Used.stackBytes());
  if (const auto Known = Each.Ranked.find(Key);
      Known != Each.Ranked.end() && Tried[Known->second].second.satisfies(How))
    return Tried[Known->second].second;
  if (How.OnlyIfKnown)
    return {};
  RunResult Result = {
      {OutputCheck::Kind::Fails, "its device code does not link"}};
  if (!ReplayerFailure.empty() || Used.CubinPath.empty())
    return Result;
  Files.announce(formatv("replaying build {0} of {1}", Each.Ranked.size() + 1,
                         Files.Details[Number].Name.Instance));
  ReplayerFailure =
      toString(Each.Comparator->evaluate(buildOf(Used), How).moveInto(Result));
  const auto [Place, IsNew] = Each.Ranked.try_emplace(Key, Tried.size());
  if (IsNew)
    Tried.emplace_back(Built, Result);
  return Tried[Place->second].second = Result;
}

Figures Replays::asLaunched(size_t Number, const KernelBuild &Candidate) const {
  Figures Built = Candidate.Built;
  // Another version's launches may ask for more than the recorded ones did.
  Built.Used.AddedDynamicShared += std::max(
      0, Candidate.Files.Instances[Candidate.Number].Launch.DynamicShared -
             Files.Instances[Number].Launch.DynamicShared);
  return Built;
}

RunResult Replays::judgeFully(size_t Number, const KernelBuild &Candidate) {
  RunResult Result =
      judge(Number, asLaunched(Number, Candidate), {.Thorough = true});
  const OutputCheck::Kind Is = Result.Output.Is;
  if (Is == OutputCheck::Kind::Differs ||
      Is == OutputCheck::Kind::WithinTolerance)
    Result.Output.MatchesUnfused = matchesUnfused(Number, Candidate);
  return Result;
}

std::optional<bool> Replays::matchesUnfused(size_t Number,
                                            const KernelBuild &Candidate) {
  // Where the original does not repeat its bits, other bits say nothing.
  if (!Files.unitOf(Number).Contracts || !ReplayerFailure.empty() ||
      describe(Number).Repeated.Output.Worst)
    return std::nullopt;
  const std::optional<Resources> Before = Files.compileUnfused(Number, {});
  std::optional<Resources> After =
      Candidate.Files.compileUnfused(Candidate.Number, Candidate.Edited);
  if (!Before || !After)
    return std::nullopt;
  After->AddedDynamicShared =
      asLaunched(Number, Candidate).Used.AddedDynamicShared;
  After->Cut = Candidate.Built.Used.Cut;
  OutputCheck Unfused = {OutputCheck::Kind::Fails};
  ReplayerFailure =
      toString(Entries[Number]
                   .Comparator->compare(buildOf(*Before), buildOf(*After))
                   .moveInto(Unfused));
  if (Unfused.Is == OutputCheck::Kind::Fails ||
      Unfused.Is == OutputCheck::Kind::Undecided)
    return std::nullopt;
  return Unfused.Is == OutputCheck::Kind::Identical;
}

Error Replays::takeError() {
  return ReplayerFailure.empty() ? Error::success()
                                 : failure("{0}", ReplayerFailure);
}

void warnOfMismatches(Report &Result) {
  for (const KernelReport &Kernel : Result.Kernels)
    if (Kernel.Replay && Kernel.Replay->contradictsRecording())
      Result.addWarnings(formatv("as written, '{0}' does not leave the "
                                 "bits that it left in the recorded "
                                 "program, which may have been built "
                                 "from other source or with other flags",
                                 Kernel.Name)
                             .str());
}

} // namespace regtrim
