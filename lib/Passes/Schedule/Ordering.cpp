// Greedy list scheduling, from the top and from the bottom. Then each statement
// goes back to its written place if that costs nothing.
#include "Ordering.h"

#include <numeric>

using namespace llvm;

namespace regtrim {
namespace {

using Order = std::vector<size_t>;

/// The registers that are live, as nodes are taken one by one.
class LiveCount {
public:
  explicit LiveCount(const DependenceGraph &Graph)
      : Graph(Graph), NodesLeft(Graph.Values.size()) {
    for (const StatementNode &Each : Graph.Nodes)
      for (const size_t Value : Each.Values)
        ++NodesLeft[Value];
    for (const HeldValue &Each : Graph.Values) {
      IsLive.push_back(Each.IsLiveAtStart);
      Registers += Each.IsLiveAtStart ? Each.Registers : 0;
    }
  }

  /// By how much the count would grow, and how much that is live it would use.
  std::pair<int, int> effectOf(size_t Next) const {
    int Growth = 0, Used = 0;
    for (const size_t Value : Graph.Nodes[Next].Values) {
      const HeldValue &Each = Graph.Values[Value];
      const bool StaysLive = NodesLeft[Value] > 1 || Each.IsLiveAtEnd;
      Growth += (StaysLive - IsLive[Value]) * Each.Registers;
      Used += IsLive[Value] ? Each.Registers : 0;
    }
    return {Growth, Used};
  }

  void take(size_t Next) {
    Registers += effectOf(Next).first;
    for (const size_t Value : Graph.Nodes[Next].Values)
      IsLive[Value] = --NodesLeft[Value] || Graph.Values[Value].IsLiveAtEnd;
  }

  int Registers = 0;

private:
  const DependenceGraph &Graph;
  std::vector<int> NodesLeft;
  std::vector<bool> IsLive;
};

int peakOf(const DependenceGraph &Graph, ArrayRef<size_t> Taken) {
  LiveCount Live(Graph);
  int Peak = 0;
  for (const size_t Each : Taken) {
    Live.take(Each);
    Peak = std::max(Peak, Live.Registers);
  }
  return Peak;
}

/// Takes next whichever node adds the least, and else the first as written.
Order greedyOrder(const DependenceGraph &Graph) {
  const size_t Count = Graph.Nodes.size();
  std::vector<std::vector<size_t>> Followers(Count);
  std::vector<size_t> WaitsFor(Count);
  std::set<size_t> Ready;
  for (const auto [Number, Each] : enumerate(Graph.Nodes)) {
    for (const size_t Earlier : Each.After)
      Followers[Earlier].push_back(Number);
    WaitsFor[Number] = Each.After.size();
    if (Each.After.empty())
      Ready.insert(Number);
  }
  LiveCount Live(Graph);
  Order Taken;
  while (!Ready.empty()) {
    const size_t Next = *std::ranges::min_element(Ready, {}, [&](size_t Each) {
      const auto [Growth, Used] = Live.effectOf(Each);
      return std::pair(Growth, -Used);
    });
    Ready.erase(Next);
    Live.take(Next);
    Taken.push_back(Next);
    for (const size_t Later : Followers[Next])
      if (!--WaitsFor[Later])
        Ready.insert(Later);
  }
  return Taken;
}

/// The same from the last statement up, which computes a value only once
/// something needs it.
Order greedyOrderFromEnd(const DependenceGraph &Graph) {
  const size_t Last = Graph.Nodes.size() - 1;
  DependenceGraph Mirror = {std::vector<StatementNode>(Last + 1), Graph.Values};
  for (const auto [Number, Each] : enumerate(Graph.Nodes)) {
    Mirror.Nodes[Last - Number].Values = Each.Values;
    for (const size_t Earlier : Each.After)
      Mirror.Nodes[Last - Earlier].After.push_back(Last - Number);
  }
  for (HeldValue &Each : Mirror.Values)
    std::swap(Each.IsLiveAtStart, Each.IsLiveAtEnd);
  const Order Backwards = greedyOrder(Mirror);
  Order Taken;
  for (const size_t Each : reverse(Backwards))
    Taken.push_back(Last - Each);
  return Taken;
}

/// Swaps neighbours back into their written order while no more than \p Peak
/// registers are live. They are out of order, so neither depends on the other.
void restoreOrder(const DependenceGraph &Graph, int Peak, Order &Taken) {
  for (bool Swapped = true; std::exchange(Swapped, false);) {
    LiveCount Live(Graph);
    for (size_t Place = 0; Place + 1 < Taken.size(); ++Place) {
      if (Taken[Place] > Taken[Place + 1] &&
          Live.Registers + Live.effectOf(Taken[Place + 1]).first <= Peak) {
        std::swap(Taken[Place], Taken[Place + 1]);
        Swapped = true;
      }
      Live.take(Taken[Place]);
    }
  }
}

} // namespace

std::optional<Order> orderWithLessPressure(const DependenceGraph &Graph) {
  if (Graph.Nodes.empty())
    return std::nullopt;
  Order Written(Graph.Nodes.size());
  std::iota(Written.begin(), Written.end(), 0);
  Order Best =
      std::ranges::min({greedyOrder(Graph), greedyOrderFromEnd(Graph)}, {},
                       [&](const Order &Each) { return peakOf(Graph, Each); });
  const int Before = peakOf(Graph, Written), After = peakOf(Graph, Best);
  constexpr int FewestSaved = 4, LeastPart = 10;
  if (Before - After < std::max(FewestSaved, Before / LeastPart))
    return std::nullopt;
  restoreOrder(Graph, After, Best);
  return Best;
}

// The heaviest rising subsequence, in which a node that cannot move outweighs
// all that can.
std::vector<bool> mostThatCanStay(ArrayRef<StatementNode> Nodes,
                                  ArrayRef<size_t> Order) {
  const size_t Count = Order.size();
  std::vector<size_t> Weight(Count), Previous(Count, Count);
  for (const size_t Place : seq(Count)) {
    for (const size_t Earlier : seq(Place))
      if (Order[Earlier] < Order[Place] && Weight[Earlier] > Weight[Place]) {
        Weight[Place] = Weight[Earlier];
        Previous[Place] = Earlier;
      }
    Weight[Place] += Nodes[Order[Place]].CanMove ? 1 : Count;
  }
  std::vector<bool> Stays(Count);
  for (size_t Place = Count - 1; Place < Count; Place = Previous[Place])
    Stays[Order[Place]] = true;
  return Stays;
}

} // namespace regtrim
