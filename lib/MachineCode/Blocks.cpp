// Divides a listing at its jumps and their targets.
#include "regtrim/MachineCode/Blocks.h"

using namespace llvm;

namespace regtrim {

BlockGraph::BlockGraph(const SassListing &Listing) {
  const std::vector<SassInstruction> &Code = Listing.Code;
  BitVector Leads(Code.size() + 1);
  for (const SassFunction &Each : Listing.Functions)
    Leads.set(Each.Begin);
  for (const auto [Number, Each] : enumerate(Code)) {
    for (const size_t Target : Each.Targets)
      Leads.set(Target);
    if (!Each.Targets.empty() || !Each.FallsThrough || Each.Opcode == "RET")
      Leads.set(Number + 1);
  }
  for (size_t Number = 0; Number < Code.size(); ++Number) {
    if (Leads[Number])
      Blocks.push_back({Number});
    Blocks.back().End = Number + 1;
    BlockOf.push_back(Blocks.size() - 1);
  }
  for (const auto [Number, Each] : enumerate(Blocks)) {
    const SassInstruction &Last = Code[Each.End - 1];
    if (Last.FallsThrough && Each.End < Listing.Functions[Last.Function].End)
      Each.Next.push_back(Number + 1);
    for (const size_t Target : Last.Targets)
      Each.Next.push_back(BlockOf[Target]);
    for (const size_t Next : Each.Next)
      Blocks[Next].Previous.push_back(Number);
  }
}

// A loop is a set of blocks that all reach each other. With the edges into its
// entries cut, the loops that remain are those inside it.
BitVector BlockGraph::loopAround(size_t Inner) const {
  BitVector Loop(Blocks.size()), Region(Blocks.size(), true);
  auto Reached = [&](SmallVector<size_t, 2> Block::*Edges) {
    BitVector Seen(Blocks.size());
    for (std::vector<size_t> Pending = {Inner}; !Pending.empty();) {
      const size_t From = Pending.back();
      Pending.pop_back();
      for (const size_t To : Blocks[From].*Edges)
        if (Region[To] && !Seen[To]) {
          Seen.set(To);
          Pending.push_back(To);
        }
    }
    return Seen;
  };
  while (Region[Inner]) {
    BitVector Cycle = Reached(&Block::Next);
    Cycle &= Reached(&Block::Previous);
    if (Cycle.none())
      break;
    Region = Loop = Cycle;
    for (const size_t Each : Loop.set_bits())
      if (any_of(Blocks[Each].Previous,
                 [&](size_t From) { return !Loop[From]; }))
        Region.reset(Each);
    if (Region == Loop)
      break;
  }
  return Loop;
}

} // namespace regtrim
