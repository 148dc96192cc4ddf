// Runs the command in rounds, and compares its output and its time.
#include "TrialRuns.h"

#include "regtrim/Measure/ReplayTools.h"
#include "regtrim/Patch/TrialEdits.h"
#include "regtrim/Replay/Statistics.h"
#include "regtrim/Replay/UsualOutput.h"
#include "regtrim/Support/Child.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/StringExtras.h"

#include <chrono>
#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace regtrim {
namespace {

struct Run {
  std::string Failure; ///< Empty if it passed.
  std::string Output;
  double Seconds = 0;
  double KernelSeconds = 0; ///< 0 where they cannot be traced.
};

class Runner {
public:
  Runner(UnitSet &Files, const FixOptions &Fix, const ScratchDirectory &Scratch)
      : Files(Files), Fix(Fix), Scratch(Scratch), InPlace(Files.Texts) {
    // The recorder, capturing nothing, tells the kernels' time from the
    // build's.
    Tracing = {.Parts = Scratch.path("parts"), .KernelPatterns = {""}};
    Environment =
        expectedToStdOptional(recorderEnvironment(Tracing, Files.Common));
  }

  Expected<RunReport> runAll(ArrayRef<Finalist> Finalists);
  Error restore() {
    Error Failed = InPlace.show({});
    // A request that came after the last run must still stop the patch.
    return !Failed && Requests.take() ? failure("interrupted")
                                      : std::move(Failed);
  }

private:
  Expected<Run> runOnce();
  Expected<Run> runWith(const Finalist &Version);
  Error learnOriginal(const Run &Next);
  Error checkBuilds(ArrayRef<Finalist> Finalists);
  OutputCheck check(const Run &Next) const;
  double timeOf(const Run &Each) const {
    return 1e6 * (TimesKernels ? Each.KernelSeconds : Each.Seconds);
  }

