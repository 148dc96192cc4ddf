// Tries steps of growing size and the constants of the code, then closes in on
// the boundary 32 values at a time.
#include "LineSearch.h"

#include "../Run/Observations.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;

namespace regtrim::emu {
namespace {

constexpr size_t MostConstants = 12;
constexpr int64_t LargestGrid = 1 << 15;

double asNumber(uint64_t Bits, Type Of) {
  if (isFloat(Of))
    return bit_cast<double>(evaluateFloat(
        {.Does = Op::Convert, .Of = Type::F64, .From = Of}, Bits, 0, 0));
  Bits = extend(Bits, Of);
  return isSigned(Of) ? static_cast<double>(static_cast<int64_t>(Bits))
                      : static_cast<double>(Bits);
}

/// The more natural come first.
std::vector<int64_t> firstGuesses(const Trace &Traced, const Slice &Computing,
                                  int64_t Start, Domain Within) {
  std::vector<int64_t> Guesses;
  auto Step = [&](unsigned Power) {
    for (const int64_t Size : {int64_t{1} << Power, -(int64_t{1} << Power)})
      if (int64_t Sum = 0; !AddOverflow(Start, Size, Sum))
        Guesses.push_back(Sum);
  };
  const Type Of = Within.Of;
  if (isFloat(Of)) {
    Guesses.push_back(-Start);
    for (unsigned Power = fractionBits(Of) - 3; Power < bitsOf(Of) - 1; ++Power)
      Step(Power);
  }
  for (unsigned Power = 0; !isFloat(Of) && Power < std::min(bitsOf(Of), 21U);
       ++Power)
    Step(Power);
  Guesses.push_back(0);
  size_t Constants = 0;
  for (const uint32_t Node : reverse(Computing.Nodes))
    for (const auto [Which, Each] : enumerate(Traced.Nodes[Node].Args)) {
      if (Traced.Nodes[Node].isInput() ||
          !Traced.Nodes[Node].Step->Args[Which].exists() || Each.From[0] ||
          isFloat(argumentType(*Traced.Nodes[Node].Step)) != isFloat(Of) ||
          ++Constants > MostConstants)
        continue;
      const int64_t Constant = Within.numberOf(Each.Bits);
      Guesses.push_back(Constant);
      if (!isFloat(Of))
        append_values(Guesses, Start | Constant, Start & ~Constant,
                      Constant ^ 1);
    }
  for (int64_t Near = 3; !isFloat(Of) && Near < 16; ++Near)
    if (Start < INT64_MAX - Near)
      Guesses.push_back(Start + Near);
  for (int64_t &Each : Guesses)
    Each = std::clamp(Each, Within.Least, Within.Most);
  return Guesses;
}

} // namespace

Domain Domain::of(Type Of) {
  const auto Most = static_cast<int64_t>(isFloat(Of) ? infinityOf(Of) - 1
                                                     : maxIntN(bitsOf(Of)));
  return {.Of = Of, .Least = -Most, .Most = Most};
}

std::optional<Domain> Domain::ofInput(const Trace::Node &Given,
                                      const InputMemory &From) {
  if (!Given.Step) {
    const uint32_t Axis = Given.Place % 3, Which = Given.Place - Axis;
    if (Which == BlockDim)
      return std::nullopt;
    return Domain{.Least = Which == GridDim,
                  .Most = Which == ThreadIdx ? From.Given.Shape.Block[Axis] - 1
                                             : LargestGrid};
  }
  const InputKind Kind = From.kindAt(Given.Place);
  if (Kind == InputKind::Pointer)
    return Domain{.Of = Type::U64}; // It can only become null.
  const auto Float = floatTypeOf(Kind);
  if (Float && bitsOf(*Float) != bitsOf(Given.Step->Of))
    return std::nullopt;
  return of(Float.value_or(Given.Step->Of));
}

int64_t Domain::numberOf(uint64_t Bits) const {
  if (!isFloat(Of))
    return SignExtend64(Bits, bitsOf(Of));
  const auto Size = static_cast<int64_t>(magnitudeOf(Bits, Of));
  return Bits & signBit(Of) ? -Size : Size;
}

uint64_t Domain::bitsAt(int64_t Number) const {
  if (!isFloat(Of))
    return extend(Number, Of);
  return Number < 0 ? -Number | signBit(Of) : Number;
}

SmallVector<Attempt, MostAttempts>
searchAlong(const Trace &Traced, Slice &Computing, ArrayRef<uint64_t> Current,
            uint32_t InputNode, Domain Within, bool Narrowly, uint64_t &Work) {
  const uint32_t Node = Computing.Nodes.back();
  const Instruction &Test = *Traced.Nodes[Node].Step;
  struct Point {
    int64_t At;
    bool Holds;
    Relation Stands;
    double Apart;
  };
  auto Try = [&](ArrayRef<int64_t> Numbers) {
    std::vector<Point> Points;
    for (; !Numbers.empty(); Numbers = Numbers.drop_front(
                                 std::min<size_t>(Numbers.size(), WarpLanes))) {
      SmallVector<Change, WarpLanes> Changes;
      for (const int64_t Each : Numbers.take_front(WarpLanes))
        Changes.push_back({InputNode, Within.bitsAt(Each)});
      Work += Computing.evaluate(Current, Changes);
      for (const unsigned Lane : seq(Changes.size())) {
        const uint64_t A = Computing.argumentOf(Node, 0, Lane),
                       B = Computing.argumentOf(Node, 1, Lane);
        Points.push_back(
            {Numbers[Lane], describeComparison(Test, A, B).Holds,
             relate(Test, A, B),
             std::abs(asNumber(A, Test.Of) - asNumber(B, Test.Of))});
      }
    }
    return Points;
  };

  const Point Start = Try(Within.numberOf(Current[InputNode])).front();
  auto Flips = [&](const Point &Each) { return Each.Holds != Start.Holds; };
  // A test for equality can be stepped over.
  const bool WantsEqual =
      Test.Does == Op::Compare && Start.Stands != Equal && !isOrdering(Test);
  auto Crosses = [&](const Point &Each) {
    return Flips(Each) || (WantsEqual && Each.Stands != Start.Stands &&
                           Each.Stands != Unordered);
  };
  auto Result = [&](const Point &Each) {
    return Attempt{
        {InputNode, Within.bitsAt(Each.At)}, Flips(Each), Each.Apart};
  };

  const std::vector<Point> Guessed =
      Try(firstGuesses(Traced, Computing, Start.At, Within));
  SmallVector<Attempt, MostAttempts> Natural;
  for (const Point &Each : Guessed)
    if (!Narrowly && Natural.size() < MostAttempts && Flips(Each) &&
        Each.Stands != Unordered)
      Natural.push_back(Result(Each));
  if (!Natural.empty())
    return Natural;
  if (const auto Crossing = find_if(Guessed, Crosses);
      Crossing != Guessed.end()) {
    Point Far = *Crossing;
    for (int64_t Near = Start.At;
         std::min(Near, Far.At) < std::max(Near, Far.At) - 1;) {
      const uint64_t Width =
          Near < Far.At ? uint64_t(Far.At) - Near : uint64_t(Near) - Far.At;
      const uint64_t Stride = divideCeil(Width, WarpLanes + 1);
      SmallVector<int64_t, WarpLanes> Between;
      for (uint64_t Count = 1; Count <= (Width - 1) / Stride; ++Count)
        Between.push_back(static_cast<int64_t>(
            Near < Far.At ? Near + Count * Stride : Near - Count * Stride));
      for (const Point &Each : Try(Between)) {
        if (Crosses(Each)) {
          Far = Each;
          break;
        }
        Near = Each.At;
      }
    }
    if (Flips(Far))
      return {Result(Far)};
  }
  if (const auto Any = find_if(Guessed, Flips); Any != Guessed.end())
    return {Result(*Any)};
  Point Nearest = Start;
  for (const Point &Each : Guessed)
    if (Each.Apart < Nearest.Apart)
      Nearest = Each;
  if (Nearest.At == Start.At)
    return {};
  return {Result(Nearest)};
}

} // namespace regtrim::emu
