// Decides which runs to ask the replayer for, and draws conclusions from them.
#include "regtrim/Replay/ReplayComparator.h"

#include "regtrim/MachineCode/Symbol.h"
#include "regtrim/Recording/BlobStore.h"
#include "regtrim/Recording/CubinSymbols.h"
#include "regtrim/Replay/Statistics.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <chrono>

using namespace llvm;

namespace regtrim {

using Failure = ReplayReply::Failure;
using Kind = ReplayRequest::Kind;

static MemoryMap mapMemory(const Capture &Launch, const KernelRoots &Roots,
                           const BlobStore &Store) {
  std::pair<uint64_t, std::string> Latest;
  return {Launch, Roots, [&](uint64_t Address) {
            if (const uint64_t Page = alignDown(Address, PageBytes);
                Page != Latest.first)
              Latest = {Page, Store.get(Launch.Pages.at(Page))};
            return support::endian::read64le(
                &Latest.second.at(Address % PageBytes));
          }};
}

ReplayComparator::ReplayComparator(ReplayBackend &Gpu, const BlobStore &Store,
                                   const RecordedKernel &Kernel,
                                   const KernelRoots &Roots, Build Original,
                                   Rules Given)
    : Gpu(Gpu), Name(demangleKernel(Kernel.Symbol).Instance),
      Original(std::move(Original)), Given(Given) {
  if (Kernel.LaunchCount)
    MeanRecordedMicroseconds = 1e-3 * Kernel.Nanoseconds / Kernel.LaunchCount;
  for (const RecordedLaunch &Recorded : Kernel.Launches) {
    const Capture Launch = loadCapture(Store, Recorded.CaptureId);
    Case &Next =
        Cases.emplace_back(Case{Recorded, mapMemory(Launch, Roots, Store)});
    IsCooperative |= Launch.isCooperative();
    Next.HasRecordedOutput = !Launch.Written.empty();
    for (const DeviceBuffer &Each : Launch.Buffers)
      if (!Each.Variable.empty() &&
          !Next.Variables.emplace(stableName(Each.Variable), Each).second)
        Next.Ambiguous.insert(stableName(Each.Variable));
  }
}

using VariablesByName = std::map<std::string, CubinVariable>;

static Expected<VariablesByName> variablesOf(const Build &Compiled) {
  auto Cubin = readFile(Compiled.CubinPath);
  if (!Cubin)
    return Cubin.takeError();
  VariablesByName Variables;
  for (const CubinVariable &Each : readCubinSymbols(*Cubin).Variables)
    Variables[stableName(Each.Symbol)] = Each;
  return Variables;
}

Expected<ReplayReply> ReplayComparator::ask(Kind Does, const Case &On,
                                            ArrayRef<Build> Builds,
                                            bool ChecksRecording) {
  constexpr double ShortestLimit = 2, SlowestTolerated = 20;
  ReplayRequest Request = {
      .Does = Does,
      .CaptureId = On.Recorded.CaptureId,
      .SecondsPerRun =
          Given.MostSeconds
              ? Given.MostSeconds
              : std::max(ShortestLimit, SlowestTolerated * 1e-9 *
                                            On.Recorded.LongestNanoseconds),
      .Allowed = Given.Allowed,
      .ChecksRecording = ChecksRecording};
  if (Does == Kind::Compare)
    Request.Regions = On.Memory.regions();
  else // About 3 ms of each, and one run of a kernel that needs no median.
    Request.Repeats =
        On.Microseconds > (Builds.size() == 1 ? 500 : 20e3)
            ? 1
            : static_cast<unsigned>(
                  std::clamp(3e3 / std::max(On.Microseconds, 1.0), 3.0, 9.0));

  VariablesByName AsWritten;
  for (const Build &Each : Builds) {
    auto Own = variablesOf(Each);
    if (!Own)
      return Own.takeError();
    if (Request.Images.empty())
      AsWritten = *Own;
    KernelImage &Image =
        Request.Images.emplace_back(KernelImage{Each.CubinPath,
                                                Each.Symbol,
                                                {},
                                                Each.AddedDynamicShared,
                                                Each.Cut.byAxis(),
                                                Each.LaterSymbols});
    for (const auto &[Stable, Variable] : *Own) {
      const auto Recorded = On.Variables.find(Stable);
      const bool IsRecorded = Recorded != On.Variables.end();
      if (IsRecorded && Recorded->second.Bytes != Variable.Bytes)
        return failure("the variable '{0}' has changed in size since '{1}' was "
                       "recorded: record it again",
                       Stable, Name);
      // The recorded value would hide an edit to the initialiser.
      const bool Restores =
          IsRecorded && AsWritten[Stable].InitialValue == Variable.InitialValue;
      Image.Variables.push_back({Variable.Symbol, Variable.IsConstant,
                                 Restores ? Recorded->second.Address : 0});
    }
  }

  ReplayReply Reply = Gpu.ask(Request);
  if (Reply.Failed == Failure::Arguments)
    return failure("'{0}' has changed since it was recorded: {1}", Name,
                   Reply.Message);
  // The original did fit, so a lack of memory now is not the build's doing.
  if (Reply.Failed == Failure::Fatal || Reply.Failed == Failure::Addresses ||
      (Reply.Failed == Failure::Memory && On.Microseconds))
    return failure("cannot replay '{0}': {1}", Name, Reply.Message);
  return Reply;
}

Error ReplayComparator::checkAgainstItself(Case &On, SelfCheck &Found) {
  auto Variables = variablesOf(Original);
  if (!Variables)
    return Variables.takeError();
  for (const std::string &Variable : On.Ambiguous)
    if (Variables->contains(Variable)) {
      Found.Obstacle =
          "the recorded program has several variables named " + Variable;
      return Error::success();
    }
  constexpr int Repeats = 4;
  for (int Repeat = 0; Repeat < Repeats; ++Repeat) {
    auto Reply = ask(Kind::Compare, On, {Original, Original},
                     /*ChecksRecording=*/!Repeat);
    if (!Reply)
      return Reply.takeError();
    if (Reply->Failed == Failure::Memory)
      Found.Obstacle = "the GPU lacks room for its memory, of which a replay "
                       "needs up to three copies";
    else if (Reply->Failed != Failure::None)
      Found.Obstacle = "it fails as written, so it may rely on something that "
                       "was not recorded: " +
                       Reply->Message;
    if (!Found.Obstacle.empty())
      break;
    Found.Writes |= Reply->ReferenceWrites;
    if (!Repeat && On.HasRecordedOutput)
      Found.MatchesRecording =
          Found.MatchesRecording != false && Reply->MatchesRecording;
    for (const RegionDifference &Each : Reply->Differences)
      if (Each.Tally.BeyondTolerance)
        On.Unstable.insert(Each.Region);
    if (OutputCheck Again = On.Memory.classify(Reply->Differences, On.Unstable);
        Again.Is > Found.Repeated.Output.Is)
      Found.Repeated.Output = std::move(Again);
  }
  return Error::success();
}

Expected<SelfCheck> ReplayComparator::calibrate() {
  SelfCheck Found = {.IsCooperative = IsCooperative};
  for (Case &Each : Cases) {
    if (Error Failed = checkAgainstItself(Each, Found))
      return Failed;
    if (!Found.Obstacle.empty())
      return Found;
    Each.Microseconds = 1e-3 * Each.Recorded.LongestNanoseconds;
    auto Reply = ask(Kind::Time, Each, {Original, Original});
    if (!Reply)
      return Reply.takeError();
    if (Reply->Failed != Failure::None)
      return SelfCheck{"it fails when it is run again: " + Reply->Message};
    Each.Microseconds = median(Reply->Microseconds.front());
    Each.Launches =
        std::max(1e-3 * Each.Recorded.Nanoseconds, 1.0) / Each.Microseconds;
    TotalLaunches += Each.Launches;
  }
  // The memory that a graph leaves may hold no more work for its kernel.
  constexpr double LeastPartOfTime = 0.25;
  if (all_of(Cases, [&](const Case &Each) {
        return !Each.HasRecordedOutput &&
               Each.Microseconds < LeastPartOfTime * MeanRecordedMicroseconds;
      }))
    return SelfCheck{
        "its replay does far less work than it did in the program"};
  if (Error Failed = time(Original, {.Thorough = true}, Found.Repeated))
    return Failed;
  if (!Found.Repeated.Time)
    return SelfCheck{"it fails when it is run again: " +
                     Found.Repeated.Output.Reason};
  Noise = Found.Repeated.Time->Noise = noiseOf(*Found.Repeated.Time);
  return Found;
}

Expected<OutputCheck> ReplayComparator::compare(const Build &Reference,
                                                const Build &Candidate) {
  OutputCheck Worst;
  bool ShowsLostStores = false;
  for (const Case &Each : Cases) {
    auto Reply = ask(Kind::Compare, Each, {Reference, Candidate});
    if (!Reply)
      return Reply.takeError();
    if (Reply->Failed != Failure::None)
      return OutputCheck{OutputCheck::Kind::Fails, Reply->Message};
    OutputCheck Next = Each.Memory.classify(Reply->Differences, Each.Unstable);
    ShowsLostStores |= Reply->ReferenceWrites && Each.HasRecordedOutput;
    auto Badness = [](const OutputCheck &One) {
      return std::pair(One.Is,
                       One.Worst ? One.Worst->LargestRelative.value_or(INFINITY)
                                 : 0);
    };
    if (Badness(Next) > Badness(Worst))
      Worst = std::move(Next);
  }
  if (!ShowsLostStores && Worst.isSame())
    return OutputCheck{OutputCheck::Kind::Undecided,
                       "the recorded memory may already hold its output"};
  return Worst;
}

Expected<std::vector<double>>
ReplayComparator::timeRound(ArrayRef<Build> Builds, RunResult &Into) {
  assert(TotalLaunches > 0 && "calibrate() must come first");
  std::vector<double> Means(Builds.size());
  for (const Case &Each : Cases) {
    auto Reply = ask(Kind::Time, Each, Builds);
    if (!Reply)
      return Reply.takeError();
    if (Reply->Failed != Failure::None) {
      Into = {{OutputCheck::Kind::Fails, Reply->Message}};
      return std::vector<double>();
    }
    for (const auto [Mean, Samples] : zip_equal(Means, Reply->Microseconds))
      Mean += median(Samples) * Each.Launches / TotalLaunches;
  }
  return Means;
}

Expected<RunResult> ReplayComparator::timeBriefly(const Build &Candidate) {
  RunResult Result;
  auto Means = timeRound(Candidate, Result);
  if (!Means)
    return Means.takeError();
  if (Means->empty())
    return Result;
  TimePair Round = {.Candidate = Means->front()};
  for (const Case &Each : Cases)
    Round.Original += Each.Microseconds * Each.Launches / TotalLaunches;
  return RunResult{
      .Output = {OutputCheck::Kind::Undecided,
                 "it is behind another build, and was not compared"},
      .Time = estimate(Round, Noise),
      .IsOnlyTimed = true};
}

// Two loads of one cubin can differ by more than two runs do, so a round loads
// both builds afresh and counts as one sample.
Error ReplayComparator::time(const Build &Candidate, TimingRequest How,
                             RunResult &Into) {
  constexpr size_t RoundsToRank = 2, RoundsToClaim = 6, MostRounds = 12;
  std::vector<TimePair> Rounds;
  while (true) {
    auto Means = timeRound({Original, Candidate}, Into);
    if (!Means || Means->empty())
      return Means.takeError();
    Rounds.push_back({.Original = Means->front(), .Candidate = Means->back()});
    const Timing &SoFar = Into.Time.emplace(estimate(Rounds, Noise));
    const bool IsTight = SoFar.High < SoFar.Low * (1 + (2 * LeastNoise));
    if (How.Thorough
            ? Rounds.size() == MostRounds ||
                  (Rounds.size() >= RoundsToClaim && IsTight)
            : Rounds.size() == RoundsToRank || SoFar.Speedup < How.ToBeat)
      return Error::success();
  }
}

Expected<RunResult> ReplayComparator::evaluate(const Build &Candidate,
                                               TimingRequest How) {
  const auto Start = std::chrono::steady_clock::now();
  if (!How.Thorough && How.ToBeat)
    if (auto Brief = timeBriefly(Candidate); !Brief || Brief->satisfies(How))
      return Brief;
  RunResult Result;
  if (Error Failed = compare(Original, Candidate).moveInto(Result.Output))
    return Failed;
  if (Result.Output.Is != OutputCheck::Kind::Fails)
    if (Error Failed = time(Candidate, How, Result))
      return Failed;
  Result.Seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
          .count();
  return Result;
}

} // namespace regtrim
