// The caps that `bounds` puts in the policies of Kokkos and RAJA.
#include "PassTesting.h"
#include "regtrim/Core/TemplateText.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace regtrim {
namespace {

using testing::AllOf;

/// Caps the launches in \p Body, where `$` stands for a lambda of one index,
/// and expects a second run to find nothing more.
Rewritten capped(llvm::StringRef Body, llvm::StringRef Before = "",
                 CaseOptions With = {.Budget = 64}) {
  static const std::string Frameworks =
      cantFail(readFile(REGTRIM_TEST_DIR "/Inputs/policies.h"));
  With.SystemHeader = Frameworks;
  const Rewritten Result = rewrite(
      "bounds",
      ("#include <library.h>\nusing namespace Kokkos;\n" + Before +
       "\nvoid run(float *p, int n) {\n" +
       join(split(Body, '$'), "[=] __device__(int i) { p[i] = 1; }") + "\n}\n")
          .str(),
      With);
  EXPECT_THAT(rewrite("bounds", Result.Text, With), IsUnchanged());
  return Result;
}

TEST(KokkosCap, GoesInThePolicy) {
  EXPECT_THAT(
      capped(R"(
parallel_for("count", n + 1, $);
parallel_for("range", RangePolicy<Cuda>(0, n), $);
parallel_for("bounded", RangePolicy<LaunchBounds<128, 2>>(0, n), $);
RangePolicy<> own(0, n);
parallel_for("own", own, $);)"),
      AllOf(
          Writes("Kokkos::RangePolicy<Kokkos::LaunchBounds<256, 4>>(0, n + 1)"),
          Writes("RangePolicy<Cuda, Kokkos::LaunchBounds<256, 4>>(0, n)"),
          Writes("RangePolicy<LaunchBounds<128, 8>>(0, n)"),
          Writes("RangePolicy<Kokkos::LaunchBounds<256, 4>> own(0, n)")));
}

TEST(KokkosCap, LeavesWhatOtherLaunchesShare) {
  EXPECT_THAT(
      capped(R"(
const range all(0, n);
parallel_for("a", all, $);
parallel_for("b", all, $);
parallel_for("c", on<Cuda>(1, n), $);)",
             "using range = RangePolicy<Cuda>;\n"
             "template <class Space> using on = RangePolicy<Space>;"),
      AllOf(
          Keeps("using range = RangePolicy<Cuda>;"), Keeps("range all(0, n)"),
          Writes("\"b\", RangePolicy<Cuda, Kokkos::LaunchBounds<256, 4>>(all)"),
          Writes("RangePolicy<Cuda, Kokkos::LaunchBounds<256, 4>>(1, n)")));
  EXPECT_THAT(capped("each(n, $); each(n, $);", R"(
template <class Body> void each(int n, Body body) { parallel_for("", n, body); })"),
              AllOf(IsUnchanged(), Refuses("other kernels may share")));
}

TEST(KokkosCap, GoesInAnAliasThatOneLaunchUses) {
  EXPECT_THAT(
      capped(R"(
using Cells = RangePolicy<Cuda>;
Cells cells(0, n);
parallel_for("a", cells, $);
parallel_for("b", Faces(1, n), $);)",
             "typedef RangePolicy<> Faces;"),
      AllOf(
          Writes(
              "using Cells = RangePolicy<Cuda, Kokkos::LaunchBounds<256, 4>>;"),
          Writes("typedef RangePolicy<Kokkos::LaunchBounds<256, 4>> Faces;"),
          Keeps("Cells cells(0, n);"), Keeps("Faces(1, n)")));
}

TEST(KokkosCap, TakesAStatedSizeOnlyWhereNoneIsProven) {
  const CaseOptions Stated = {.BlockSize = 128, .Budget = 80};
  EXPECT_THAT(capped(R"(parallel_for("", cells, [=] __device__(int, int) {});)",
                     "extern MDRangePolicy<Rank<2>> cells;", Stated),
              Writes("LaunchBounds<128, 6>>(cells)"));
  EXPECT_THAT(
      capped(
          R"(parallel_for("", TeamPolicy<>(n, n), [=] __device__(TeamMember) {});)",
          "", Stated),
      Writes("LaunchBounds<128, 6>>(n, n)"));
  EXPECT_THAT(
      capped(
          R"(parallel_for("", TeamPolicy<>(n, 256), [=] __device__(TeamMember) {});)",
          "", Stated),
      Writes("LaunchBounds<256, 3>>(n, 256)"));
}

