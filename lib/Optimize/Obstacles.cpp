// The words for each obstacle to a patch, and the option that removes it.
#include "Obstacles.h"

#include "Target.h"
#include "regtrim/Core/FigureText.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

static int mostOf(const Outcome &Built, ArrayRef<Instance> Instances,
                  const FunctionId &Kernel,
                  function_ref<int(const Figures &)> Figure) {
  int Most = 0;
  for (const auto [Each, Got] : zip(Instances, Built.Kernels))
    if (Each.Kernel == Kernel && Each.Selected)
      Most = std::max(Most, Figure(Got));
  return Most;
}

int registersIn(const Outcome &Built, ArrayRef<Instance> Instances,
                const FunctionId &Kernel) {
  return mostOf(Built, Instances, Kernel,
                [](const Figures &Each) { return Each.Used.Registers; });
}

bool missesCap(const FinishedFix &Run, size_t Number) {
  const auto &[Files, Fix, Target, Measured, Log, Results] = Run;

  const Instance &Kernel = Files.Instances[Number];
  const auto Alone = Log.CompilerOnly.find(Kernel.Kernel);
  if (Alone == Log.CompilerOnly.end() || Fix.Force ||
      Fix.Allowed.contains(Alone->second.Class))
    return false;
  const Figures &Capped = Alone->second.Result.Kernels[Number];
  const Figures &Patched = Measured.Kernels[Number];
  const Aim Wanted = Fix.Wanted.of(Kernel);
  const Verdict Change = compare(Patched, Capped, Wanted.MaxSpill);
  const bool MeetsBudget = Wanted.isMetBy(Capped) &&
                           (Wanted.AllowSpills || Change != Verdict::Worse);
  return Target.Timed || Change == Verdict::Better ||
         (MeetsBudget && !Wanted.isMetBy(Patched));
}

const char *riskOfCap(const FinishedFix &Run, size_t Number) {
  const UnitSet &Files = Run.Files;
  return Files.Index.Kernels.at(Files.Instances[Number].Kernel)
                 .Does.CallsUnknown
             ? "could break the link of another build"
             : "spills to shared memory, and so breaks a build with -Ofc";
}

namespace {

/// Each is a clause. The advice may be empty.
struct Reason {
  std::string Obstacle, Advice = {};
};

constexpr const char *ReplayAdvice =
    "--replay looks for a faster build, whatever its occupancy";

class Adviser {
public:
  Adviser(const FinishedFix &Run, size_t Number)
      : Run(Run), Files(Run.Files), Number(Number),
        Id(Files.Instances[Number].Kernel), Now(Run.Measured.Kernels[Number]),
        Wanted(Run.Fix.Wanted.of(Files.Instances[Number])) {
    if (const auto Found = Run.Log.Missed.find(Id);
        Found != Run.Log.Missed.end())
      Missed = Found->second;
  }

  Alternatives alternatives(const KernelReport &Entry) const {
    Alternatives Found;
    if (Missed.CapAlone)
      Found.CapAlone = show(*Missed.CapAlone,
                            optionsFor(*Missed.CapAlone) + " accepts that");
    if (!Entry.Edits.empty())
      return Found;
    if (Missed.SpillFree)
      Found.SpillFree = show(
          *Missed.SpillFree,
          formatv("--max-regs {0} asks for that",
                  registersIn(Missed.SpillFree->Result, Files.Instances, Id)));
    // Under a budget, the build that falls short by least is the one above.
    if (Missed.Nearest && (Missed.Nearest->Why != Obstacle::OutOfReach ||
                           (!Found.SpillFree && !Entry.Rejected)))
      Found.Nearest = show(*Missed.Nearest, "");
    return Found;
  }

  Reason reason(const KernelReport &Entry) const {
    if (std::optional<Reason> Why = whyNotSearched())
      return *Why;
    if (Entry.Rejected)
      return {"no edit that helps is known to keep its results"};
    if (Run.Log.RanOutOfTime && Run.Target.Timed)
      return outOfTime();
    if (Run.Target.Timed)
      return whyNotFaster();
    if (!Now.FailedLaunches.empty() && Run.Target.Kernels.at(Id).Caps.empty())
      return {"its launch fails for a reason other than registers",
              "correct the launch, as the line 'cannot start' says"};
    if (std::optional<Reason> Why = whyNothingToGain())
      return *Why;
    if (Run.Log.RanOutOfTime)
      return outOfTime();
    Reason Why = Missed.Nearest && Missed.Nearest->Why != Obstacle::OutOfReach
                     ? whyMissed(*Missed.Nearest)
                     : whyOutOfReach();
    if (Wanted.hasBudget() && missesCap(Run, Number))
      Why.Advice = formatv("--allow assumptions admits a cap that {0}",
                           riskOfCap(Run, Number));
    return Why;
  }

private:
  static Reason outOfTime() {
    return {"no edit that helps was found in the time",
            "a longer --time-limit tries more edits"};
  }

