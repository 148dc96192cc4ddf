#include "regtrim/Search/Search.h"

#include "regtrim/Toolchain/Occupancy.h"
#include "llvm/ADT/StringExtras.h"

#include <gmock/gmock.h>

namespace regtrim {
namespace {

using llvm::StringRef;

/// A toy toolchain. Each kernel is a line, and each edit puts a word on it.
struct Toy {
  /// The registers that a kernel needs so as not to spill, given its line.
  std::function<int(StringRef)> Needs;
  std::vector<FunctionId> Kernels = {"a"};
  Aim Wanted;
  size_t Compiles = 0;
  /// If set, the time of a line's build, which the original's 100 is to beat.
  std::function<double(StringRef, TimingRequest)> Takes;
  Round Result;
  /// As written, which gives 44% occupancy; 64 gives 50%.
  int Registers = 72;
  std::map<std::string, PassTraits> Traits;
  /// How many lines a pass adds, beyond its word.
  std::map<std::string, size_t> Lines;
  /// Each pass also offers a part of its edit, whose word ends in `-half`.
  bool OffersHalves = false;
  /// If set, the instructions that a line's build executes; 0 if unknown.
  std::function<uint64_t(StringRef)> Executes;
  size_t Counts = 0;
  /// With more registers than this, the kernel's launch cannot start.
  int MostToLaunch = MostRegisters;
  bool MayCap = true; ///< Caps are on offer either way, for comparison.
  /// Compiling a text with this word in it passes the deadline.
  std::string EndsTime = "never";
  int InstructionsUnderCap = 100;
  /// The deadline passes once this many builds have been timed.
  size_t TimingsInTime = ~0U;
  std::set<std::string> Timed;
  bool IsUnlikelyToGain = false;
  /// If set, caps are screened, and this stands in for Needs when they are.
  std::function<int(StringRef)> SeemsToNeed;
  /// What the check of results says to a line with the word `fuses` or `cap32`.
  std::optional<PatchObjection> Objects;
  size_t Checks = 0;
  /// If set, the word that pins a line, which answers every objection.
  std::string PinWord;
  /// An edit fails its check if it is made to a text with this word in it.
  std::string SpoilsLaterEdits = "never";
  size_t Confirmations = 0;

  static StringRef lineOf(StringRef Text, StringRef Kernel) {
    return Text.substr(Text.find((Kernel + ":").str())).split('\n').first;
  }

  Outcome compile(StringRef Text) {
    ++Compiles;
    Outcome Built = {!Text.contains("broken")};
    for (const FunctionId &Kernel : Kernels) {
      const StringRef Line = lineOf(Text, Kernel);
      Resources Used = {.Registers = Line.contains("lean") ? 48 : Registers,
                        .Shared = Line.contains("hoard")  ? 12288
                                  : Line.contains("slot") ? 512
                                                          : 0,
                        .Work = {.Instructions = Line.contains("bloat")  ? 300
                                                 : Line.contains("loop") ? 30
                                                 : Line.contains("cap")
                                                     ? InstructionsUnderCap
                                                     : 100,
                                 .LoadWaits = Line.contains("serial") ? 9 : 3}};
      Line.split("cap").second.take_front(2).getAsInteger(10, Used.Registers);
      // No build with no cap spills.
      Used.SpillStores = Line.contains("cap")
                             ? 4 * std::max(0, Needs(Line) - Used.Registers)
                             : 0;
      Used.CodeHash = Line;
      Built.Kernels.push_back({Used, computeOccupancy(90, Used, 128)});
      if (Used.Registers > MostToLaunch)
        Built.Kernels.back().FailedLaunches = {"too many resources"};
    }
    return Built;
  }