TEST(KokkosCap, DistrustsAStatedSizeThatATeamExceeds) {
  EXPECT_THAT(
      capped(
          R"(parallel_for("", TeamPolicy<>(n, TEAM), [=] __device__(TeamMember) {});)",
          "#ifndef TEAM\n#define TEAM 256\n#endif",
          {.BlockSize = 128, .Budget = 80}),
      Writes("LaunchBounds<1024, 1>"));
}

TEST(KokkosCap, DistrustsAStatedSizeThatAPartOfATileExceeds) {
  EXPECT_THAT(
      capped(
          R"(parallel_for("", MDRangePolicy<Rank<2>>({0, 0}, {n, n}, {512, n}), [=] __device__(int, int) {});)",
          "", {.BlockSize = 128, .Budget = 80}),
      Writes("LaunchBounds<1024, 1>"));
}

TEST(KokkosCap, ConvertsAPolicyThatIsAMember) {
  const llvm::StringRef Launch =
      R"(parallel_for("", grid.cells, [=] __device__(int, int) {});)";
  EXPECT_THAT(capped(Launch, "using Range = MDRangePolicy<Rank<2>>;\nextern "
                             "struct Grid { Range cells; } grid;"),
              AllOf(Keeps("using Range = MDRangePolicy<Rank<2>>;"),
                    Writes("MDRangePolicy<Rank<2>, Kokkos::LaunchBounds<1024, "
                           "1>>(grid.cells)")));
  EXPECT_THAT(capped(Launch, R"(extern struct Grid {
#ifdef LEFT
  MDRangePolicy<Serial, Rank<2>> cells;
#else
  MDRangePolicy<Rank<2>> cells;
#endif
} grid;)"),
              AllOf(IsUnchanged(), Refuses("an #if chooses")));
}

std::string stages() {
  return R"(
template <int N> struct Stage {};
struct Step {
  float *p;
  __device__ void operator()(Stage<0>, int i) const { p[i] = 1; }
  __device__ void operator()(Stage<1>, int i) const { p[i] = 2; }
};
struct First { using Policy = RangePolicy<Stage<0>>; Policy policy; };
struct Second { using Policy = RangePolicy<Stage<1>>; Policy policy; };
)";
}

TEST(KokkosCap, WritesOutNoTypeThatATemplateOrABuildChooses) {
  const std::string Either = "\n#ifdef OTHER\nusing Plan = "
                             "Second;\n#else\nusing Plan = First;\n#endif\n";
  for (
      const std::string &Code : std::vector<std::string>{
          R"(template <class Plan> void go(Plan plan, Step s) { parallel_for("", plan.policy, s); }
void all(First a, Step s) { go(a, s); })",
          R"(template <class Plan> void go(Step s) { parallel_for("", typename Plan::Policy(0, 9), s); }
void all(Step s) { go<First>(s); })",
          R"(template <class Plan> struct Driver : Plan { void go(Step s) { parallel_for("", this->policy, s); } };
void all(Driver<First> d, Step s) { d.go(s); })",
          R"(template <class Tag> void go(Step s) { parallel_for("", RangePolicy<Tag>(0, 9), s); }
void all(Step s) { go<Stage<0>>(s); })",
          Either +
              R"(void go(const Plan &plan, Step s) { parallel_for("", plan.policy, s); })",
          Either +
              R"(void go(Step s) { parallel_for("", Plan::Policy(0, 9), s); })",
          R"(