  UnitSet &Files;
  const FixOptions &Fix;
  const ScratchDirectory &Scratch;
  TrialEdits InPlace;
  Interruptions Requests;
  RecorderSettings Tracing;
  std::optional<std::map<std::string, std::string>> Environment;
  bool TimesKernels = false;
  double MostSeconds = INFINITY;
  UsualOutput Usual;
};

Expected<Run> Runner::runOnce() {
  std::filesystem::remove_all(Tracing.Parts);
  std::filesystem::create_directory(Tracing.Parts);
  auto Open = [](const std::string &Path, int Mode) {
    return open(Path.c_str(), Mode | O_CLOEXEC, 0600);
  };
  const Child::Setup How = {
      .Environment = Environment.value_or(std::map<std::string, std::string>()),
      .Input = Open("/dev/null", O_RDONLY),
      .Output = Open(Scratch.path("out"), O_WRONLY | O_CREAT | O_TRUNC),
      .Messages = Open(Scratch.path("err"), O_WRONLY | O_CREAT | O_TRUNC),
      .OwnGroup = true};
  const auto Start = std::chrono::steady_clock::now();
  auto Shell = Child::start({"/bin/sh", "-c", Fix.RunCommand}, How);
  for (const int Stream : {How.Input, How.Output, How.Messages})
    close(Stream);
  if (!Shell)
    return Shell.takeError();
  Run Result;
  while (!Shell->poll() && Result.Seconds < MostSeconds) {
    if (Requests.take())
      return failure("interrupted");
    Result.Seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
            .count();
  }
  Result.Seconds = std::max(Result.Seconds, 1e-3);
  if (!Shell->poll())
    return Run{
        formatv("the command had not finished after {0:f0} s", MostSeconds)};
  std::string Messages;
  if (Error Failed =
          joinErrors(readFile(Scratch.path("out")).moveInto(Result.Output),
                     readFile(Scratch.path("err")).moveInto(Messages)))
    return Failed;
  if (const int Status = *Shell->poll()) {
    const StringRef Said =
        StringRef(Messages.empty() ? Result.Output : Messages).trim();
    Result.Failure =
        formatv("the command exits with status {0}{1}{2}", Status,
                Said.empty() ? "" : ": ", Said.substr(Said.rfind('\n') + 1));
  }
  for (const RecordedKernel &Each :
       assembleRecording(Tracing, Scratch.path("trace")).Kernels)
    Result.KernelSeconds += 1e-9 * Each.Nanoseconds;
  return Result;
}

Expected<Run> Runner::runWith(const Finalist &Version) {
  Files.announce("running the command: " + Version.Summary);
  if (Error Failed = InPlace.show(Version.Edited))
    return Failed;
  auto First = runOnce();
  // The wall clock must not count the rebuild.
  return !First || !First->Failure.empty() || TimesKernels ? std::move(First)
                                                           : runOnce();
}

Error Runner::learnOriginal(const Run &Next) {
  if (!Next.Failure.empty())
    return failure("with the source as written, {0}", Next.Failure);
  if (!Fix.RunIgnoresOutput)
    Usual.learn(Next.Output);
  return Error::success();
}

OutputCheck Runner::check(const Run &Next) const {
  if (!Next.Failure.empty())
    return {OutputCheck::Kind::Fails, Next.Failure};
  if (TimesKernels && !Next.KernelSeconds)
    return {OutputCheck::Kind::Fails, "the command ran no kernel"};
  return Usual.check(Next.Output);
}

/// A command that runs an old binary would pass any patch.
Error Runner::checkBuilds(ArrayRef<Finalist> Finalists) {
  std::set<std::string> Edited;
  for (const Finalist &Each : Finalists)
    for (const std::string &File : make_first_range(Each.Edited))
      Edited.insert(File);
  for (const std::string &File : Edited) {
    const std::string Broken =
        Files.Texts.at(File) +
        "\n\n#error regtrim is checking that this file gets compiled\n";
    auto Ran =
        runWith({"with an error in " + displayPath(File), {{File, Broken}}});
    if (!Ran)
      return Ran.takeError();
    if (Ran->Failure.empty())
      return failure("the command passes with an #error in '{0}', so it would "
                     "not try a patch: it must "
                     "build that file, and stop if the build fails",
                     displayPath(File));
  }
  return Error::success();
}

Expected<RunReport> Runner::runAll(ArrayRef<Finalist> Finalists) {
  const Finalist AsWritten = {"as written", {}};
  auto First = runWith(AsWritten);
  if (!First)
    return First.takeError();
  if (Error Failed = learnOriginal(*First))
    return Failed;
  TimesKernels = First->KernelSeconds > 0;
  // A first run may have had nothing to rebuild.
  constexpr double SecondsToRebuild = 1800;
  MostSeconds = Files.Common.Replay.MostSeconds
                    ? Files.Common.Replay.MostSeconds
                    : SecondsToRebuild + (20 * First->Seconds);

  if (Error Failed = checkBuilds(Finalists))
    return Failed;

  constexpr int Rounds = 5;
  std::vector<std::vector<TimePair>> Times(Finalists.size());
  std::vector<std::vector<Run>> Runs(Finalists.size());
  for (int Round = 0; Round < Rounds; ++Round) {
    auto Original = runWith(AsWritten);
    if (!Original)
      return Original.takeError();
    if (Error Failed = learnOriginal(*Original))
      return Failed;
    for (const auto [Index, Each] : enumerate(Finalists)) {
      if (Round && !Runs[Index].back().Failure.empty())
        continue;
      if (Error Failed = runWith(Each).moveInto(Runs[Index].emplace_back()))
        return Failed;
      Times[Index].push_back({timeOf(*Original), timeOf(Runs[Index].back())});
    }
  }

  RunReport Result = {Fix.RunCommand, TimesKernels, Usual.stableLines()};
  for (const auto [Each, Own, Pairs] : zip(Finalists, Runs, Times)) {
    RunResult Ran;
    for (const Run &One : Own)
      if (OutputCheck Next = check(One); Next.Is > Ran.Output.Is)
        Ran.Output = std::move(Next);
    if (Ran.Output.Is != OutputCheck::Kind::Fails)
      Ran.Time = estimate(Pairs, LeastNoise);
    Result.Finalists.push_back({Each.Summary, Ran});
  }
  return Result;
}

/// The fastest, if any gains. A test need not be a benchmark, so otherwise the
/// first that passes and is not slower, or that a budget needs.
std::optional<size_t> choose(const RunReport &Ran, bool MayLose) {
  std::optional<size_t> Best;
  for (const auto [Index, Each] : enumerate(Ran.Finalists)) {
    if (!Each.Ran.Output.isSame() || (Each.Ran.Time->isLoss() && !MayLose))
      continue;
    const Timing &Time = *Each.Ran.Time;
    const Timing *Leader = Best ? &*Ran.Finalists[*Best].Ran.Time : nullptr;
    if (!Leader || (Time.Speedup > Leader->Speedup * (1 + LeastNoise) &&
                    (Time.isGain() || Leader->isLoss())))
      Best = Index;
  }
  return Best;
}

} // namespace

Expected<RunReport> runFinalists(UnitSet &Files, ArrayRef<Finalist> Finalists,
                                 const FixOptions &Fix) {
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  Runner Trials(Files, Fix, *Scratch);
  RunReport Result;
  Error Failed =
      catching([&] { return Trials.runAll(Finalists); }).moveInto(Result);
  if (Error Either = joinErrors(std::move(Failed), Trials.restore()))
    return Either;
  Result.Chosen =
      choose(Result, /*MayLose=*/Fix.Force ||
                         any_of(Files.Instances, [&](const Instance &Each) {
                           return Fix.Wanted.of(Each).hasBudget();
                         }));
  return Result;
}

} // namespace regtrim
