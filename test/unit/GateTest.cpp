#include "GateSamples.h"
#include "llvm/ADT/StringExtras.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using namespace regtrim::samples;
using testing::HasSubstr;

namespace {

/// "failed: spills k, stack k"
std::string outline(const GateReport &Gate) {
  SmallVector<std::string> Parts;
  for (const Finding &Each : Gate.Findings)
    Parts.push_back(infoOf(Each.Broken).Name.str() +
                    (Each.Kernel.empty() ? "" : " " + Each.Kernel) +
                    (Each.Waiver.empty() ? "" : " (waived)"));
  return nameOf(Gate.status()) + (": " + join(Parts, ", "));
}

std::string change(const std::vector<Sketch> &Old,
                   const std::vector<Sketch> &New, StringRef Settings = "") {
  return outline(evaluateGate(reportOf(New), policyOf(Old, Settings)));
}

TEST(Gate, RulesAreInTheOrderOfTheirEnumeration) {
  using enum Rule;
  const std::map<Rule, StringRef> Names = {
      {Occupancy, "occupancy"},
      {Spills, "spills"},
      {Stack, "stack"},
      {Budget, "budget"},
      {Launch, "launch"},
      {Fixable, "fixable"},
      {Undecided, "undecided"},
      {Growth, "growth"},
      {Improved, "improved"},
      {Added, "added"},
      {Removed, "removed"},
      {Moved, "moved"},
      {Toolkit, "toolkit"},
      {UnusedWaiver, "unused-waiver"},
      {Worse, "worse"},
      {Results, "same-results"},
      {NoGain, "no-gain"},
      {CompilerWarning, "compiler-warning"},
      {KnownWarning, "known-warning"}};
  for (const auto &[Id, Name] : Names)
    EXPECT_EQ(infoOf(Id).Name, Name);
  EXPECT_EQ(Names.size(), std::size(AllRules));
}

TEST(Gate, FailsOnWhatMatters) {
  EXPECT_EQ(change({{"k", 64, 8, 8}}, {{"k", 64, 8, 8}}), "passed: ");
  EXPECT_EQ(change({{"k", 76}}, {{"k", 80}}), "passed: growth k");
  EXPECT_EQ(change({{"k", 76}}, {{"k", 82}}), "failed: occupancy k");
  EXPECT_EQ(change({{"k", 64, 8}}, {{"k", 64, 12}}), "failed: spills k");
  EXPECT_EQ(change({{"k"}}, {{"k", 32, 0, 4}}), "failed: stack k");
  EXPECT_EQ(change({{"k", 64}}, {{"k", 32}}), "passed: improved k");
  EXPECT_EQ(change({{"k", 64}}, {{"k", 32, 4}}), "failed: spills k");
}

TEST(Gate, ReportsNewAndRemovedKernels) {
  EXPECT_EQ(change({{"a", 40}}, {{"b", 90, 0, 0, "/p/a.cu", "(int)"}}),
            "passed: removed a, added b");
  EXPECT_EQ(change({{"a", 10}}, {{"b", 10, 0, 0, "/p/a.cu", "(int)"}}),
            "passed: removed a, added b");
  EXPECT_EQ(change({{"a"}}, {{"a"}, {"b", 90, 4}}),
            "failed: spills b, added b");
}

TEST(Gate, KnowledgeOfTheBlockSizeIsNoRegression) {
  const Sketch Known = {"k", 72},
               Assumed = {.Name = "k", .Registers = 72, .Threads = 0};
  ASSERT_GT(kernelOf(Known).Before->warps(), kernelOf(Assumed).Before->warps());
  EXPECT_EQ(change({Known}, {Assumed}), "passed: ");
  EXPECT_EQ(change({Assumed}, {Known}), "passed: ");
  // The same number of warps as before, but fewer than 72 registers would give.
  EXPECT_EQ(change({Assumed}, {{"k", 80}}), "failed: occupancy k");
  EXPECT_EQ(change({Known}, {{.Name = "k", .Registers = 72, .Threads = 512}}),
            "failed: occupancy k");
}

TEST(Gate, BudgetsAndLaunchesNeedNoChange) {
  constexpr StringRef Budget = "kernels: {flux: {max-regs: 40}}";
  EXPECT_EQ(change({{"n::flux<1>", 40}}, {{"n::flux<1>", 40}}, Budget),
            "passed: ");
  EXPECT_EQ(change({{"n::flux<1>", 41}}, {{"n::flux<1>", 41}}, Budget),
            "failed: budget n::flux<1>");
  EXPECT_EQ(change({{"k", 72}}, {{"k", 72}}, "kernels: {k: {min-blocks: 8}}"),
            "failed: budget k");
  Sketch Wide = {.Name = "k", .Registers = 64, .Threads = 1024};
  EXPECT_EQ(change({Wide}, {Wide}), "passed: ");
  Wide.Registers = 65;
  EXPECT_EQ(change({Wide}, {Wide}), "failed: launch k");
}

TEST(Gate, KernelsKeepTheirIdentity) {
  EXPECT_EQ(change({{"k", 40}}, {{"k", 64, 0, 0, "/p/b.cu", "(int)"}}),
            "failed: occupancy k, moved k");
  EXPECT_EQ(change({{"old", 64, 8}}, {{"new", 64, 8}}), "passed: moved new");
  // Namesakes in two files, which swap their figures.
  EXPECT_EQ(change({{"k", 32}, {"k", 64, 0, 0, "/p/b.cu"}},
                   {{"k", 64}, {"k", 32, 0, 0, "/p/b.cu"}}),
            "failed: occupancy k, improved k");
  // Namesakes whose files are both renamed.
  EXPECT_EQ(change({{"k", 32}, {"k", 64, 0, 0, "/p/b.cu"}},
                   {{"k", 72, 0, 0, "/p/c.cu"}, {"k", 32, 0, 0, "/p/d.cu"}}),
            "failed: occupancy k, moved k, moved k");
  // An overload is added beside one that stays.
  EXPECT_EQ(
      change({{"k", 32}}, {{"k", 64, 0, 0, "/p/a.cu", "(int)"}, {"k", 32}}),
      "passed: added k");
  EXPECT_EQ(change({{"k", 32}}, {{"k<2>", 64}}),
            "failed: occupancy k<2>, moved k<2>");
  EXPECT_EQ(change({{"k<1>", 32}}, {{"k<1>", 32}, {"k<2>", 64}}),
            "passed: added k<2>");
  EXPECT_EQ(change({{"each<A>", 32, 0, 0, "/p/a.cu", "(A)"}},
                   {{"each<B>", 64, 0, 0, "/p/a.cu", "(B)"}}),
            "passed: removed each<A>, added each<B>");
}

TEST(Gate, BuildsOfOneKernelMaySplitAndMerge) {
  EXPECT_EQ(change({{"k", 32}}, {{"k", 32}, {"k", 64}}), "failed: occupancy k");
  EXPECT_EQ(change({{"k", 64, 8}}, {{"k", 64, 8}, {"k", 64, 8}}), "passed: ");
  EXPECT_THAT(change({{"k", 32}, {"k", 64}}, {{"k", 64}}),
              testing::AllOf(HasSubstr("failed"), HasSubstr("occupancy k")));
  EXPECT_EQ(change({{"k", 32}, {"k", 64}}, {{"k", 32}}), "passed: removed k");
}

TEST(Gate, LambdasOutlastTheParametersOfTheirFunction) {
  EXPECT_THAT(
      change({{"each<__nv_dl_wrapper_t<__nv_dl_tag<void (*)(Grid&), "
               "&step(Grid&), 1u>, int>>",
               32}},
             {{"each<__nv_dl_wrapper_t<__nv_dl_tag<void (*)(Grid&, int), "
               "&step(Grid&, int), 1u>, int, int>>",
               64}}),
      testing::StartsWith("failed: occupancy"));
}

TEST(Gate, SeveritiesAreConfigurable) {
  constexpr StringRef Settings =
      "check: {rules: {spills: warning, stack: off, growth: error}}";
  EXPECT_EQ(change({{"k"}}, {{"k", 32, 4, 4}}, Settings), "passed: spills k");
  EXPECT_EQ(change({{"k", 20}}, {{"k", 22}}, Settings), "failed: growth k");
}

TEST(Gate, WaiversCoverWhatTheyName) {
  constexpr StringRef Settings = R"(check:
  waivers:
    - {kernel: "flux<*>", rules: [spills], reason: measured}
    - {kernel: wide, reason: measured})";
  const Sketch Wide = {.Name = "wide", .Registers = 65, .Threads = 1024};
  EXPECT_EQ(change({{"flux<1>"}}, {{"flux<1>", 32, 4}}, Settings),
            "passed: unused-waiver, spills flux<1> (waived)");
  EXPECT_THAT(change({{"flux<1>"}}, {{"flux<1>", 32, 4, 4}}, Settings),
              HasSubstr("failed"));
  EXPECT_THAT(change({Wide}, {Wide}, Settings), HasSubstr("failed"));