#ifdef OTHER
void go(Step s, RangePolicy<Stage<1>> given)
#else
void go(Step s, RangePolicy<Stage<0>> given)
#endif
{ parallel_for("", given, s); })"})
    EXPECT_THAT(capped("", stages() + Code), IsUnchanged()) << Code;
  EXPECT_THAT(
      capped(
          "",
          stages() +
              R"(void go(First *plan, Step s) { parallel_for("", plan->policy, s); })"),
      Writes(
          "RangePolicy<Stage<0>, Kokkos::LaunchBounds<256, 4>>(plan->policy)"));
}

TEST(KokkosCap, WritesOutNoTypeWhoseNamesWouldChange) {
  const std::string Shared = "using Tag = Stage<0>; using Range = "
                             "RangePolicy<Tag>; Range spare(0, 1);";
  for (
      const std::string &Code : std::vector<std::string>{
          R"(struct Plan { using Tag = Stage<0>; RangePolicy<Tag> policy; };
struct Driver { using Tag = Stage<1>; void go(Plan plan, Step s); };
void Driver::go(Plan plan, Step s) { parallel_for("", plan.policy, s); })",
          Shared +
              R"(void go(Step s) { using Tag = Stage<1>; parallel_for("", Range(0, 9), s); })",
          Shared +
              R"(template <class Tag> void go(Step s) { parallel_for("", Range(0, 9), s); }
void all(Step s) { go<Stage<1>>(s); })",
          Shared +
              R"(namespace inner { using Tag = Stage<1>; void go(Step s) { parallel_for("", Range(0, 9), s); } })",
          Shared + R"(
#define Tag Stage<1>
void go(Step s) { parallel_for("", Range(0, 9), s); })"})
    EXPECT_THAT(capped("", stages() + Code), IsUnchanged()) << Code;
  EXPECT_THAT(capped("", R"(
template <class Space> struct Solver {
  using Range = RangePolicy<Space>;
  Range all;
  __device__ void operator()(int i) const {}
  void go();
};
template <class Space> void Solver<Space>::go() { parallel_for("", Range(0, 9), *this); }
template struct Solver<Cuda>;)"),
              Writes("RangePolicy<Space, Kokkos::LaunchBounds<256, 4>>(0, 9)"));
}

TEST(KokkosCap, FindsAMemberOfItsOwnClassInEveryBuild) {
  EXPECT_THAT(capped("", R"(
#ifdef OTHER
using namespace other;
#endif
struct Grid { RangePolicy<> cells; };
struct Output { Grid grid; };
struct Solver {
  Grid grid;
  void go(float *p) { parallel_for("", grid.cells, [=] __device__(int i) { p[i] = 1; }); }
};)"),
              Writes("LaunchBounds<256, 4>>(grid.cells)"));
}

TEST(PolicyCap, SeesALauncherThroughACopy) {
  EXPECT_THAT(capped("each(n, Count());", R"(
struct Count { __device__ void operator()(int i) const {} };
template <class Body> void each(int n, const Body &given) {
  const auto body = given;
  parallel_for("", RangePolicy<>(0, n), body);
})"),
              AllOf(IsUnchanged(), Refuses("other kernels may share")));
}

TEST(KokkosCap, WrapsNoCountThatMayBeAPolicy) {
  EXPECT_THAT(capped(R"(
#ifdef PART
const RangePolicy<> range(1, n);
#else
const int range = n;
#endif
parallel_for("", range, $);)"),
              AllOf(IsUnchanged(), Refuses("an #if chooses")));
}

TEST(RajaCap, KeepsTheValueOfAnAliasesArgument) {
  EXPECT_THAT(
      capped("RAJA::forall<warps<1 + 3>>(n, $);",
             "template <int Count> using warps = RAJA::cuda_exec<Count * 32>;"),
      Writes("cuda_exec_explicit<(1 + 3) * 32,"));
}

