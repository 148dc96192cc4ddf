// schedule: orders statements so that the fewest values are live, and cuts a
// giant expression into statements.
//
//   a = in[0];                   a = in[0];
//   b = in[1];             ->    c = a * a + x;
//   c = a * a + x;               b = in[1];
//   d = b * b + x;               d = b * b + x;
//
//   out[i] = t1 + t2 + t3 + t4;    ->    double out_sum = t1 + t2;
//                                        out_sum = out_sum + t3 + t4;
//                                        out[i] = out_sum;
//
// Legal because a statement passes only those that it does not depend on, and
// because every operation of a cut expression keeps its operands and its type.
#include "CutSums.h"
#include "Ordering.h"

using namespace llvm;

namespace regtrim {

/// Moves the statements of \p In that must move for it to be in \p Order.
static size_t reorder(const Block &In, ArrayRef<StatementNode> Nodes,
                      ArrayRef<size_t> Order, const SourceText &Source,
                      EditBuilder &Edits) {
  const std::vector<bool> Stays = mostThatCanStay(Nodes, Order);
  SmallVector<Span> Waiting;
  size_t Moved = 0;
  for (const size_t Index : Order) {
    if (Stays[Index] && !Waiting.empty())
      Edits.moveAbove(In, Index, std::exchange(Waiting, {}));
    if (Stays[Index])
      continue;
    Waiting.push_back({withHeading(In.Items[Index], Source).Begin,
                       Source.pastTrailingComment(In.Items[Index].End)});
    ++Moved;
  }
  assert(Waiting.empty() && "the last statement stays");
  return Moved;
}

void proposeSchedule(PassContext &Ctx) {
  if (Ctx.refuseIfUnstructured())
    return;
  const FunctionView &Function = Ctx.Function;
  EditBuilder Edits(Function);
  size_t Moved = 0;
  // A statement that has blocks never moves, so their edits do not overlap.
  for (const Block &In : Function.Blocks.blocks()) {
    const DependenceGraph Graph = dependencesIn(In, Function);
    if (const auto Order = orderWithLessPressure(Graph))
      Moved += reorder(In, Graph.Nodes, *Order, Function.source(), Edits);
  }
  Ctx.propose("order", counted(Moved, "statement") + " moved", Edits);
  proposeCuts(Ctx);
}

} // namespace regtrim