  GatePolicy Part = policyOf({{"other"}}, Settings);
  Part.Run.KernelPatterns = {"other"};
  EXPECT_EQ(outline(evaluateGate(reportOf({{"other"}}), Part)), "passed: ");
}

TEST(Gate, RefusesMistakesInItsSettings) {
  const std::pair<StringRef, StringRef> Cases[] = {
      {"check: {rules: {spill: off}}", "did you mean 'spills'?"},
      {"check: {rules: {spills: fatal}}", "takes error, warning, note or off"},
      {"check: {waivers: [{kernel: k}]}", "a waiver needs a 'reason'"},
      {"check: {waivers: [{kernel: k, reason: ' '}]}", "'reason' takes some"},
      {"check: {waivers: [{kernel: k, reason: r, rules: []}]}", "is empty"},
      {"check: {waivers: [{kernel: 'k[', reason: r}]}", "'k['"},
      {"check: {waivers: {k: r}}", "'waivers' takes a list"},
      {"waivers: []", "it belongs under 'check'"}};
  for (const auto &[Text, Message] : Cases)
    EXPECT_THAT(toString(parseConfig(Text, "/p/c.yaml").takeError()),
                HasSubstr(Message.str()));
}

TEST(Gate, NeverPassesUndecided) {
  Report Measured = reportOf({{"k"}});
  Measured.Kernels[0].Before->Used.Provisional = true;
  EXPECT_EQ(outline(evaluateGate(Measured, policyOf({{"k"}}))),
            "undecided: undecided k");
  const Sketch Future = {.Name = "k", .Arch = "sm_990"};
  EXPECT_EQ(change({Future}, {Future}), "undecided: undecided k");
  EXPECT_THAT(change({{"k"}}, {{.Name = "k", .Arch = "sm_80"}}),
              HasSubstr("undecided"));
  Measured = reportOf({{"k"}});
  Measured.Errors = {"b.cu does not compile"};
  EXPECT_EQ(outline(evaluateGate(Measured, policyOf({{"k"}, {"b", 40}}))),
            "undecided: ");
}

