// Which kernel was which, where names do not tell.
#include "regtrim/Gate/Matching.h"
#include "GateSamples.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using namespace regtrim::samples;
using testing::ElementsAre;

namespace {

constexpr StringRef Clear = "out [ i ] = 0 ;", Fill = "out [ i ] = 1 ;";
constexpr StringRef Sum = "double s = 0 ; for ( int k = 0 ; k < n ; ++ k ) "
                          "s += c [ i + k ] ; out [ i ] = s ;";
constexpr StringRef WiderSum =
    "double s = 0 , h [ 24 ] ; load ( h , c ) ; for ( int k = 0 ; k < n ; ++ k "
    ") s += c [ i + k ] * mix ( h , s ) ; out [ i ] = s ;";
constexpr StringRef Other = "Cell & q = cells . at ( j ) ; q . relax ( dt ) ;";

std::string hashOf(StringRef Body) {
  return Body.empty() ? "" : hashBody(to_vector(split(Body, ' ')));
}

struct Lambda {
  int Registers;
  StringRef Body = "", Label = "";
};

/// The kernels of the lambdas in \p Host, numbered as the compiler does.
std::vector<Sketch> lambdas(ArrayRef<Lambda> All, StringRef Host = "step()") {
  std::vector<Sketch> Kernels;
  for (const auto [Number, Each] : enumerate(All)) {
    const std::string Type =
        (Host + "::'lambda" + (Number ? utostr(Number - 1) : "") + "'(int)")
            .str();
    Kernels.push_back({.Name = "each<" + Type + ">",
                       .Registers = Each.Registers,
                       .Parameters = "(" + Type + ")",
                       .Identity = {Each.Label.str(), hashOf(Each.Body)}});
  }
  return Kernels;
}

Sketch kernel(StringRef Name, int Registers, StringRef Body,
              StringRef File = "/p/a.cu", StringRef Parameters = "(float*)") {
  return {.Name = Name.str(),
          .Registers = Registers,
          .File = File.str(),
          .Parameters = Parameters.str(),
          .Identity = {.Body = hashOf(Body)}};
}

constexpr int Added = -1;

/// For each new kernel, the index of the old one.
SmallVector<int> origins(const std::vector<Sketch> &Old,
                         const std::vector<Sketch> &New) {
  return map_to_vector(matchKernels(baselineOf(reportOf(Old)).Kernels,
                                    baselineOf(reportOf(New)).Kernels),
                       [](std::optional<size_t> Was) {
                         return Was ? static_cast<int>(*Was) : Added;
                       });
}

TEST(BodyHash, IsWhatBaselinesHold) {
  EXPECT_EQ(hashOf(Clear), "23542f64331a755087c7");
}

TEST(BodyHash, EstimatesTheOverlapOfLongBodies) {
  auto Range = [](int Begin, int End) {
    std::string Body;
    for (int Number = Begin; Number < End; ++Number)
      Body += "v" + itostr(Number) + " ";
    return hashOf(Body);
  };
  EXPECT_EQ(Range(0, 900).size(), 128U);
  EXPECT_EQ(overlapOf(Range(0, 900), Range(0, 900)).OfBoth, 1);
  EXPECT_NEAR(overlapOf(Range(0, 900), Range(0, 450)).OfBoth, 0.5, 0.2);
  EXPECT_GT(overlapOf(Range(0, 900), Range(0, 450)).OfSmaller, 0.9);
  EXPECT_LT(overlapOf(Range(0, 900), Range(900, 1800)).OfBoth, 0.1);
}

TEST(Lambdas, AreFollowedByTheirLabels) {
  const auto Old = lambdas({{38, Sum, "sum"}, {6, Clear, "clear"}});
  EXPECT_THAT(origins(Old, lambdas({{6, Clear, "clear"}, {82, Other, "sum"}})),
              ElementsAre(1, 0));
  // A copy of its old body does not take its place.
  EXPECT_THAT(origins(Old, lambdas({{38, Sum, "copy"}, {82, WiderSum, "sum"}})),
              ElementsAre(Added, 0));
  EXPECT_THAT(origins(Old, lambdas({{90, Other, "relax"}, {38, Sum, "sum"}})),
              ElementsAre(Added, 0));
}

TEST(Lambdas, AreFollowedByTheirBodies) {
  const auto Old = lambdas({{38, Sum}, {6, Clear}});
  EXPECT_THAT(origins(Old, lambdas({{90, Other}, {38, Sum}, {6, Clear}})),
              ElementsAre(Added, 0, 1));
  EXPECT_THAT(origins(Old, lambdas({{8, Fill}, {6, Clear}, {82, WiderSum}})),
              ElementsAre(Added, 1, 0));
  EXPECT_THAT(origins(Old, lambdas({{6, Clear}})), ElementsAre(1));
  EXPECT_THAT(origins(Old, lambdas({{82, WiderSum}}, "advance(int)")),
              ElementsAre(0));
  EXPECT_THAT(origins(lambdas({{38, Sum, "sum"}}),
                      lambdas({{8, Fill, "fill"}, {82, WiderSum, "total"}})),
              ElementsAre(Added, 0));
  // One that is written anew is still compared with what it replaces.
  EXPECT_THAT(origins(Old, lambdas({{90, Other}, {6, Clear}})),
              ElementsAre(0, 1));
}

TEST(Lambdas, StayInTheirInstantiation) {
  auto Both = [](ArrayRef<Lambda> Floats, ArrayRef<Lambda> Doubles) {
    std::vector<Sketch> All = lambdas(Floats, "void step<float>()");
    append_range(All, lambdas(Doubles, "void step<double>()"));
    return All;
  };
  EXPECT_THAT(
      origins(Both({{30, Sum}}, {{60, Sum}}),
              Both({{8, Fill}, {60, WiderSum}}, {{8, Fill}, {30, WiderSum}})),
      ElementsAre(Added, 0, Added, 1));
}

TEST(Lambdas, HideNoRegressionFromABaselineWithoutBodies) {
  EXPECT_THAT(origins(lambdas({{38}, {6}}),
                      lambdas({{8, Fill}, {38, Sum}, {6, Clear}})),
              ElementsAre(Added, 0, 1));
  EXPECT_THAT(origins(lambdas({{38}}), lambdas({{8, Fill}, {82, WiderSum}})),
              ElementsAre(Added, 0));
  EXPECT_THAT(origins(lambdas({{90}, {38}}), lambdas({{82, WiderSum}})),
              ElementsAre(1));
  EXPECT_THAT(origins(lambdas({{38}}), lambdas({{82, WiderSum}}, "advance()")),
              ElementsAre(0));
}

TEST(Lambdas, HaveNoNewNameForANewNumber) {
  const GateReport Gate =
      evaluateGate(reportOf(lambdas({{8, Fill}, {38, Sum}})),
                   policyOf(lambdas({{38, Sum}})));
  ASSERT_EQ(Gate.Findings.size(), 1U);
  EXPECT_EQ(Gate.Findings.front().Broken, Rule::Added);
}

TEST(Renames, AreFollowed) {
  const std::vector<Sketch> Old = {kernel("a::total", 38, Sum)};
  for (const Sketch &New : {kernel("b::total", 82, Other, "/p/b.cu", "(int)"),
                            kernel("fold", 82, WiderSum, "/p/b.cu", "(int)"),
                            kernel("total_v2", 82, Other)})
    EXPECT_THAT(origins(Old, {kernel("fill", 8, Fill), New}),
                ElementsAre(Added, 0))
        << New.Name;
  EXPECT_THAT(origins(Old, {kernel("relax", 82, Other)}), ElementsAre(Added));
  EXPECT_THAT(origins({kernel("k<float>", 32, Sum)},
                      {kernel("k<double>", 64, Sum, "/p/a.cu", "(double*)")}),
              ElementsAre(Added));
}

TEST(Renames, KeepTheInstantiationsOfATemplateApart) {
  EXPECT_THAT(origins({kernel("k<1>", 32, Sum), kernel("k<2>", 96, Sum)},
                      {kernel("n::k<1>", 96, Sum), kernel("n::k<2>", 32, Sum)}),
              ElementsAre(0, 1));
}

TEST(Renames, OfShortKernelsCountOnlyIfTheyHideALoss) {
  const std::vector<Sketch> Old = {kernel("clear", 8, Clear)};
  EXPECT_THAT(origins(Old, {kernel("fill", 10, Fill)}), ElementsAre(Added));
  EXPECT_THAT(origins(Old, {kernel("fill", 82, Fill)}), ElementsAre(0));
}

TEST(Renames, AreFollowedFromABaselineWithoutBodies) {
  const std::vector<Sketch> Old = {kernel("total", 38, "")};
  EXPECT_THAT(origins(Old, {kernel("fold", 82, WiderSum)}), ElementsAre(0));
  EXPECT_THAT(origins(Old, {kernel("fill", 8, Fill), kernel("fold", 82, Sum)}),
              ElementsAre(Added, 0));
  EXPECT_THAT(origins(Old, {kernel("fold", 82, Sum, "/p/b.cu", "(int)")}),
              ElementsAre(Added));
}

TEST(CalleeSpills, ThatAnOldBaselineLeftOutAreNotNew) {
  auto StatusWith = [](int CalleeStack) {
    Report Now = reportOf({{"k"}});
    Now.Kernels[0].Before->Used.CalleeStack = CalleeStack;
    Now.Kernels[0].Before->Used.CalleeSpillStores = 32;
    return evaluateGate(Now, policyOf({{.Name = "k", .Stack = 64}})).status();
  };
  EXPECT_EQ(StatusWith(64), GateReport::Status::Passed);
  EXPECT_EQ(StatusWith(72), GateReport::Status::Failed);
}

} // namespace