TEST(RajaCap, WritesOutNoPolicyThatABuildChooses) {
  EXPECT_THAT(capped("RAJA::forall<Backend::exec>(n, $);", R"(
struct Small { using exec = RAJA::cuda_exec<128>; };
struct Large { using exec = RAJA::cuda_exec<512>; };
#ifdef LARGE
using Backend = Large;
#else
using Backend = Small;
#endif)"),
              AllOf(IsUnchanged(), Refuses("an #if chooses")));
}

TEST(PolicyCap, LeavesATypedefOfSeveralNames) {
  EXPECT_THAT(capped(R"(
parallel_for("a", First(0, n), $);
parallel_for("b", Last(1, n), $);
RAJA::forall<Own>(n, $);)",
                     "typedef RangePolicy<> First, Unused, Last;\ntypedef "
                     "RAJA::cuda_exec<128> Own, Other;"),
              AllOf(Keeps("typedef RangePolicy<> First, Unused, Last;"),
                    Keeps("typedef RAJA::cuda_exec<128> Own, Other;"),
                    Writes("LaunchBounds<256, 4>>(0, n)"),
                    Writes("LaunchBounds<256, 4>>(1, n)"),
                    Writes("forall<RAJA::cuda_exec_explicit<128, 8>>")));
}

TEST(KokkosCap, HasRoomForTheTileOrTheTeam) {
  EXPECT_THAT(capped(R"(
parallel_for("a", MDRangePolicy<Rank<2>>({0, 0}, {n, n}, {64, 8}), [=] __device__(int, int) {});
parallel_for("b", MDRangePolicy<Rank<2>>({0, 1}, {n, n}, {n, 8}), [=] __device__(int, int) {});
parallel_for("c", MDRangePolicy<Rank<2>>({0, 2}, {n, n}), [=] __device__(int, int) {});
parallel_for("d", TeamPolicy<>(n, 16, 8), [=] __device__(const TeamMember &) {});
parallel_for("e", TeamPolicy<>(n, AUTO), [=] __device__(const TeamMember &team) { p[team.league_rank()] = 1; });)"),
              AllOf(Writes("<512, 2>>({0, 0}"), Writes("<1024, 1>>({0, 1}"),
                    Writes("<256, 4>>({0, 2}"), Writes("<128, 8>>(n, 16, 8)"),
                    Writes("<256, 4>>(n, AUTO)")));
}

TEST(KokkosCap, AsksForOneBlockIfTeamsHaveScratchMemory) {
  const std::string Launches = R"(
TeamPolicy<> a(n, 128);
a.set_scratch_size(0, n);
parallel_for("a", a, [=] __device__(const TeamMember &) {});
auto b = TeamPolicy<>(n, 4, 32);
b = b.set_scratch_size(0, n);
parallel_for("b", b, [=] __device__(const TeamMember &) {});
parallel_for("c", TeamPolicy<>(n, AUTO).set_scratch_size(0, n), [=] __device__(const TeamMember &) {});)";
  EXPECT_THAT(capped(Launches, "", {.Budget = 96}),
              AllOf(Writes("<640, 1>>(a)"), Writes("<640, 1>>(b)"),
                    Writes("<640, 1>>(n, AUTO).set_scratch_size(0, n)")));
  EXPECT_THAT(capped(Launches + R"(
TeamPolicy<> plain(n, 128);
parallel_for("d", plain, [=] __device__(const TeamMember &) {});)",
                     "", {.Budget = 48, .Style = {.CoversProject = true}}),
              Writes("<128, 10>> plain(n, 128)"));
  EXPECT_THAT(
      capped(Launches, "", {.Budget = 48, .Style = {.CoversProject = true}}),
      AllOf(IsUnchanged(), Refuses("scratch memory")));
}

TEST(KokkosCap, LeavesRoomForATeamThatMayBeResized) {
  for (const char *Change :
       {"teams = TeamPolicy<>(n, 1024).set_scratch_size(0, n);",
        "auto &same = teams.set_scratch_size(0, n); same = TeamPolicy<>(n, "
        "1024);"}) {
    const std::string Launch =
        std::string("TeamPolicy<> teams(n, 128);\n") + Change +
        R"(parallel_for("", teams, [=] __device__(const TeamMember &) {});)";
    EXPECT_THAT(capped(Launch, "", {.Budget = 96}),
                Writes("<1024, 1>>(teams)"));
  }
}