  Alternative show(const Miss &Build, std::string Advice) const {
    return {Build.Summary, Build.Result.Kernels[Number], std::move(Advice)};
  }

  /// The options under which \p Build is an acceptable patch.
  std::string optionsFor(const Miss &Build) const {
    auto Most = [&](function_ref<int(const Figures &)> Figure) {
      return mostOf(Build.Result, Files.Instances, Id, Figure);
    };
    std::vector<std::string> Words;
    const int Stored =
        Most([](const Figures &Each) { return Each.Used.storedSpillBytes(); });
    const Regressions Left = regressionsOf(
        Files.Baseline.Kernels[Number], Build.Result.Kernels[Number], Stored);
    if (Build.NeedsBudget || (Left.Stack && !Wanted.hasBudget()))
      Words.push_back("--max-regs " + itostr(Most([](const Figures &Each) {
                        // The loosest budget that has the same occupancy.
                        const int Step =
                            Each.warps()
                                ? Each.Resident->Steps.front().Registers
                                : 0;
                        return std::max(Step, Each.Used.Registers);
                      })));
    if (Left.Stack || Build.Why == Obstacle::Stack)
      Words.emplace_back("--allow spills");
    else if (Build.Why == Obstacle::Spills)
      Words.push_back("--max-spill " + itostr(Stored));
    return join(Words, " ");
  }

  std::string widerSearch() const {
    if (!Run.Fix.Passes.empty())
      return "the passes that --passes or the settings leave out may do better";
    if (Wanted.Breadth != Effort::High)
      return "--effort high tries more edits and combinations";
    return Run.Log.Withheld.empty()
               ? ""
               : formatv("--allow {0} tries more passes",
                         nameOf(Run.Log.Withheld.begin()->first))
                     .str();
  }

  std::optional<Reason> whyNotSearched() const {
    if (Id.empty())
      return {{"Clang did not find its definition",
               StringRef(Files.Details[Number].Name.Instance).contains('<')
                   ? "if an extern template launches it, name the file that "
                     "instantiates that"
                   : ""}};
    // A library's kernel is searched through the user's functions that it runs.
    const bool RunsOwnCode =
        Files.Details[Number].DefinedAt &&
        any_of(Files.Index.Kernels.at(Id).Reaches, [&](const FunctionId &Each) {
          return Files.Index.Functions.at(Each).Editable.isLegal();
        });
    if (const Legality &Editable = Files.Index.Functions.at(Id).Editable;
        Editable.isRefused() && !RunsOwnCode)
      return {{Editable.reason()}};
    if (Files.Instances[Number].Launch.SetsRegisterCount)
      return {{"its setmaxnreg counts on the registers that it starts with"}};
    if (Run.Fix.Force)
      return {{"the passes find nothing that they may change",
               "-v lists what each pass refused, and why"}};
    if (callsUnlinkedCode(Files, Number))
      return {
          {"it calls code that could not be linked, so its counts are unknown",
           "-p DIR lets regtrim link it as your build does"}};
    return std::nullopt;
  }

  std::optional<Reason> whyNothingToGain() const {
    if (!Now.FailedLaunches.empty())
      return std::nullopt;
    if (Wanted.hasBudget() && Wanted.isMetBy(Now))
      return {{"it is within the budget"}};
    if (!Now.Resident)
      return Wanted.MaxRegisters
                 ? std::nullopt
                 : std::optional<Reason>(
                       {"regtrim does not know the occupancy steps of this "
                        "architecture",
                        "--max-regs N sets a goal that needs none"});
    if (Wanted.hasBudget() && !Run.Target.Kernels.at(Id).Budget) {
      const int Most =
          Now.Resident->Steps.empty() ? 0 : Now.Resident->Steps.back().Blocks;
      return {{"no register count makes room for that many blocks",
               formatv("--min-blocks {0} is the most that can fit", Most)}};
    }
    if (Wanted.hasBudget() || Now.Resident->nextStep() ||
        Now.Used.storedSpillBytes() > Wanted.MaxSpill)
      return std::nullopt;
    const BlockSize &Block = Files.Instances[Number].Launch.Block;
    return {{"fewer registers would not raise its occupancy",
             Block.From == BlockSize::Source::Unknown &&
                     Now.Resident->fraction() < 1
                 ? formatv("--block-size N states its real block, if that is "
                           "not {0} threads",
                           Block.Threads)
                       .str()
                 : ReplayAdvice}};
  }

  Reason whyNotFaster() const {
    std::string Why = Wanted.isMetBy(Now)
                          ? "no build with the same output is clearly faster"
                          : "no build with the same output meets the budget";
    if (!Missed.WhyNoCap.empty())
      Why += ", and it gets no cap: " + Missed.WhyNoCap;
    else if (any_of(Files.Instances, [&](const Instance &Each) {
               return Each.Kernel == Id && !Each.RecordedShare;
             }))
      Why += ", of those that leave its unrecorded instantiations and "
             "architectures no worse";
    return {Why, widerSearch()};
  }

