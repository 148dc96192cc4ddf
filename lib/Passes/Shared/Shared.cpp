// shared: moves long-lived values from registers to shared memory.
//
//   float sum = 0;   ->   __shared__ float sum_slots[128];
//                         volatile float& sum = sum_slots[slot];
//                         sum = 0;
//
// The thread is the last index, so a warp touches each bank once. Legal because
// no other thread uses the slot, __launch_bounds__ refuses a block with more
// threads than slots, and the function is not recursive. A block-uniform value
// needs one slot, and a barrier that every thread reaches.
#include "SharedSlots.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

using Kind = SharedValue::Kind;

struct Variant {
  StringRef Name;
  bool Arrays = false, Uniforms = false;
  size_t Scalars = 0;
};
constexpr Variant Variants[] = {
    {.Name = "all", .Arrays = true, .Uniforms = true, .Scalars = 4},
    {.Name = "arrays", .Arrays = true},
    {.Name = "uniform", .Uniforms = true},
    {.Name = "scalars", .Scalars = 16},
    {.Name = "scalars:8", .Scalars = 8},
    {.Name = "scalars:4", .Scalars = 4},
    {.Name = "scalars:2", .Scalars = 2},
    {.Name = "scalars:1", .Scalars = 1}};

/// Takes uniform values first, as they cost the least, then arrays.
std::vector<SharedValue> choose(ArrayRef<SharedValue> Values,
                                const Variant &Wanted, SharedSpace &Left,
                                PassContext &Ctx) {
  std::vector<SharedValue> Chosen;
  size_t Scalars = 0;
  for (const Kind Next : {Kind::Uniform, Kind::Array, Kind::Scalar})
    for (const SharedValue &Value : Values) {
      const bool IsWanted = Next == Kind::Uniform ? Wanted.Uniforms
                            : Next == Kind::Array ? Wanted.Arrays
                                                  : Scalars < Wanted.Scalars;
      const int Copies = Next == Kind::Uniform ? 1 : Left.Threads;
      if (Value.Is != Next || !IsWanted || !Copies ||
          any_of(Chosen, [&](const SharedValue &Earlier) {
            return Earlier.Variable == Value.Variable;
          }))
        continue;
      const auto Bytes = static_cast<int>(alignTo(Value.Bytes * Copies, 8));
      if (Bytes > Left.Bytes) {
        Ctx.refuse(Value.Variable->Offset,
                   "'" + Value.Variable->name() +
                       "' needs more shared memory than the block can spare");
        continue;
      }
      Left.Bytes -= Bytes;
      Scalars += Next == Kind::Scalar;
      Chosen.push_back(Value);
    }
  sort(Chosen, [](const SharedValue &A, const SharedValue &B) {
    return A.Variable->Offset < B.Variable->Offset;
  });
  return Chosen;
}

bool followsDirectly(const SharedValue &First, const SharedValue &Second) {
  const Block &Scope = *First.Variable->Scope;
  return Second.Is == Kind::Uniform &&
         Scope.indexAt(Second.Variable->Offset) ==
             Scope.indexAt(First.Variable->Offset) + 1;
}

} // namespace

void proposeShared(PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  if (!Ctx.accepts(checkFitForSlots(Ctx)))
    return;
  std::vector<SharedValue> Values = findSharedValues(Ctx);
  dropResizable(Values, Ctx);
  const std::optional<SharedSpace> Space =
      Values.empty() ? std::nullopt : findSharedSpace(Ctx);
  if (!Space || !Ctx.accepts(Space->MayGrow))
    return;

  size_t MostScalars = 0;
  for (const Variant &Each : Variants) {
    SharedSpace Left = *Space;
    const std::vector<SharedValue> Chosen = choose(Values, Each, Left, Ctx);
    // A part of `scalars` must leave something out.
    if (Chosen.empty() ||
        (Each.Name.contains(':') && Chosen.size() == MostScalars))
      continue;
    if (Each.Name == "scalars")
      MostScalars = Chosen.size();
    SlotWriter Writer(Function, *Space);
    SmallVector<StringRef> Names;
    bool PerThread = false;
    for (const auto [Index, Value] : enumerate(Chosen)) {
      Writer.move(Value, Index + 1 < Chosen.size() &&
                             followsDirectly(Value, Chosen[Index + 1]));
      Names.push_back(Value.Variable->name());
      PerThread |= Value.Is != Kind::Uniform;
    }
    Ctx.propose(Each.Name,
                (Names.size() > 4 ? counted(Names.size(), "variable")
                                  : join(Names, ", ")) +
                    " in shared memory",
                Writer.Edits,
                {.IsDefault = true,
                 .NeedsBoundedBlock = PerThread,
                 .SharedBytes = Space->Bytes - Left.Bytes});
  }
}

} // namespace regtrim