TEST(Gate, NamesTheToolkit) {
  GatePolicy Wanted = policyOf({{"k", 60}});
  Wanted.Earlier.Compilers = {"nvcc 12.9.86"};
  const GateReport Gate = evaluateGate(reportOf({{"k", 170}}), Wanted);
  ASSERT_EQ(outline(Gate), "failed: toolkit, occupancy k");
  EXPECT_THAT(Gate.Findings[1].Message,
              HasSubstr("likely cause: the toolkit changed from nvcc 12.9.86 "
                        "to nvcc 13.0.88"));
  // With --since, the files that it may have changed are not even compiled.
  Wanted.Run.OnlyChanged = true;
  EXPECT_EQ(outline(evaluateGate(reportOf({}), Wanted)), "undecided: toolkit");
}

TEST(Gate, WarnsOfABudgetThatHoldsNothing) {
  const GatePolicy Wanted =
      policyOf({{"k"}}, "kernels:\n  k: {max-regs: 40}\n  old: {max-regs: 40}");
  EXPECT_THAT(
      evaluateGate(reportOf({{"k"}}), Wanted).Measured.Warnings,
      testing::ElementsAre(
          "/p/.regtrim.yaml:3: the budget for 'old' matches no kernel"));
}

TEST(Gate, APartLeavesTheRestOfTheBaselineAlone) {
  GatePolicy Wanted =
      policyOf({{"k"}, {"gone", 40}, {"k", 64, 0, 0, "/p/b.cu"}});
  Wanted.Run.Files = {{"/p/b.cu", Coverage::Outside}};
  const Report Measured = reportOf({{"k"}, {"k", 80, 0, 0, "/p/c.cu"}});
  EXPECT_EQ(outline(evaluateGate(Measured, Wanted)),
            "passed: removed gone, added k");
  std::vector<int> Registers;
  for (const auto &Each : cantFail(updatedBaseline(Measured, Wanted)).Kernels)
    Registers.push_back(Each.Used.Registers);
  EXPECT_THAT(Registers, testing::UnorderedElementsAre(32, 64, 80));

  // Files that were left out may still instantiate it.
  GatePolicy Header = policyOf({{"k<1>"}});
  Header.Run.Files = {{"/p/a.cu", Coverage::Partly}};
  EXPECT_EQ(
      cantFail(updatedBaseline(reportOf({{"k<2>"}}), Header)).Kernels.size(),
      2U);

  Wanted.Earlier.Compilers = {"nvcc 12.9.86"};
  EXPECT_THAT(toString(updatedBaseline(Measured, Wanted).takeError()),
              HasSubstr("update the whole baseline"));
}

