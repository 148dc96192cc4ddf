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
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

using Kind = SharedValue::Kind;

struct Variant {
  StringRef Name;
  bool Arrays, Uniforms;
  size_t Scalars;
};

/// Takes uniform values first, as they cost the least, then arrays.
std::vector<SharedValue> choose(ArrayRef<SharedValue> Values,
                                const Variant &Wanted, Room &Left, Site &At) {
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
        At.refuse(Value.Variable->Offset,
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
  const Block &Home = *First.Variable->Home;
  return Second.Is == Kind::Uniform &&
         Home.indexAt(Second.Variable->Offset) ==
             Home.indexAt(First.Variable->Offset) + 1;
}

} // namespace

void proposeShared(Site &At) {
  const FunctionView &Function = At.Function;
  if (refuseIfUnfitForSlots(At))
    return;
  std::vector<SharedValue> Values = findSharedValues(At);
  erase_if(Values, [&](const SharedValue &Each) {
    return refuseIfResizable(*Each.Variable, At);
  });
  const std::optional<Room> Space =
      Values.empty() ? std::nullopt : findRoom(At);
  if (!Space)
    return;
  if (Space->WhyNoBytes)
    return At.refuse(*Space->WhyNoBytes);

  for (const Variant &Each :
       {Variant{"all", true, true, 4}, Variant{"arrays", true, false, 0},
        Variant{"uniform", false, true, 0},
        Variant{"scalars", false, false, 16}}) {
    Room Left = *Space;
    const std::vector<SharedValue> Chosen = choose(Values, Each, Left, At);
    if (Chosen.empty())
      continue;
    SlotWriter Writer(Function, *Space);
    SmallVector<StringRef> Names;
    bool PerThread = false;
    for (const auto [Index, Value] : enumerate(Chosen)) {
      Writer.move(Value, Index + 1 < Chosen.size() &&
                             followsDirectly(Value, Chosen[Index + 1]));
      Names.push_back(Value.Variable->name());
      PerThread |= Value.Is != Kind::Uniform;
    }
    At.propose(Each.Name,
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
