#include "regtrim/Replay/MemoryMap.h"

#include <bit>
#include <gmock/gmock.h>

namespace regtrim {
namespace {

using enum ElementType;
using Kind = OutputCheck::Kind;

DifferenceTally tally(float Expected, float Actual, Tolerance Allowed) {
  DifferenceTally Found = {};
  tallyElement(Float, std::bit_cast<uint32_t>(Expected),
               std::bit_cast<uint32_t>(Actual), Allowed, Found);
  return Found;
}

TEST(Elements, ToleranceIsRelativePlusAbsolute) {
  EXPECT_EQ(tally(100, 101, {0.011, 0}).BeyondTolerance, 0U);
  EXPECT_EQ(tally(100, 101, {0.009, 0}).BeyondTolerance, 1U);
  EXPECT_EQ(tally(100, 101, {0.009, 0.2}).BeyondTolerance, 0U);
  EXPECT_EQ(tally(0, 1e-30F, {1, 0}).BeyondTolerance, 1U);
  EXPECT_DOUBLE_EQ(tally(100, 101, {}).LargestRelative, 0.01);
}

TEST(Elements, NoToleranceCoversANaNOrAnInteger) {
  constexpr Tolerance Huge = {1e30, 1e30};
  EXPECT_EQ(tally(1, NAN, Huge).BeyondTolerance, 1U);
  EXPECT_EQ(tally(INFINITY, 1, Huge).BeyondTolerance, 1U);
  EXPECT_EQ(tally(NAN, NAN, {}).Differing, 0U);
  DifferenceTally Found = {};
  tallyElement(Int32, 1, 2, Huge, Found);
  tallyElement(Unknown, 1, 2, Huge, Found);
  EXPECT_EQ(Found.BeyondTolerance, 2U);
}

TEST(Elements, WithoutAToleranceEveryBitCounts) {
  EXPECT_EQ(tally(0.0F, -0.0F, {}).BeyondTolerance, 1U);
  EXPECT_EQ(tally(NAN, -NAN, {}).BeyondTolerance, 1U);
  EXPECT_EQ(tally(0.0F, -0.0F, {1e-9, 0}).BeyondTolerance, 0U);
  EXPECT_EQ(tally(NAN, -NAN, {1e-9, 0}).BeyondTolerance, 0U);
}

TEST(Elements, ReadsHalfWidthFloats) {
  EXPECT_EQ(valueOf(Half, 0x3C00), 1);
  EXPECT_EQ(valueOf(Half, 0xC500), -5);
  EXPECT_EQ(valueOf(Half, 0x0001), 0x1p-24);
  EXPECT_EQ(valueOf(Half, 0x7C00), INFINITY);
  EXPECT_EQ(valueOf(BFloat, 0x4049), 3.140625);
}

ValueLayout pointerTo(ValueLayout Target) {
  return {8, Unknown, {{0, "", std::move(Target)}}};
}

struct Memory : testing::Test {
  Capture Launch = {
      .Buffers = {{0x1000, 0x100}, {0x2000, 0x102}, {0x3000, 8, "table"}}};
  KernelRoots Roots;

  void pass(const std::string &Name, uint64_t Address, ValueLayout Target) {
    const auto Word = std::bit_cast<std::array<unsigned char, 8>>(Address);
    Launch.Arguments.emplace_back(Word.begin(), Word.end());
    Roots.Parameters.emplace_back(Name, pointerTo(std::move(Target)));
  }
  MemoryMap map() const {
    return {Launch, Roots, [](uint64_t Address) -> uint64_t {
              return Address == 0x3000 ? 0x2000 : 0;
            }};
  }
  /// The name and the type of what lies at \p Address.
  std::string at(uint64_t Address) const {
    const MemoryMap Map = map();
    const auto Found = llvm::find_if(
        Map.regions(), [&](const Region &Each) { return Each.End > Address; });
    const RegionDifference One = {
        static_cast<int>(Found - Map.regions().begin()), {1, 1}};
    const BufferDifference Described = *Map.classify(One, {}).Worst;
    return Described.Buffer + ":" + Described.Type;
  }
};

TEST_F(Memory, PointersShareOutABuffer) {
  pass("values", 0x1010, {4, Float});
  pass("counts", 0x1080, {4, Int32});
  EXPECT_EQ(at(0x1000), "values:float");
  EXPECT_EQ(at(0x107F), "values:float");
  EXPECT_EQ(at(0x1080), "counts:int32");
  EXPECT_EQ(at(0x2000), "the buffer at 0x2000:byte");
  EXPECT_EQ(at(0x3000), "table:byte");
}

TEST_F(Memory, FollowsAPointerInAVariable) {
  Roots.Variables["table"] = pointerTo({8, Double});
  EXPECT_EQ(at(0x2000), "table:double");
  EXPECT_EQ(at(0x2101), "table:byte");
}

TEST_F(Memory, DoubtfulTypesAreBytes) {
  pass("as_float", 0x1000, {4, Float});
  pass("as_int", 0x1000, {4, Int32});
  pass("askew", 0x2002, {8, Double});
  EXPECT_EQ(at(0x1000), "as_float:byte");
  EXPECT_EQ(at(0x2010), "askew:byte");
}

TEST_F(Memory, TheGravestDifferenceDecides) {
  const MemoryMap Map = map();
  const RegionDifference Slight = {0, {9, 0}}, Erratic = {1, {5, 5}},
                         Stray = {-1, {1, 1}};
  EXPECT_EQ(Map.classify({}, {1}).Is, Kind::Identical);
  EXPECT_EQ(Map.classify({Slight}, {1}).Is, Kind::WithinTolerance);
  EXPECT_EQ(Map.classify({Slight, Erratic}, {1}).Is, Kind::Undecided);
  EXPECT_EQ(Map.classify({Slight, Erratic}, {}).Is, Kind::Differs);
  EXPECT_EQ(Map.classify({Erratic, Stray}, {1}).Worst->Buffer,
            "memory outside every buffer");
}

} // namespace
} // namespace regtrim
