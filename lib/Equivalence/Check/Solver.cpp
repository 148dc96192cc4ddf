// Repairs one unmet demand at a time: first the goal, then each guard on the
// way to it that the repair has upset.
#include "Solver.h"

#include "LineSearch.h"
#include "llvm/ADT/STLExtras.h"

#include <random>

using namespace llvm;

namespace regtrim::emu {
namespace {

constexpr unsigned MostRepairs = 12, MostInputsTried = WarpLanes / MostAttempts,
                   DeepestLogic = 24, MostWishes = 40, MostNodesShrunk = 32;

/// A predicate or a condition, and the way that it should go.
struct Demand {
  uint32_t Node = 0;
  bool Holds = false;
};

class Solver {
public:
  Solver(const Trace &Traced, const InputMemory &From, uint64_t Seed,
         uint64_t &Work)
      : Traced(Traced), From(From), Random(Seed), Work(Work),
        Whole(Traced, to_vector(seq<uint32_t>(Traced.Nodes.size()))) {
    for (const Trace::Node &Each : Traced.Nodes)
      Current.push_back(Each.Bits);
    Work += 2 * Current.size() + Whole.evaluate(Current, {});
  }

  /// The goal first. Empty if the thread did not come to it, or no input moves
  /// it.
  std::vector<Demand> demandsFor(const Program &Ptx, const FlowGraph &Flow,
                                 Goal Wanted) {
    std::vector<size_t> Visits;
    for (const auto [Number, Each] : enumerate(Traced.Decisions))
      if (Each.At == Wanted.At && Each.IsGuard == Wanted.Guard.has_value() &&
          (Each.Decider || Wanted.Indices))
        Visits.push_back(Number);
    if (Visits.empty())
      return {};
    return demandsAt(
        Ptx, Flow, Wanted,
        std::array{Visits.back(), Visits.front(),
                   Visits[Random() % Visits.size()]}[Random() % 3]);
  }

  /// \p Visit is a place in the trace's decisions.
  std::vector<Demand> demandsAt(const Program &Ptx, const FlowGraph &Flow,
                                Goal Wanted, size_t Visit) {
    const uint32_t Node = Traced.Decisions[Visit].Decider;
    std::vector<Demand> Demands = {
        {Node, Wanted.Guard.value_or(Node && !holds(Node))}};

    BitVector Target(Ptx.Code.size()), Met(Ptx.Code.size());
    const BitVector Leading = Flow.leadingTo(Target.set(Wanted.At));
    for (const Trace::Decision &Each :
         reverse(ArrayRef(Traced.Decisions).take_front(Visit))) {
      if (!Each.IsGuard || Met[Each.At])
        continue;
      Met.set(Each.At);
      auto Leads = [&](bool Holds) {
        return any_of(
            Flow.successors(Each.At, Holds != Ptx.Code[Each.At].GuardIsNegated),
            [&](uint32_t Next) { return Leading[Next]; });
      };
      if (Each.Decider &&
          (Each.At == Wanted.At ? Wanted.Indices != 0
                                : Leads(Each.Holds) && !Leads(!Each.Holds)))
        Demands.push_back({Each.Decider, Each.Holds});
    }
    // A boundary shows only while the other conditions let the thread through.
    for (const Trace::Decision &Each : Traced.Decisions)
      if (Wanted.seeksBoundary() && !Each.IsGuard && Each.Decider &&
          Each.At != Wanted.At && !Met[Each.At] &&
          !isFloat(Ptx.Code[Each.At].Of) && Wishes.size() < MostWishes) {
        Met.set(Each.At);
        Wishes.push_back({Each.Decider, holds(Each.Decider)});
      }
    return Demands;
  }

  /// Sets the indices of \p Bits to more than zero, for good.
  void pinIndices(uint8_t Bits) {
    for (const uint32_t Register : seq<uint32_t>(BlockDim))
      if (Bits >> Register & 1) {
        const uint32_t Most =
            Register < BlockIdx ? From.Given.Shape.Block[Register] - 1 : 3;
        apply({Register + 1, std::min<uint32_t>(2 + Random() % 2, Most)});
      }
    Pinned = Bits;
  }

  bool meet(ArrayRef<Demand> Demands, bool Narrowly) {
    Slice All(Traced, to_vector(map_range(concat<const Demand>(Demands, Wishes),
                                          std::mem_fn(&Demand::Node))));
    for (unsigned Round = 0; Round < MostRepairs; ++Round) {
      const auto *Unmet = find_if(
          Demands, [&](Demand Each) { return holds(Each.Node) != Each.Holds; });
      if (Unmet == Demands.end())
        return true;
      const uint32_t Test = testBehind(*Unmet, 0);
      if (!Test ||
          !repair(Test, Demands, All, Narrowly && Unmet == Demands.begin()))
        return false;
    }
    return false;
  }