TEST(KokkosCap, AsksForOneBlockIfThePolicyMayChangeUnseen) {
  for (const llvm::StringRef Body : {R"(
TeamPolicy<> teams(n, 128);
teams.set_scratch_size(0, n);
auto step = [&] { parallel_for("", teams, [=] __device__(const TeamMember &) {}); };
step();)",
                                     R"(
auto teams = TeamPolicy<>(n, 128)
#ifdef STAGED
  .set_scratch_size(0, n)
#endif
;
parallel_for("", teams, [=] __device__(const TeamMember &) {});)",
                                     R"(
auto make = [=](auto staged) {
  TeamPolicy<> teams(n, 128);
  if constexpr (sizeof staged > 1) teams = TeamPolicy<>(n, 512);
  parallel_for("", teams, [=] __device__(const TeamMember &) {});
};
make('a');)",
                                     R"(
struct Wide : TeamPolicy<> { Wide(int n, int) : TeamPolicy<>(n, 512) {} };
TeamPolicy<> teams = Wide(n, 1);
parallel_for("", teams, [=] __device__(const TeamMember &) {});)"})
    EXPECT_THAT(capped(Body), testing::Not(testing::AnyOf(Writes("<128, 8>"),
                                                          Writes("<256, 4>"))))
        << Body.str();
}

TEST(KokkosCap, ReadsASizeFromALocalThatNeverChanges) {
  const std::string Launch = R"(
parallel_for("", MDRangePolicy<Rank<2>>({0, 0}, {n, n}, {64, rows}), [=] __device__(int, int) {});)";
  EXPECT_THAT(capped("int rows = 8;" + Launch), Writes("<512, 2>"));
  EXPECT_THAT(capped("int rows = 8; if (n > 9) rows = 16;" + Launch),
              Writes("<1024, 1>"));
  EXPECT_THAT(capped("int rows = 8;\n#ifdef WIDE\nrows = 16;\n#endif" + Launch),
              Writes("<1024, 1>"));
}

TEST(KokkosCap, KeepsATeamWhoseSizeShows) {
  const std::string Helper = "__device__ int row() { return threadIdx.y; }";
  for (const auto &[Size, Body] : {std::pair("AUTO", "atomicAdd(p, 1);"),
                                   {"AUTO", "p[row()] = 1;"},
                                   {"AUTO", "p[threadIdx.y] = 1;"},
                                   {"-1", "*p = team.team_size();"},
                                   {"n", "*p = team.team_size();"}})
    EXPECT_THAT(capped(std::string("parallel_for(\"\", TeamPolicy<>(n, ") +
                           Size +
                           "), [=] __device__(const TeamMember &team) { " +
                           Body + " });",
                       Helper),
                AllOf(IsUnchanged(), Refuses("teams of another size")))
        << Body;
  EXPECT_THAT(capped(R"(
parallel_reduce("", TeamPolicy<>(n, AUTO), [=] __device__(const TeamMember &, int &count) { count += 1; }, n);)"),
              AllOf(IsUnchanged(), Refuses("teams of another size")));
}

TEST(KokkosCap, CapsEachLaunchOfATemplatedOperator) {
  EXPECT_THAT(capped(R"(
parallel_for("x", RangePolicy<Along<0>>(0, n), Sweep{p});
parallel_for("y", RangePolicy<Along<1>>(0, n), Sweep{p});)",
                     R"(
template <int Axis> struct Along {};
struct Sweep {
  float *p;
  template <int Axis> __device__ void operator()(Along<Axis>, int i) const { p[i] = Axis; }
};)"),
              AllOf(Writes("<Along<0>, Kokkos::LaunchBounds<256, 4>>"),
                    Writes("<Along<1>, Kokkos::LaunchBounds<256, 4>>")));
}

