// Builds a thread's trace as the interpreter runs it.
#include "Trace.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {

/// Beyond this, values count as fixed and nothing more is listed.
constexpr size_t LongestTrace = 100'000;

Trace::Trace(const Program &Code, const Launch &Shape, uint32_t Thread)
    : Thread(Thread), Nodes(1), AddressNodes(Code.Code.size()),
      Registers(Code.Registers) {
  for (uint32_t Number = 0; Number < LaneId; ++Number)
    Registers[Number] =
        add({.Bits = Shape.registerValue(Number, Thread), .Place = Number})[0];
}

std::array<Trace::Half, 2> Trace::add(const Node &New) {
  if (Nodes.size() == LongestTrace)
    return {};
  const Half Low = 2 * Nodes.size();
  Nodes.push_back(New);
  return {Low, Low + 1};
}

std::array<Trace::Half, 2> Trace::halvesOf(const Operand &Which) const {
  if (!Which.isRegister())
    return {};
  return {Registers[Which.Value],
          Which.IsWide ? Registers[Which.Value + 1] : 0};
}

void Trace::define(const Operand &Result, std::array<Half, 2> As) {
  if (Result.isRegister())
    std::copy_n(As.begin(), 1 + Result.IsWide, &Registers[Result.Value]);
}

void Trace::noteGuard(const Instruction &Step, uint32_t At, bool Holds) {
  if (Decisions.size() < LongestTrace)
    Decisions.push_back({.At = At,
                         .Decider = Registers[Step.Guard.Value] / 2,
                         .Holds = Holds,
                         .IsGuard = true});
}

void Trace::noteArithmetic(const Instruction &Step, uint32_t At,
                           std::array<uint64_t, 3> Args, uint64_t Bits) {
  Node New = {.Step = &Step, .Bits = Bits};
  bool Varies = false;
  for (const auto [Number, Each] : enumerate(Step.Args)) {
    // Undoing the sign is enough, as taking the magnitude twice does no harm.
    New.Args[Number] = {halvesOf(Each),
                        Args[Number] ^
                            (Each.Negate ? signBit(argumentType(Step)) : 0)};
    Varies |= New.Args[Number].From != std::array<Half, 2>{};
  }
  const bool Copies =
      Step.Does == Op::Move && !Step.Args[0].Negate && !Step.Args[0].Absolute;
  const auto Result = !Varies  ? std::array<Half, 2>{}
                      : Copies ? New.Args[0].From
                               : add(New);
  define(Step.Result, Result);
  if (Step.IsCondition && Decisions.size() < LongestTrace)
    Decisions.push_back({.At = At, .Decider = Result[0] / 2});
}

void Trace::noteLoad(const Access &At, uint64_t Base, uint64_t Bits,
                     bool IsInput) {
  AddressNodes[At.By.At] = halvesOf(At.Step.Args[0])[0] / 2;
  if (isGlobal(At.Address) && Accesses.size() < LongestTrace)
    Accesses.push_back({.Address = At.Address, .Of = At.Step.Of});
  const bool IsWide = At.bytes() == 8;
  // What is loaded twice is one input.
  if (IsInput && !Words.contains(At.Address)) {
    const auto Halves = add({.Step = &At.Step,
                             .Args = {{{halvesOf(At.Step.Args[0]), Base}}},
                             .Bits = Bits,
                             .Place = At.Address});
    Words[At.Address] = Halves[0];
    if (IsWide)
      Words[At.Address + 4] = Halves[1];
  }
  const Half Low = Words.lookup(At.Address);
  // A narrow input that is loaded into a wide register brings its sign along.
  const Instruction *First = Nodes[Low / 2].Step;
  const bool Extends =
      First && First->Does == Op::Load && First->Of == At.Step.Of;
  define(At.Step.Result, {Low, IsWide    ? Words.lookup(At.Address + 4)
                               : Extends ? Low + 1
                                         : 0});
}

void Trace::noteStore(const Access &At) {
  AddressNodes[At.By.At] = halvesOf(At.Step.Args[0])[0] / 2;
  if (Decisions.size() < LongestTrace)
    Decisions.push_back({.At = At.By.At});
  if (isGlobal(At.Address) && Accesses.size() < LongestTrace)
    Accesses.push_back(
        {.Address = At.Address, .Of = At.Step.Of, .IsStore = true});
  const auto Halves = At.Step.Does == Op::Store ? halvesOf(At.Step.Args[1])
                                                : std::array<Half, 2>{};
  Words[At.Address] = Halves[0];
  if (At.bytes() == 8)
    Words[At.Address + 4] = Halves[1];
}

} // namespace regtrim::emu