TEST(Gate, FingerprintsAreStableAndDistinct) {
  auto Prints = [](const std::vector<Sketch> &New) {
    std::set<std::string> Found;
    for (const Finding &Each :
         evaluateGate(reportOf(New), policyOf({{"k"}})).Findings)
      if (Each.Broken == Rule::Spills)
        Found.insert(Each.Fingerprint);
    return Found;
  };
  EXPECT_EQ(Prints({{"k", 32, 4}}),
            Prints({{"k", 32, 8, 0, "/q/b.cu", "(int)", "sm_90", 128, 70}}));
  EXPECT_EQ(Prints({{"k", 32, 4}, {"k", 32, 4}, {"j", 32, 4}}).size(), 3U);
}

TEST(Gate, SuggestsOnlyAPatchThatEndsAFinding) {
  const GatePolicy Wanted = policyOf({{"k", 40}});
  auto Suggested = [&](int Registers, bool ReportsFixable) {
    GateReport Gate = evaluateGate(reportOf({{"k", 80}}), Wanted);
    Report Fixed = Gate.Measured;
    Fixed.Kernels[0].After = kernelOf({"k", Registers}).Before;
    Fixed.Kernels[0].Edits.emplace_back();
    Fixed.Changes = {{"/p/a.cu", "old\n", "new\n"}};
    attachPatch(Gate, Fixed, Wanted, ReportsFixable);
    return Gate;
  };
  EXPECT_EQ(Suggested(40, false).Patch.size(), 1U);
  EXPECT_EQ(outline(Suggested(40, false)), "failed: occupancy k");
  EXPECT_TRUE(Suggested(48, false).Patch.empty());
  const GateReport Partly = Suggested(48, true);
  ASSERT_EQ(outline(Partly), "failed: occupancy k, fixable k");
  EXPECT_EQ(Partly.Findings[0].Remedy, "");
  EXPECT_EQ(Partly.Findings[1].Remedy, "48 registers, occupancy 63%");
}

} // namespace