TEST(KokkosCap, KeepsTheOrderOfSums) {
  EXPECT_THAT(capped(R"(
parallel_reduce("", RangePolicy<>(0, n), [=] __device__(int i, float &sum) { sum += p[i]; }, *p);
parallel_for("", TeamPolicy<>(n, AUTO), [=] __device__(const TeamMember &team) { *p = team.team_size(); });)"),
              AllOf(IsUnchanged(), Refuses("the order of its sums"),
                    Refuses("teams of another size")));
  EXPECT_THAT(capped(R"(
parallel_reduce("", RangePolicy<>(0, n), [=] __device__(int i, int &count) { count += p[i] > 0; }, n);)"),
              Writes("LaunchBounds<256, 4>"));
}

TEST(KokkosCap, SaysWhyAFunctionObjectThatReducesAnArrayGetsNone) {
  EXPECT_THAT(capped(R"(parallel_reduce("", RangePolicy<>(0, n), Sums(), p);)",
                     R"(
struct Sums {
  __device__ void operator()(int i, float sums[]) const { sums[i % 6] += i; }
};)"),
              AllOf(IsUnchanged(), Refuses("it reduces an array")));
}

TEST(KokkosCap, StaysOutOfHip) {
  EXPECT_THAT(capped("parallel_for(\"\", n, $);", "",
                     {.Budget = 64, .Style = {.IsPortable = true}}),
              AllOf(Writes("#endif void run("),
                    Writes("Kokkos::LaunchBounds<IF_NVCC(256, 4)>")));
}

TEST(RajaCap, MakesThePolicyExplicit) {
  EXPECT_THAT(capped(R"(
RAJA::forall<RAJA::cuda_exec<256, true>>(n, $);
using own = RAJA::cuda_exec<128>;
RAJA::forall<own>(n, $);
RAJA::forall<shared>(n, $);
RAJA::forall<shared>(n + 1, $);)",
                     "constexpr int Size = 512;\n"
                     "using shared = RAJA::cuda_exec<Size>;"),
              AllOf(Writes("forall<RAJA::cuda_exec_explicit<256, 4, true>>"),
                    Writes("using own = RAJA::cuda_exec_explicit<128, 8>;"),
                    Keeps("using shared = RAJA::cuda_exec<Size>;"),
                    Writes("_explicit<Size, Size == 512 ? 2 : 1>>(n + 1")));
}

TEST(RajaCap, OtherBuildsKeepTheSharedAlias) {
  EXPECT_THAT(capped("RAJA::forall<exec>(n, $);\nRAJA::forall<exec>(n, $);", R"(
#ifdef USE_HIP
using exec = RAJA::hip_exec<256>;
#else
using exec = RAJA::cuda_exec<256>;
#endif)"),
              AllOf(Writes("#if !defined(USE_HIP) using"),
                    Writes("_policy = RAJA::cuda_exec_explicit<256, 4>; #else"),
                    Writes("_policy = exec; #endif RAJA::forall<")));
}

TEST(RajaCap, KeepsTheGridOfAReduction) {
  EXPECT_THAT(capped(R"(
RAJA::ReduceSum sum;
RAJA::forall<RAJA::cuda_exec_with_reduce<256>>(n, [=] __device__(int i) { sum += p[i]; });)"),
              AllOf(IsUnchanged(), Refuses("--allow rounding")));
}

TEST(PolicyCap, IsNoPartOfAKernelsName) {
  auto Launcher = [](const std::string &Traits, const std::string &Bounds) {
    return withoutPolicyCap(
        "cuda_parallel_launch_local_memory<ParallelFor<f(int, int)::'lambda', "
        "Kokkos::RangePolicy<" +
        Traits + ">>" + Bounds + ">()");
  };
  EXPECT_EQ(Launcher("Kokkos::Cuda", ""),
            Launcher("Kokkos::LaunchBounds<256u, 4u>", ", 256u, 4u"));
  EXPECT_NE(Launcher("Tag", ""), Launcher("", ""));
  EXPECT_EQ(withoutPolicyCap("forall_cuda_kernel<256, 1, F>"),
            withoutPolicyCap("forall_cuda_kernel<256, 4, F>"));
  EXPECT_NE(withoutPolicyCap("forall_cuda_kernel<256, 1, F>"),
            withoutPolicyCap("forall_cuda_kernel<128, 1, F>"));
}

} // namespace
} // namespace regtrim