  Proposals propose(const std::string &Text,
                    llvm::ArrayRef<std::string> Passes) const {
    Proposals Offers;
    for (const FunctionId &Kernel : Kernels) {
      const auto End =
          static_cast<unsigned>(lineOf(Text, Kernel).end() - Text.data());
      for (const std::string &Pass : Passes.drop_back())
        Offers.Candidates[Kernel].push_back(
            {{Pass, "all"},
             Pass,
             {{"k.cu", End, End,
               " " + Pass +
                   std::string(Lines.contains(Pass) ? Lines.at(Pass) : 0,
                               '\n')}}});
      for (const std::string &Pass : Passes.drop_back())
        if (OffersHalves)
          Offers.Candidates[Kernel].push_back(
              {{Pass, "all:half"},
               Pass,
               {{"k.cu", End, End, " " + Pass + "-half"}}});
      for (const int Cap : {56, 48, 40, 32})
        Offers.Candidates[Kernel].push_back(
            {.Id = {"bounds", llvm::itostr(Cap)},
             .Summary = "cap" + llvm::itostr(Cap),
             .Edits = {{"k.cu", End, End, " cap" + llvm::itostr(Cap)}},
             .IsAnnotation = true,
             .RegisterCap = Cap,
             .Directives = {.Registers = Cap}});
    }
    return Offers;
  }

  std::string search(std::vector<std::string> Passes) {
    Passes.emplace_back("bounds");
    Sources Base;
    ProjectIndex Index;
    TargetFacts Target;
    std::vector<Instance> Instances;
    for (const FunctionId &Kernel : Kernels) {
      Base["k.cu"] += Kernel + ":\n";
      Index.Functions[Kernel].Kernels =
          Index.Kernels[Kernel].Reaches = {Kernel};
      Target.Kernels[Kernel].Caps = {56, 48, 40, 32};
      if (Wanted.MaxRegisters)
        Target.Kernels[Kernel].Caps = {*Wanted.MaxRegisters};
      Target.Kernels[Kernel].Registers = Registers;
      Instances.push_back({Kernel, true, Takes ? 1.0 : 0});
      Instances.back().IsUnlikelyToGain = IsUnlikelyToGain;
    }
    auto TextOf = [&](const Sources &Edited) {
      return (Edited.empty() ? Base : Edited).at("k.cu");
    };
    const Outcome Baseline = compile(Base["k.cu"]);
    Problem Given = {Base, Index, Target, Instances, Baseline, Wanted, Passes};
    for (const std::string &Pass : Passes)
      Given.Traits[Pass] = Traits[Pass];
    Given.Count = [&](const Sources &Edited, const Outcome &) {
      ++Counts;
      const uint64_t Instructions = Executes ? Executes(TextOf(Edited)) : 0;
      const ResultsCheck::ExecutedCounts Both = {{1000}, {Instructions}};
      return Instructions ? ExecutedWork(Kernels.size(), Both)
                          : ExecutedWork(Kernels.size());
    };
    if (!MayCap)
      Given.Passes.pop_back();
    Given.Propose = [&](const Sources &Edited) {
      return propose(TextOf(Edited), Passes);
    };
    Given.ProposeRoughly = Given.Propose;
    Given.Confirm = [&](const Sources &Edited,
                        std::map<FunctionId, Candidate> &Chosen) {
      auto IsRewrite = [](const auto &Each) {
        return !Each.second.IsAnnotation;
      };
      Confirmations += llvm::any_of(Chosen, IsRewrite);
      if (StringRef(TextOf(Edited)).contains(SpoilsLaterEdits))
        std::erase_if(Chosen, IsRewrite);
    };
    Given.Evaluate = [&](llvm::ArrayRef<Variant> Variants) {
      std::vector<Outcome> Results;
      for (const auto &[Edited, Launches] : Variants) {
        Results.push_back(compile(TextOf(Edited)));
        if (StringRef(TextOf(Edited)).contains(EndsTime))
          Given.Wanted.Deadline.emplace();
      }
      return Results;
    };
    if (SeemsToNeed)
      Given.Screen = [&](size_t, const Figures &Built, CapDirectives Cap) {
        Resources Used = Built.Used;
        Used.Registers = Cap.Registers;
        Used.CodeHash += " cap" + llvm::itostr(Cap.Registers) + " screened";
        Used.SpillStores =
            4 * std::max(0, SeemsToNeed(Used.CodeHash) - Used.Registers);
        return Figures{Used, computeOccupancy(90, Used, 128)};
      };
    if (Takes)
      Given.Replay = [&](size_t, const Figures &Built,
                         TimingRequest How) -> RunResult {
        const StringRef Line = Built.Used.CodeHash;
        if (How.OnlyIfKnown && !Timed.contains(Line.str()))
          return {};
        Timed.insert(Line.str());
        if (Timed.size() == TimingsInTime)
          Given.Wanted.Deadline.emplace();
        const double Time = Takes(Line, How), Speedup = 100 / Time;
        return {
            {Line.contains("wrong") && !Line.contains("pin")
                 ? OutputCheck::Kind::Differs
                 : OutputCheck::Kind::Identical},
            Timing{Time, 100, Speedup, Speedup * 0.998, Speedup * 1.002, 0.01}};
      };
    if (Objects)
      Given.Vet = [&](const Round &Patch) {
        ++Checks;
        std::map<FunctionId, PatchObjection> Found;
        for (const FunctionId &Kernel : Kernels)
          if (const StringRef Line = lineOf(Patch.Edited.at("k.cu"), Kernel);
              (Line.contains("fuses") || Line.contains("cap32")) &&
              !Line.contains("pin"))
            Found[Kernel] = *Objects;
        return Found;
      };
    if (!PinWord.empty())
      Given.Pin = [&](const Round &Patch, const std::set<FunctionId> &Own) {
        const std::string &Text = Patch.Edited.at("k.cu");
        const auto End = static_cast<unsigned>(
            lineOf(Text, *Own.begin()).end() - Text.data());
        return std::map<FunctionId, Candidate>{
            {*Own.begin(),
             {{"pin", "all"}, "pin", {{"k.cu", End, End, " " + PinWord}}}}};
      };
    Result = searchRound(Given, {Kernels.begin(), Kernels.end()});
    // Without the lines that a pass has added.
    return StringRef(TextOf(Result.Edited)).rtrim().str() + "\n";
  }