  /// Gives the load \p Node the least value that upsets none of \p Demands.
  /// Returns whether that is a change.
  bool shrink(uint32_t Node, ArrayRef<Demand> Demands) {
    const Trace::Node &Load = Traced.Nodes[Node];
    if (!Load.Step || Load.Step->Does != Op::Load || From.isFixed(Load.Place) ||
        From.kindAt(Load.Place) > InputKind::Integer)
      return false;
    SmallVector<Change, WarpLanes> Smaller;
    for (const uint64_t Bits :
         seq(std::min<uint64_t>(Current[Node], WarpLanes)))
      Smaller.push_back({Node, Bits});
    Work += Whole.evaluate(Current, Smaller);
    for (const auto [Lane, Each] : enumerate(Smaller))
      if (all_of(Demands, [&](Demand One) {
            return holds(Whole, One.Node, Lane) == One.Holds;
          })) {
        apply(Each);
        return true;
      }
    Work += Whole.evaluate(Current, {});
    return false;
  }

  Solution solution(ArrayRef<Demand> Demands) const {
    Solution Found = {From.Given};
    Launch &Shape = Found.Changed.Shape;
    auto Register = [&](uint32_t Number) { return Lo_32(Current[Number + 1]); };
    for (const unsigned Axis : {2, 1, 0}) {
      Found.Thread =
          Found.Thread * Shape.Block[Axis] + Register(ThreadIdx + Axis);
      Shape.BlockIndex[Axis] = Register(BlockIdx + Axis);
      Shape.Grid[Axis] =
          std::max(Register(GridDim + Axis), Shape.BlockIndex[Axis] + 1);
    }
    // A load whose address has moved must find its value at the new one.
    BitVector Kept(Traced.Nodes.size());
    for (const Demand Each : Demands)
      Kept.set(Each.Node);
    for (const uint32_t Node : reverse(Whole.Nodes)) {
      const Trace::Node &Each = Traced.Nodes[Node];
      if (!Kept[Node] || !Each.Step)
        continue;
      for (const Trace::Argument &Argument : Each.Args)
        Kept.set(Argument.From[0] / 2).set(Argument.From[1] / 2);
      if (!Each.isInput())
        continue;
      const uint64_t Address =
          Each.Place + Whole.argumentOf(Node, 0, 0) - Each.Args[0].Bits;
      const unsigned Bytes = bitsOf(Each.Step->Of) / 8;
      if ((Address != Each.Place || Current[Node] != Each.Bits) &&
          Address % Bytes == 0)
        Found.Changed.Chosen[Address] = {Current[Node], Bytes};
    }
    return Found;
  }

  void apply(Change Made) {
    Work += Whole.evaluate(Current, Made);
    for (const uint32_t Node : Whole.Nodes)
      Current[Node] = Whole.valueOf(Node, 0);
  }

  bool holds(uint32_t Node) const { return holds(Whole, Node, 0); }

private:
  bool isTest(uint32_t Node) const {
    const Instruction *Step = Traced.Nodes[Node].Step;
    return Step && (Step->Does == Op::Compare || Step->IsCondition);
  }

  bool holds(const Slice &In, uint32_t Node, unsigned Lane) const {
    if (!isTest(Node))
      return Lo_32(In.valueOf(Node, Lane));
    return describeComparison(*Traced.Nodes[Node].Step,
                              In.argumentOf(Node, 0, Lane),
                              In.argumentOf(Node, 1, Lane))
        .Holds;
  }

  /// A comparison that stands in the way of an unmet demand; 0 if none is
  /// found.
  uint32_t testBehind(Demand Unmet, unsigned Depth) {
    const Trace::Node &Each = Traced.Nodes[Unmet.Node];
    if (isTest(Unmet.Node))
      return Unmet.Node;
    if (Each.isInput() || Depth > DeepestLogic ||
        !is_contained({Op::And, Op::Or, Op::Xor}, Each.Step->Does))
      return 0;
    SmallVector<Demand, 2> Parts;
    for (const unsigned Which : {0, 1}) {
      const uint32_t Part = Each.Args[Which].From[0] / 2;
      if (Part && (Each.Step->Does == Op::Xor || holds(Part) != Unmet.Holds))
        Parts.push_back({Part, !holds(Part)});
    }
    return Parts.empty()
               ? 0
               : testBehind(Parts[Random() % Parts.size()], Depth + 1);
  }

