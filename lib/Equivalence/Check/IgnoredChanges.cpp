// Tries the other sign, and steps of each power of two and of the code's
// constants, since narrowing, masks and remainders all repeat by such a step.
#include "IgnoredChanges.h"

#include "../Run/Observations.h"
#include "LineSearch.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

constexpr size_t MostSteps = 3 * WarpLanes - 2, MostInputs = 8, MostTwins = 8;

uint64_t distanceOf(const Trace::Node &Test) {
  return describeComparison(*Test.Step, Test.Args[0].Bits, Test.Args[1].Bits)
      .Key;
}

unsigned bytesOf(const Trace::Node &Given) {
  return Given.Step ? bitsOf(Given.Step->Of) / 8 : 1;
}

/// A build that needs only part of a value may load only that part.
bool overlap(const Trace::Node &A, const Trace::Node &B) {
  return !A.Step == !B.Step && A.Place < B.Place + bytesOf(B) &&
         B.Place < A.Place + bytesOf(A);
}

/// What \p Reader gets once \p Changed, which it overlaps, holds \p Bits.
uint64_t asReadBy(const Trace::Node &Reader, const Trace::Node &Changed,
                  uint64_t Bits) {
  if (!Reader.Step)
    return Bits;
  const uint64_t Mask = bitMask(Changed.Place, bytesOf(Changed));
  const unsigned Shift = 8 * (Reader.Place % 8);
  const uint64_t Whole =
      (Reader.Bits << Shift & ~Mask) | (Bits << 8 * (Changed.Place % 8) & Mask);
  return extend(Whole >> Shift, Reader.Step->Of);
}

bool mayOverflow(const Instruction &Step, std::array<uint64_t, 3> Args) {
  const unsigned Bits = bitsOf(Step.Of);
  if (isFloat(Step.Of) || Bits < 32)
    return false;
  auto Wide = [&](unsigned Which) {
    return APInt(2 * Bits + 1, SignExtend64(Args[Which], Bits), true);
  };
  switch (Step.Does) {
  case Op::Add:
    return !(Wide(0) + Wide(1)).isSignedIntN(Bits);
  case Op::Subtract:
    return !(Wide(0) - Wide(1)).isSignedIntN(Bits);
  case Op::Multiply:
  case Op::MultiplyAdd:
    return !(Wide(0) * Wide(1) + Wide(2)).isSignedIntN(Bits);
  case Op::ShiftLeft:
    return !Wide(0).shl(Args[1] % Bits).isSignedIntN(Bits);
  default:
    return false;
  }
}

/// Some tests of a trace, to be evaluated with one input changed.
class Tests {
public:
  Tests(const Trace &Traced, SmallVector<uint32_t> Nodes)
      : Computing(Traced, Nodes), Traced(Traced), Nodes(std::move(Nodes)),
        Current(map_to_vector(Traced.Nodes, std::mem_fn(&Trace::Node::Bits))) {}

  /// Keeps the values of \p Changed, read through \p Reader, at which some test
  /// has moved or, without \p Moves, has not.
  void filter(std::vector<IgnoredChange> &Values, const Trace::Node &Changed,
              uint32_t Reader, bool Moves, uint64_t &Work) {
    std::vector<IgnoredChange> Kept;
    for (size_t First = 0; First < Values.size(); First += WarpLanes) {
      const auto Batch = ArrayRef(Values).slice(First).take_front(WarpLanes);
      Work += Computing.evaluate(
          Current, map_to_vector(Batch, [&](IgnoredChange Each) {
            return Change{Reader, asReadBy(Traced.Nodes[Reader], Changed,
                                           Each.Made.Bits)};
          }));
      for (const auto [Lane, Each] : enumerate(Batch))
        if (any_of(Nodes, [&](uint32_t Test) {
              return hasMoved(Test, Lane) == Moves;
            }))
          Kept.push_back({Each.Made, Each.MayOverflow || overflowsIn(Lane)});
    }
    Values = std::move(Kept);
  }

  Slice Computing;

private:
  bool hasMoved(uint32_t Test, unsigned Lane) const {
    return describeComparison(*Traced.Nodes[Test].Step,
                              Computing.argumentOf(Test, 0, Lane),
                              Computing.argumentOf(Test, 1, Lane))
               .Key != distanceOf(Traced.Nodes[Test]);
  }

  bool overflowsIn(unsigned Lane) const {
    return any_of(Computing.Nodes, [&](uint32_t Node) {
      auto Argument = [&](unsigned Which) {
        return Computing.argumentOf(Node, Which, Lane);
      };
      const Trace::Node &Each = Traced.Nodes[Node];
      return !Each.isInput() &&
             mayOverflow(*Each.Step, {Argument(0), Argument(1), Argument(2)});
    });
  }

  const Trace &Traced;
  const SmallVector<uint32_t> Nodes;
  const SmallVector<uint64_t> Current;
};