  /// The nearest miss of the kernel `a`.
  std::pair<std::string, Obstacle> nearest() {
    const Miss Found = Result.Missed["a"].Nearest.value_or(Miss{"none"});
    return {Found.Summary, Found.Why};
  }
};

TEST(Search, LeavesAloneWhatNothingHelps) {
  Toy Tools = {[](StringRef) { return 64; }};
  EXPECT_EQ(Tools.search({"idle"}), "a:\n");
}

TEST(Search, PrefersAnAnnotationThatTies) {
  Toy Tools = {[](StringRef Line) { return Line.contains("good") ? 44 : 48; }};
  EXPECT_EQ(Tools.search({"good"}), "a: cap48\n");
}

TEST(Search, CombinesPassesAndDropsTheIdleOne) {
  Toy Tools = {[](StringRef Line) {
    return 64 - (Line.contains("one") ? 5 : 0) - (Line.contains("two") ? 5 : 0);
  }};
  EXPECT_EQ(Tools.search({"one", "idle", "two"}), "a: one two cap56\n");
}

TEST(Search, NeverTakesAnEditThatFailsItsCheck) {
  Toy Tools = {[](StringRef Line) {
    return 64 - (Line.contains("one") ? 5 : 0) - (Line.contains("two") ? 5 : 0);
  }};
  Tools.SpoilsLaterEdits = "one";
  EXPECT_EQ(Tools.search({"one", "two"}), "a:\n");
}

TEST(Search, ConfirmsOnlyTheFinalists) {
  Toy Tools = {[](StringRef Line) { return Line.contains("one") ? 60 : 64; }};
  Tools.Wanted.MaxRegisters = 32;
  Tools.search({"one", "two", "three", "four", "five", "six"});
  EXPECT_LT(Tools.Confirmations, 6U);
}

TEST(Search, VetoesGrowthUnlessABudgetNeedsIt) {
  Toy Tools = {[](StringRef Line) { return Line.contains("bloat") ? 32 : 64; }};
  EXPECT_EQ(Tools.search({"bloat"}), "a:\n");
  Tools.Wanted.MaxRegisters = 32;
  EXPECT_EQ(Tools.search({"bloat"}), "a: bloat cap32\n");
}

TEST(Search, VetoesSharedMemoryThatTakesMuchOfTheCache) {
  Toy Tools = {[](StringRef Line) {
    return Line.contains("hoard") || Line.contains("slot") ? 48 : 64;
  }};
  EXPECT_EQ(Tools.search({"hoard"}), "a:\n");
  EXPECT_EQ(Tools.search({"slot"}), "a: slot cap48\n");
}

TEST(Search, VetoesLoadsThatNoLongerOverlap) {
  Toy Tools = {[](StringRef Line) {
    return Line.contains("serial") ? 32 : Line.contains("good") ? 48 : 64;
  }};
  EXPECT_EQ(Tools.search({"serial", "good"}), "a: good cap48\n");
}

TEST(Search, TakesTheNextBestWhenResultsChange) {
  Toy Tools = {[](StringRef Line) {
    return Line.contains("fuses") ? 40 : Line.contains("good") ? 48 : 56;
  }};
  EXPECT_EQ(Tools.search({"fuses", "good"}), "a: fuses cap40\n");
  Tools.Objects = PatchObjection::ToThisPatch;
  EXPECT_EQ(Tools.search({"fuses", "good"}), "a: good cap48\n");
  EXPECT_EQ(Tools.Checks, 2U);
  Tools.Objects = PatchObjection::ToAnyRewrite;
  EXPECT_EQ(Tools.search({"fuses", "good"}), "a: cap56\n");
}

TEST(Search, PinsTheBestPatchIfThatKeepsItsGain) {
  Toy Tools = {[](StringRef Line) {
    return Line.contains("costly")  ? 44
           : Line.contains("fuses") ? 40
           : Line.contains("good")  ? 48
                                    : 56;
  }};
  Tools.Kernels = {"a", "b"};
  Tools.Objects = PatchObjection::ToThisPatch;
  Tools.PinWord = "pin";
  EXPECT_EQ(Tools.search({"fuses", "good"}),
            "a: fuses cap40 pin\nb: fuses cap40 pin\n");
  Tools.PinWord = "pin-costly";
  EXPECT_EQ(Tools.search({"fuses", "good"}), "a: good cap48\nb: good cap48\n");
}

TEST(Search, PinsAFasterBuildWhoseOutputDiffers) {
  Toy Tools = {[](StringRef) { return 64; }};
  Tools.Takes = [](StringRef Line, TimingRequest) {
    return Line.contains("cap")     ? 120
           : Line.contains("wrong") ? 70
           : Line.contains("good")  ? 95
                                    : 100;
  };
  Tools.Objects = PatchObjection::ToThisPatch;
  Tools.PinWord = "pin";
  EXPECT_EQ(Tools.search({"wrong", "good"}), "a: wrong pin\n");
  EXPECT_THAT(Tools.Result.FasterButWrong, testing::IsEmpty());
}

TEST(Search, RulesOutOnlyThePatchOfTheKernelConcerned) {
  Toy Tools = {[](StringRef Line) {
    return Line.starts_with("b") ? 48 : Line.contains("fuses") ? 40 : 64;
  }};
  Tools.Kernels = {"a", "b"};
  Tools.Objects = PatchObjection::ToThisPatch;
  EXPECT_EQ(Tools.search({"fuses"}), "a:\nb: cap48\n");
}

TEST(Search, MissesABudgetRatherThanChangeResults) {
  Toy Tools = {[](StringRef) { return 32; }};
  Tools.Wanted.MaxRegisters = 32;
  Tools.Objects = PatchObjection::ToThisPatch;
  EXPECT_EQ(Tools.search({"idle"}), "a:\n");
}

TEST(Search, TimesAgainWhatFellBehindAPatchThatIsRuledOut) {
  Toy Tools = {[](StringRef) { return 64; }};
  Tools.Takes = [](StringRef Line, TimingRequest) {
    return Line.contains("cap")     ? 150
           : Line.contains("fuses") ? 50
           : Line.contains("good")  ? 80
                                    : 100;
  };
  Tools.Objects = PatchObjection::ToThisPatch;
  EXPECT_EQ(Tools.search({"fuses", "good"}), "a: good\n");
}

TEST(Search, VariesTheNearestMissOfABudget) {
  Toy Tools = {[](StringRef Line) {
    return Line.contains("cut-half") ? 32 : Line.contains("cut") ? 36 : 64;
  }};
  Tools.OffersHalves = true;
  Tools.Wanted.MaxRegisters = 32;
  EXPECT_EQ(Tools.search({"cut"}), "a: cut-half cap32\n");
  Tools.Wanted.Breadth = Effort::Low;
  EXPECT_EQ(Tools.search({"cut"}), "a:\n");
}

TEST(Search, SpillsOnlyWhenAllowed) {
  Toy Tools = {[](StringRef Line) { return Line.contains("good") ? 40 : 64; }};
  Tools.Wanted.MaxRegisters = 32;
  EXPECT_EQ(Tools.search({"good"}), "a:\n");
  Tools.Wanted.AllowSpills = true;
  EXPECT_EQ(Tools.search({"good"}), "a: good cap32\n");
}

TEST(Search, AnEditThatBreaksTheBuildCostsOnlyItself) {
  Toy Tools = {
      [](StringRef Line) {
        return Line.contains("broken") ? 32 : Line.contains("good") ? 40 : 64;
      },
      {"a", "b"}};
  EXPECT_EQ(Tools.search({"broken", "good"}), "a: good cap40\nb: good cap40\n");
}

TEST(Search, KernelsShareTheirCompiles) {
  auto Needs = [](StringRef Line) { return Line.contains("good") ? 40 : 64; };
  Toy One = {Needs}, Four = {Needs, {"a", "b", "c", "d"}};
  One.search({"good", "idle"});
  EXPECT_THAT(Four.search({"good", "idle"}),
              testing::EndsWith("d: good cap40\n"));
  EXPECT_EQ(Four.Compiles, One.Compiles);
}

TEST(Search, LowEffortCombinesNothing) {
  Toy Tools = {[](StringRef Line) {
    return 64 - (Line.contains("one") ? 5 : 0) - (Line.contains("two") ? 5 : 0);
  }};
  Tools.Wanted.Breadth = Effort::Low;
  EXPECT_EQ(Tools.search({"one", "two"}), "a:\n");
}

TEST(Search, TakesTheBestSoFarAtItsDeadline) {
  Toy Tools = {[](StringRef Line) { return Line.contains("good") ? 32 : 56; }};
  Tools.Wanted.Deadline = std::chrono::steady_clock::time_point::max();
  EXPECT_EQ(Tools.search({"good"}), "a: good cap32\n");
  Tools.EndsTime = "cap56";
  EXPECT_EQ(Tools.search({"good"}), "a: cap56\n");
}

TEST(Search, KeepsACapThatWasTimedBeforeTheDeadline) {
  Toy Tools = {[](StringRef) { return 32; }};
  Tools.Takes = [](StringRef Line, TimingRequest) {
    return Line.contains("good") ? 50 : Line.contains("cap56") ? 80 : 100;
  };
  Tools.TimingsInTime = 3;
  EXPECT_EQ(Tools.search({"good"}), "a: cap56\n");
}

TEST(Search, TimesOnlyCapsOnAKernelThatIsUnlikelyToGain) {
  Toy Tools = {[](StringRef) { return 32; }};
  Tools.Takes = [](StringRef Line, TimingRequest) {
    return Line.contains("good") ? 50 : Line.contains("cap56") ? 80 : 100;
  };
  EXPECT_EQ(Tools.search({"good"}), "a: good\n");
  Tools.IsUnlikelyToGain = true;
  EXPECT_EQ(Tools.search({"good"}), "a: cap56\n");
}

TEST(Search, ScreeningSavesCompilesAndFindsTheSame) {
  auto Needs = [](StringRef Line) { return Line.contains("good") ? 40 : 56; };
  Toy Compiling = {Needs}, Screening = {Needs};
  Screening.SeemsToNeed = Needs;
  EXPECT_EQ(Compiling.search({"good", "idle"}), "a: good cap40\n");
  EXPECT_EQ(Screening.search({"good", "idle"}), "a: good cap40\n");
  EXPECT_LT(Screening.Compiles, Compiling.Compiles);
}

TEST(Search, KeepsNothingThatOnlyScreeningPromised) {
  Toy Tools = {[](StringRef Line) { return Line.contains("good") ? 48 : 64; }};
  Tools.SeemsToNeed = [](StringRef) { return 32; };
  EXPECT_EQ(Tools.search({"good", "idle"}), "a: good cap48\n");
}

using NearestMiss = std::pair<std::string, Obstacle>;

TEST(Search, WritesNoCapAloneFromHalfOccupancyOn) {
  Toy Tools = {[](StringRef) { return 48; }};
  Tools.Registers = 64;
  // Nor does a rewrite that does nothing let the cap in.
  EXPECT_EQ(Tools.search({"idle"}), "a:\n");
  EXPECT_EQ(Tools.nearest(), NearestMiss("cap48", Obstacle::UntimedCap));
  EXPECT_EQ(Tools.search({"lean"}), "a: lean\n");
  Tools.Wanted.TakesAnyCap = true;
  EXPECT_EQ(Tools.search({"idle"}), "a: cap48\n");
  Tools.Wanted = {.MaxRegisters = 48};
  EXPECT_EQ(Tools.search({"idle"}), "a: cap48\n");
}

TEST(Search, ACapMustGainMoreThanItsLineCosts) {
  Toy Tools = {[](StringRef) { return 56; }};
  // The step from 44% to 56% is estimated at 1.35.
  Tools.InstructionsUnderCap = 133;
  EXPECT_EQ(Tools.search({"idle"}), "a:\n");
  Tools.InstructionsUnderCap = 125;
  EXPECT_EQ(Tools.search({"idle"}), "a: cap56\n");
}

TEST(Search, NeitherTakesNorNamesACapThatThePassesLeaveOut) {
  Toy Tools = {[](StringRef) { return 48; }};
  Tools.MayCap = false;
  EXPECT_EQ(Tools.search({"idle"}), "a:\n");
  EXPECT_EQ(Tools.nearest().first, "none");
}

TEST(Search, TriesAPassThatNeedsATimingOnlyForABudget) {
  Toy Tools = {[](StringRef Line) { return Line.contains("good") ? 48 : 64; }};
  Tools.Traits["good"].NeedsBudget = true;
  EXPECT_EQ(Tools.search({"good"}), "a:\n");
  Tools.Wanted.MaxRegisters = 48;
  EXPECT_EQ(Tools.search({"good"}), "a: good cap48\n");
}

TEST(Search, JudgesALoopByWhatItExecutes) {
  Toy Tools = {[](StringRef Line) { return Line.contains("loop") ? 48 : 64; }};
  Tools.Traits["loop"].IsCounted = Tools.Traits["idle"].IsCounted = true;
  Tools.Executes = [](StringRef Line) {
    EXPECT_TRUE(Line.contains("loop")) << "what gains nothing is not counted";
    return 1100;
  };
  EXPECT_EQ(Tools.search({"idle", "loop"}), "a: loop cap48\n");
  Tools.Executes = [](StringRef) { return 2000; };
  EXPECT_EQ(Tools.search({"loop"}), "a:\n");
  EXPECT_EQ(Tools.nearest(),
            NearestMiss("loop (loop) and cap48", Obstacle::AddedWork));
  Tools.Executes = [](StringRef) { return 0; };
  EXPECT_EQ(Tools.search({"loop"}), "a:\n");
  EXPECT_EQ(Tools.nearest().second, Obstacle::Uncounted);
}

TEST(Search, PrefersTheMoreNaturalOfPatchesThatTie) {
  Toy Tools = {[](StringRef Line) { return Line.contains('_') ? 48 : 64; }};
  Tools.Traits = {{"a_guard", {EditStyle::Contrived}},
                  {"b_index", {EditStyle::Notation}},
                  {"c_plain", {EditStyle::Plain}},
                  {"d_pragma", {EditStyle::Directive}}};
  Tools.Lines["c_plain"] = 4;
  for (const auto Budget : {std::optional<int>(), std::optional(48)}) {
    Tools.Wanted.MaxRegisters = Budget;
    EXPECT_THAT(Tools.search({"a_guard", "b_index"}),
                testing::HasSubstr("b_index"));
    EXPECT_THAT(Tools.search({"a_guard", "b_index", "c_plain"}),
                testing::HasSubstr("c_plain"));
    EXPECT_THAT(Tools.search({"c_plain", "d_pragma"}),
                testing::HasSubstr("d_pragma"));
  }
}

TEST(Search, ALargePatchNeedsALargeGain) {
  Toy Tools = {[](StringRef) { return 64; }};
  Tools.Registers = 64;
  Tools.Lines["lean"] = 5;
  EXPECT_EQ(Tools.search({"lean"}), "a: lean\n");
  // With half of its warps already, a kernel has little to gain.
  Tools.Traits["lean"] = {EditStyle::Contrived};
  EXPECT_EQ(Tools.search({"lean"}), "a:\n");
  EXPECT_EQ(Tools.nearest(), NearestMiss("lean (lean)", Obstacle::Size));
  Tools.Registers = 168;
  Tools.Lines["lean"] = 400;
  EXPECT_EQ(Tools.search({"lean"}), "a: lean\n");
}

TEST(Search, TakesNothingThatOnlyItsCodeMakesCheap) {
  Toy Tools = {[](StringRef) { return 64; }};
  Tools.Executes = [](StringRef) { return 1000; };
  EXPECT_EQ(Tools.search({"lean"}), "a: lean\n");
  Tools.Executes = [](StringRef) { return 3000; };
  EXPECT_EQ(Tools.search({"lean"}), "a:\n");
}

TEST(Search, ShowsTheCapThatSpillsAndTakesItWhenAccepted) {
  Toy Tools = {[](StringRef Line) { return Line.contains("good") ? 56 : 57; }};
  EXPECT_EQ(Tools.search({"idle"}), "a:\n");
  EXPECT_EQ(Tools.nearest(), NearestMiss("cap56", Obstacle::Spills));
  EXPECT_EQ(Tools.search({"good"}), "a: good cap56\n");
  EXPECT_EQ(Tools.Result.Missed["a"].CapAlone.value_or(Miss()).Summary,
            "cap56");
  Tools.Wanted.MaxSpill = 3;
  EXPECT_EQ(Tools.search({"good"}), "a: good cap56\n");
  Tools.Wanted.MaxSpill = 4;
  EXPECT_EQ(Tools.search({"good"}), "a: cap56\n");
  Tools.Wanted.MaxRegisters = 56;
  EXPECT_EQ(Tools.search({"good"}), "a: cap56\n");
}

TEST(Search, NamesTheFewestRegistersThatMissABudget) {
  Toy Tools = {[](StringRef) { return 64; }};
  Tools.Wanted.MaxRegisters = 32;
  EXPECT_EQ(Tools.search({"lean"}), "a:\n");
  EXPECT_EQ(Tools.nearest(), NearestMiss("cap32", Obstacle::Spills));
  EXPECT_EQ(Tools.Result.Missed["a"].SpillFree.value_or(Miss()).Summary,
            "lean (lean)");
}

TEST(Search, CompilesAMissBeforeItShowsIt) {
  Toy Tools = {[](StringRef) { return 100; }};
  Tools.SeemsToNeed = [](StringRef) { return 90; };
  EXPECT_EQ(Tools.search({"idle"}), "a:\n");
  const std::optional<Miss> &Nearest = Tools.Result.Missed["a"].Nearest;
  ASSERT_TRUE(Nearest);
  EXPECT_EQ(Nearest->Result.Kernels[0].Used.SpillStores, 4 * (100 - 56));
}

TEST(Search, RepairsALaunchWithTheLoosestCapWhateverItSpills) {
  Toy Tools = {[](StringRef) { return 72; }};
  Tools.MostToLaunch = 48;
  EXPECT_EQ(Tools.search({"idle"}), "a: cap48\n");
  Tools.Needs = [](StringRef Line) { return Line.contains("good") ? 48 : 72; };
  EXPECT_EQ(Tools.search({"good"}), "a: good cap48\n");
}

/// Every cap spills, and each word scales the time.
Toy timed(std::map<std::string, double> Factors) {
  Toy Tools = {[](StringRef) { return 64; }};
  Tools.Takes = [Factors = std::move(Factors)](StringRef Line, TimingRequest) {
    double Time = 100;
    for (const auto &[Words, Factor] : Factors)
      Time *= Line.contains(Words) ? Factor : 1;
    return Time;
  };
  return Tools;
}

TEST(TimedSearch, TakesSpillsThatPayAndNoCapThatDoesNot) {
  EXPECT_EQ(timed({{"cap48", 0.9}}).search({"idle"}), "a: cap48\n");
  EXPECT_EQ(timed({{"cap", 1.1}, {"idle", 0.99}}).search({"idle"}), "a:\n");
}

TEST(TimedSearch, ChoosesRewritesAndCapTogether) {
  Toy Tools =
      timed({{"one", 0.95}, {"two", 0.95}, {"cap", 1.1}, {"two cap40", 0.7}});
  EXPECT_EQ(Tools.search({"one", "idle", "two"}), "a: one two cap40\n");
}

TEST(TimedSearch, AnAnnotationThatAlmostTiesIsThePatch) {
  EXPECT_EQ(timed({{"cap56", 0.9}, {"slight", 0.99}}).search({"slight"}),
            "a: cap56\n");
}

TEST(TimedSearch, NeverTakesOtherOutputButTellsOfIt) {
  Toy Tools = timed({{"wrong", 0.5}, {"good", 0.9}});
  EXPECT_EQ(Tools.search({"wrong", "good"}), "a: good\n");
  EXPECT_THAT(Tools.Result.FasterButWrong["a"].Summary,
              testing::HasSubstr("wrong"));
}

TEST(TimedSearch, ALuckyFirstTimingDoesNotWin) {
  Toy Tools = timed({});
  Tools.Takes = [](StringRef Line, TimingRequest How) {
    return Line.contains("lucky") && !How.Thorough ? 80 : 100;
  };
  EXPECT_EQ(Tools.search({"lucky"}), "a:\n");
}

TEST(TimedSearch, AScreenedBuildMustBeAsFastCompiled) {
  Toy Tools = timed({{"cap48 screened", 0.5}});
  Tools.SeemsToNeed = Tools.Needs;
  EXPECT_EQ(Tools.search({"idle"}), "a:\n");
}

TEST(TimedSearch, ABudgetTakesTheLeastLoss) {
  Toy Tools = timed({{"cap", 2}, {"good", 0.6}});
  Tools.Wanted.MaxRegisters = 32;
  EXPECT_EQ(Tools.search({"idle", "good"}), "a: good cap32\n");
}

} // namespace
} // namespace regtrim
