// Finds and evaluates the part of a trace that some values depend on.
#include "Slice.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {

Slice::Slice(const Trace &Traced, ArrayRef<uint32_t> Roots)
    : Traced(Traced), PlaceOf(Traced.Nodes.size()) {
  BitVector Needed(Traced.Nodes.size());
  for (SmallVector<uint32_t> Work(Roots); !Work.empty();) {
    const uint32_t Node = Work.pop_back_val();
    if (!Node || Needed[Node])
      continue;
    Needed.set(Node);
    if (!Traced.Nodes[Node].isInput())
      for (const Trace::Argument &Each : Traced.Nodes[Node].Args)
        append_values(Work, Each.From[0] / 2, Each.From[1] / 2);
  }
  append_range(Nodes, Needed.set_bits());
}

uint64_t Slice::valueOf(uint32_t Node, unsigned Lane) const {
  return PlaceOf[Node] ? Values[PlaceOf[Node] - 1][Lane] : Current[Node];
}

uint64_t Slice::argumentOf(uint32_t Node, unsigned Which, unsigned Lane) const {
  const Trace::Node &Of = Traced.Nodes[Node];
  const Trace::Argument &Argument = Of.Args[Which];
  auto Half = [&](unsigned Number) {
    const Trace::Half From = Argument.From[Number];
    return Lo_32(From ? valueOf(From / 2, Lane) >> 32 * (From % 2)
                      : Argument.Bits >> 32 * Number);
  };
  return withModifiers(Make_64(Half(1), Half(0)), Of.Step->Args[Which],
                       argumentType(*Of.Step));
}

uint64_t Slice::evaluate(ArrayRef<uint64_t> Now, ArrayRef<Change> Changes) {
  assert(Changes.size() <= WarpLanes);
  Current = Now;
  Values.clear();
  Arguments In = {};
  for (const uint32_t Node : Nodes) {
    const Trace::Node &Each = Traced.Nodes[Node];
    const bool IsReached =
        Each.isInput()
            ? any_of(Changes, [&](Change One) { return One.Node == Node; })
            : any_of(Each.Args, [&](const Trace::Argument &Argument) {
                return PlaceOf[Argument.From[0] / 2] ||
                       PlaceOf[Argument.From[1] / 2];
              });
    PlaceOf[Node] = 0;
    if (!IsReached)
      continue;
    Lanes Out = {};
    for (const auto [Lane, One] : enumerate(Changes))
      if (Each.isInput())
        Out[Lane] = One.Node == Node ? One.Bits : Current[Node];
      else
        for (unsigned Which = 0; Which < In.size(); ++Which)
          In[Which][Lane] = Each.Step->Args[Which].exists()
                                ? argumentOf(Node, Which, Lane)
                                : 0;
    if (!Each.isInput())
      emu::evaluate(*Each.Step, In, Changes.size(), Out);
    Values.push_back(Out);
    PlaceOf[Node] = Values.size();
  }
  return Nodes.size() + Values.size() * Changes.size();
}

} // namespace regtrim::emu
