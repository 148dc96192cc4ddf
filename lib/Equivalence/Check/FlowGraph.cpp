// Walks the control flow of translated PTX.
#include "FlowGraph.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {

FlowGraph::FlowGraph(const Program &Ptx)
    : Ptx(Ptx), ForwardPredecessors(Ptx.Code.size()) {
  struct Visit {
    uint32_t At;
    SmallVector<uint32_t, 2> Left;
  };
  BitVector Seen(Ptx.Code.size()), OnPath(Ptx.Code.size());
  std::vector<Visit> Path;
  auto Enter = [&](uint32_t At) {
    Seen.set(At);
    OnPath.set(At);
    Path.push_back({At, successors(At, /*Passes=*/true)});
    append_range(Path.back().Left, successors(At, /*Passes=*/false));
  };
  for (Enter(0); !Path.empty();) {
    if (Path.back().Left.empty()) {
      OnPath.reset(Path.back().At);
      Path.pop_back();
      continue;
    }
    const uint32_t Next = Path.back().Left.pop_back_val();
    if (!OnPath[Next])
      ForwardPredecessors[Next].push_back(Path.back().At);
    if (!Seen[Next])
      Enter(Next);
  }
}

SmallVector<uint32_t, 2> FlowGraph::successors(uint32_t At, bool Passes) const {
  const Instruction &Step = Ptx.Code[At];
  SmallVector<uint32_t, 2> Next;
  if (Passes && Step.Does == Op::Branch)
    Next.push_back(Step.Target);
  const bool GoesOn =
      !Passes ? Step.Guard.exists()
      : Step.Does == Op::Branch
          ? Ptx.JumpTargets.contains(At + 1)
          : !is_contained({Op::Jump, Op::Exit, Op::Trap}, Step.Does);
  if (GoesOn && At + 1 < Ptx.Code.size())
    Next.push_back(At + 1);
  return Next;
}

BitVector FlowGraph::reachable(function_ref<bool(uint32_t, bool)> MayGo) const {
  BitVector Reached(Ptx.Code.size());
  for (SmallVector<uint32_t> Work = {0}; !Work.empty();) {
    const uint32_t At = Work.pop_back_val();
    if (Reached[At])
      continue;
    Reached.set(At);
    for (const bool Passes : {false, true})
      if (MayGo(At, Passes))
        append_range(Work, successors(At, Passes));
  }
  return Reached;
}

BitVector FlowGraph::leadingTo(BitVector Targets,
                               const BitVector &Avoided) const {
  for (auto Work = to_vector(Targets.set_bits()); !Work.empty();)
    for (const uint32_t Each : ForwardPredecessors[Work.pop_back_val()])
      if (!Targets[Each] && (Avoided.empty() || !Avoided[Each])) {
        Targets.set(Each);
        Work.push_back(Each);
      }
  return Targets;
}

} // namespace regtrim::emu