/// The integer tests that depend on \p Reader, at \p Distance from their
/// boundary if there are any such.
SmallVector<uint32_t> testsOn(const Trace &Traced, uint32_t Reader,
                              uint64_t Distance) {
  SmallVector<uint32_t> Found;
  BitVector Depends(Traced.Nodes.size());
  Depends.set(Reader);
  for (const uint32_t Node : seq<uint32_t>(Reader + 1, Traced.Nodes.size())) {
    const Trace::Node &Each = Traced.Nodes[Node];
    if (Each.isInput() || none_of(Each.Args, [&](const Trace::Argument &One) {
          return Depends[One.From[0] / 2] || Depends[One.From[1] / 2];
        }))
      continue;
    // A predicate passes on too little of the input to say which bits count.
    Depends[Node] = Each.Step->Does != Op::Compare;
    if (Each.Step->IsCondition && !isFloat(Each.Step->Of))
      Found.push_back(Node);
  }
  auto IsElsewhere = [&](uint32_t Node) {
    return distanceOf(Traced.Nodes[Node]) != Distance;
  };
  if (!all_of(Found, IsElsewhere))
    erase_if(Found, IsElsewhere);
  Found.truncate(std::min(Found.size(), MostTwins));
  return Found;
}

/// A remainder has become a product by its divisor, so that is among them.
SetVector<int64_t> stepsFor(const Trace &Traced, const Slice &Computing) {
  SetVector<int64_t> Steps;
  for (const unsigned Power : seq(1U, 63U))
    Steps.insert(int64_t{1} << Power);
  for (const uint32_t Node : reverse(Computing.Nodes)) {
    const Trace::Node &Each = Traced.Nodes[Node];
    if (Each.isInput() || isFloat(argumentType(*Each.Step)))
      continue;
    for (const Trace::Argument &Argument : Each.Args)
      if (const int64_t Value = SignExtend64(Argument.Bits, 32);
          Value && Steps.size() < MostSteps &&
          (!Argument.From[0] || Each.Step->Does == Op::Remainder))
        Steps.insert(std::abs(Value));
  }
  return Steps;
}

std::vector<uint64_t> distantValues(uint64_t Bits, Domain Within,
                                    ArrayRef<int64_t> Steps) {
  const int64_t Number = Within.numberOf(Bits);
  std::vector<uint64_t> Values;
  if (Number >= Within.Least && -Number >= Within.Least)
    Values.push_back(Within.bitsAt(-Number));
  // No step reaches the top bit.
  if (!isFloat(Within.Of) && Within.Least < 0)
    Values.push_back(extend(Bits ^ 1ULL << (bitsOf(Within.Of) - 1), Within.Of));
  for (const int64_t Step : Steps) {
    if (isFloat(Within.Of))
      Values.push_back(evaluateFloat(
          {.Does = Op::Add, .Of = Within.Of}, Bits,
          evaluateFloat(
              {.Does = Op::Convert, .Of = Within.Of, .From = Type::F64},
              bit_cast<uint64_t>(static_cast<double>(Step)), 0, 0),
          0));
    else if (Number <= Within.Most - Step)
      Values.push_back(Within.bitsAt(Number + Step));
  }
  return Values;
}

} // namespace

std::optional<size_t> nearestVisit(const Trace &Traced, uint32_t At) {
  std::optional<size_t> Nearest;
  auto Distance = [&](size_t Visit) {
    return distanceOf(Traced.Nodes[Traced.Decisions[Visit].Decider]);
  };
  for (const auto [Visit, Each] : enumerate(Traced.Decisions))
    if (Each.At == At && !Each.IsGuard && Each.Decider &&
        (!Nearest || Distance(Visit) < Distance(*Nearest)))
      Nearest = Visit;
  return Nearest;
}

std::vector<IgnoredChange> findIgnoredChanges(const Trace &Own, uint32_t Test,
                                              const Trace &Other,
                                              const InputMemory &From,
                                              uint64_t &Work) {
  Tests Noticing(Own, {Test});
  std::vector<IgnoredChange> Found;
  size_t Inputs = 0;
  for (const uint32_t Node : reverse(Noticing.Computing.Nodes)) {
    const Trace::Node &Given = Own.Nodes[Node];
    const auto Within =
        Given.isInput() ? Domain::ofInput(Given, From) : std::nullopt;
    if (!Within || ++Inputs > MostInputs)
      continue;
    for (const auto [Reader, Each] : drop_begin(enumerate(Other.Nodes))) {
      if (!Each.isInput() || !overlap(Each, Given))
        continue;
      Work += Other.Nodes.size() / 4;
      Tests Twins(Other, testsOn(Other, Reader, distanceOf(Own.Nodes[Test])));
      std::vector<IgnoredChange> Values;
      for (const uint64_t Bits :
           distantValues(Given.Bits, *Within,
                         stepsFor(Other, Twins.Computing).getArrayRef()))
        Values.push_back({{Node, Bits}});
      Twins.filter(Values, Given, Reader, /*Moves=*/false, Work);
      Noticing.filter(Values, Given, Node, /*Moves=*/true, Work);
      if (!all_of(Values, std::mem_fn(&IgnoredChange::MayOverflow)))
        erase_if(Values, std::mem_fn(&IgnoredChange::MayOverflow));
      // Either may lead the original out of an array, and then shows nothing.
      if (Values.size() > 2)
        Values = {Values.front(), Values.back()};
      append_range(Found, Values);
    }
  }
  return Found;
}

} // namespace regtrim::emu