  Reason whyOutOfReach() const {
    std::string Goal = "meets the budget";
    if (!Now.FailedLaunches.empty())
      Goal = "lets its launch start";
    else if (const auto Next =
                 Now.Resident ? Now.Resident->nextStep() : std::nullopt;
             Next && !Wanted.hasBudget())
      Goal = formatv("reaches {0} registers, its next occupancy step",
                     Next->Registers);
    else if (!Wanted.hasBudget())
      Goal = "cuts its spills by a quarter";
    // A cap that is allowed would reach the callees in the kernel's own file.
    if (!Now.Used.HeaviestCallee.empty() && !Missed.WhyNoCap.empty())
      return {
          formatv("no edit {0}: {1}", Goal, describeHeaviestCallee(Now.Used)),
          "-maxrregcount on the file that defines that function lowers its "
          "count"};
    if (Missed.WhyNoCap.empty())
      return {"no edit " + Goal, widerSearch()};
    return {formatv("no rewrite {0}, and it gets no cap: {1}", Goal,
                    Missed.WhyNoCap),
            widerSearch()};
  }

  Reason whyHarmful(const Miss &Build) const {
    for (const auto [Other, Each, Before, After] : enumerate(
             Files.Instances, Files.Baseline.Kernels, Build.Result.Kernels)) {
      if (const auto Why = whyLaunchMayFail(Each.Launch, Before, After))
        return {"the edit that helps could stop a launch: " + *Why,
                Each.Launch.Block.known()
                    ? ""
                    : "--block-size N states its largest block"};
      if ((Each.Kernel != Id || !Each.Selected) &&
          compare(Before, After) == Verdict::Worse)
        return {formatv("the edit that helps makes '{0}' [{1}] worse: {2}",
                        Files.Details[Other].Name.Instance,
                        Files.unitOf(Other).Arch.Real,
                        describeChange(Before, After))};
    }
    return {"the edit that helps makes another kernel worse"};
  }

  Reason whyMissed(const Miss &Build) const {
    const std::string Options = optionsFor(Build);
    const std::string Untimed =
        formatv("--replay times such a patch; {0} writes one without a timing",
                Options);
    const char *Goal =
        Wanted.hasBudget() ? "is within the budget" : "gains occupancy";
    if (const BlockSize &Block = Files.Instances[Number].Launch.Block;
        Build.IsCappedForLargestBlock && !Block.known() &&
        !Files.Index.Functions.at(Id).IsKernel &&
        Block.Threads < MostThreadsInBlock &&
        is_contained({Obstacle::Spills, Obstacle::Stack}, Build.Why))
      return {
          "the size of its tile or team is not proven, so a cap needs room "
          "for 1,024 threads, which leaves it so few registers that it "
          "spills",
          "--block-size N states its largest block, and allows a looser cap"};
    switch (Build.Why) {
    case Obstacle::Spills:
      return {formatv("each build that {0} has new spills", Goal),
              Options + " accepts the nearest miss"};
    case Obstacle::Stack:
      return {
          formatv("each build that {0} has new spills or a larger stack", Goal),
          Options + " accepts the nearest miss"};
    case Obstacle::LostOccupancy:
      return {"the edit that helps also costs occupancy, so only a timing can "
              "tell whether it pays",
              Untimed};
    case Obstacle::Harm:
      return whyHarmful(Build);
    case Obstacle::UntimedCap:
      return {
          "from 50% occupancy on, a cap alone tends to make a kernel slower",
          Untimed};
    case Obstacle::Uncounted:
      return {"the work that the edit adds could not be counted on the CPU",
              Untimed};
    case Obstacle::AddedWork:
      return {"the instructions and memory accesses that an edit adds are "
              "likely to cost more than it gains",
              Untimed};
    case Obstacle::Size:
      return {
          "the likely gain is too small for so large or so contrived a patch",
          Untimed};
    case Obstacle::OutOfReach:
      break;
    }
    llvm_unreachable("such a build would gain nothing");
  }

  const FinishedFix &Run;
  const UnitSet &Files;
  const size_t Number;
  const FunctionId &Id;
  const Figures &Now;
  const Aim Wanted;
  Misses Missed;
};

} // namespace

void addAlternatives(const FinishedFix &Run, size_t Number,
                     KernelReport &Entry) {
  Entry.NotTaken = Adviser(Run, Number).alternatives(Entry);
}

void addObstacle(const FinishedFix &Run, size_t Number, KernelReport &Entry) {
  Reason Why = Adviser(Run, Number).reason(Entry);
  Entry.Note = std::move(Why.Obstacle);
  Entry.Advice = std::move(Why.Advice);
}

} // namespace regtrim