  std::optional<Domain> domainOf(const Trace::Node &Given) const {
    if (!Given.Step && Pinned >> Given.Place & 1)
      return std::nullopt;
    return Domain::ofInput(Given, From);
  }

  /// Flips \p Test by the change that upsets the fewest demands.
  bool repair(uint32_t Test, ArrayRef<Demand> Demands, Slice &All,
              bool Narrowly) {
    Slice Computing(Traced, Test);
    std::vector<uint32_t> Inputs;
    copy_if(Computing.Nodes, std::back_inserter(Inputs), [&](uint32_t Node) {
      return Traced.Nodes[Node].isInput() && domainOf(Traced.Nodes[Node]);
    });
    llvm::shuffle(Inputs.begin(), Inputs.end(), Random);
    SmallVector<Attempt> Attempts;
    for (const uint32_t Each : ArrayRef(Inputs).take_front(MostInputsTried))
      append_range(Attempts,
                   searchAlong(Traced, Computing, Current, Each,
                               *domainOf(Traced.Nodes[Each]), Narrowly, Work));
    if (Attempts.empty())
      return false;

    Work += All.evaluate(
        Current, to_vector(map_range(Attempts, std::mem_fn(&Attempt::Made))));
    auto Cost = [&](unsigned Lane) {
      const Attempt &Each = Attempts[Lane];
      auto IsUpset = [&](Demand One) {
        return holds(All, One.Node, Lane) != One.Holds;
      };
      return std::tuple(!Each.Flips, count_if(Demands, IsUpset),
                        count_if(Wishes, IsUpset), Each.Flips ? 0 : Each.Apart);
    };
    unsigned Cheapest = 0;
    for (unsigned Lane = 1; Lane < Attempts.size(); ++Lane)
      if (Cost(Lane) < Cost(Cheapest))
        Cheapest = Lane;
    apply(Attempts[Cheapest].Made);
    return true;
  }

  const Trace &Traced;
  const InputMemory &From;
  std::mt19937_64 Random;
  uint64_t &Work;
  std::vector<uint64_t> Current; ///< By node.
  Slice Whole;
  uint8_t Pinned = 0;
  std::vector<Demand> Wishes; ///< Kept where there is a choice.
};

} // namespace

SmallVector<Solution, 2> solve(const Program &Ptx, const FlowGraph &Flow,
                               const Trace &Traced, const InputMemory &From,
                               Goal Wanted, unsigned Attempt, uint64_t &Work) {
  Solver Search(Traced, From, mix(Wanted.At, Attempt), Work);
  std::vector<Demand> Demands = Search.demandsFor(Ptx, Flow, Wanted);
  SmallVector<Solution, 2> Found;
  // If the indices cannot all be large at once, some may be.
  Search.pinIndices(Wanted.Indices & (Attempt ? 0b101010 >> Attempt % 2 : ~0));
  while (!Demands.empty() && Found.size() < 1U + Wanted.seeksBoundary() &&
         Search.meet(Demands, Wanted.seeksBoundary() && Attempt != 2)) {
    Found.push_back(Search.solution(Demands));
    Demands.front().Holds = !Demands.front().Holds;
  }
  return Found;
}

std::optional<Solution> solveAfter(const Program &Ptx, const FlowGraph &Flow,
                                   const Trace &Traced, const InputMemory &From,
                                   size_t Visit, Change Made, uint64_t &Work) {
  Solver Search(Traced, From, /*Seed=*/Visit, Work);
  std::vector<Demand> Demands =
      Search.demandsAt(Ptx, Flow, {Traced.Decisions[Visit].At}, Visit);
  Search.apply(Made);
  Demands.front().Holds = Search.holds(Demands.front().Node);
  if (!Search.meet(Demands, /*Narrowly=*/false))
    return std::nullopt;
  return Search.solution(Demands);
}

std::optional<Solution> shrinkAddress(const Trace &Traced,
                                      const InputMemory &From, uint32_t At,
                                      uint64_t &Work) {
  std::vector<Demand> SameWay;
  for (const Trace::Decision &Each : Traced.Decisions)
    if (Each.IsGuard && Each.Decider)
      SameWay.push_back({Each.Decider, Each.Holds});
  Solver Search(Traced, From, /*Seed=*/0, Work);
  const Slice Address(Traced, Traced.AddressNodes[At]);
  bool HasChanged = false;
  for (const uint32_t Node :
       ArrayRef(Address.Nodes).take_front(MostNodesShrunk))
    HasChanged |= Search.shrink(Node, SameWay);
  if (!HasChanged)
    return std::nullopt;
  // The solution has only the inputs that lead to a demand.
  SameWay.push_back({Traced.AddressNodes[At]});
  return Search.solution(SameWay);
}

} // namespace regtrim::emu
