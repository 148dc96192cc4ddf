// Joins programs end to end, and renumbers what they refer to.
#include "regtrim/Equivalence/Relaunch.h"

#include "regtrim/Support/Error.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {

static Error checkThreadsWorkAlone(const Program &Kernel) {
  auto Cooperates = [](const Instruction &Step) {
    return is_contained({Op::Shuffle, Op::Ballot, Op::Match, Op::Reduce,
                         Op::Barrier, Op::Arrive},
                        Step.Does) ||
           Step.Where == Space::Shared;
  };
  if (!Kernel.SharedArrays.empty() || Kernel.DynamicShared ||
      any_of(Kernel.Code, Cooperates))
    return failure("its launches have changed, and its threads work together");
  return Error::success();
}

static void appendCode(const Program &Part, Program &Whole) {
  const auto Start = static_cast<uint32_t>(Whole.Code.size());
  // PTX jumps to the number of an instruction, and machine code to an address.
  const uint64_t FirstAddress = std::max<uint64_t>(
      Start,
      Whole.JumpTargets.empty() ? 0 : Whole.JumpTargets.rbegin()->first + 1);
  for (Instruction Step : Part.Code) {
    Step.Origin += Whole.Origins.size();
    if (Step.Does == Op::Branch)
      Step.Target += Start;
    if (Step.Does == Op::Jump)
      Step.Offset += static_cast<int64_t>(FirstAddress);
    Whole.Code.push_back(Step);
  }
  append_range(Whole.Origins, Part.Origins);
  for (const auto [Address, Target] : Part.JumpTargets)
    Whole.JumpTargets[FirstAddress + Address] = Start + Target;
  Whole.Registers = std::max(Whole.Registers, Part.Registers);
}

static Program withoutCode(Program Kernel) {
  Kernel.Code.clear();
  Kernel.Origins.clear();
  Kernel.JumpTargets.clear();
  return Kernel;
}

Expected<Program> inSmallerBlocks(Program Kernel, BlockCut Cut) {
  if (Error Failed = checkThreadsWorkAlone(Kernel))
    return Failed;
  // Copies of the launch's registers take their place.
  const uint32_t Copies = Kernel.Registers;
  for (Instruction &Step : Kernel.Code)
    for (Operand &Each : Step.Args)
      if (Each.isRegister() && Each.Value < LaneId &&
          Cut.byAxis()[Each.Value % 3] > 1)
        Each.Value += Copies;

  Program Whole = withoutCode(Kernel);
  Whole.Registers += LaneId + 1;
  Whole.Origins.push_back({.Text = "the indices in a smaller block"});
  auto Emit = [&](Op Does, Operand Result, Operand A, Operand B) {
    Whole.Code.push_back({.Does = Does, .Result = Result, .Args = {A, B}});
  };
  for (const auto [Axis, Pieces] : enumerate(Cut.byAxis())) {
    auto Old = [&](uint32_t First) { return Operand::reg(First + Axis); };
    auto New = [&](uint32_t First) { return Old(Copies + First); };
    if (Pieces == 1)
      continue;
    const Operand Factor = Operand::immediate(Pieces),
                  Piece = Operand::reg(Copies + LaneId);
    Emit(Op::Divide, New(BlockDim), Old(BlockDim), Factor);
    Emit(Op::Multiply, New(GridDim), Old(GridDim), Factor);
    Emit(Op::Remainder, New(ThreadIdx), Old(ThreadIdx), New(BlockDim));
    Emit(Op::Divide, Piece, Old(ThreadIdx), New(BlockDim));
    Emit(Op::Multiply, New(BlockIdx), Old(BlockIdx), Factor);
    Emit(Op::Add, New(BlockIdx), New(BlockIdx), Piece);
  }
  appendCode(Kernel, Whole);
  return Whole;
}

/// Each kernel has its own bank of the compiler's constants, at one address.
static void moveConstants(Program &Part, uint32_t By) {
  if (Part.ConstantAliases.empty())
    return;
  for (ConstantAlias &Each : Part.ConstantAliases)
    Each.Constant.Begin += By;
  for (Instruction &Step : Part.Code)
    if (Step.Does == Op::Load && Step.Where == Space::Constant)
      Step.Offset += By;
}

Expected<Program> inSequence(ArrayRef<Program> Kernels) {
  constexpr unsigned ConstantBits = 26;
  Program Whole = withoutCode(Kernels.front());
  Whole.ConstantAliases.clear();
  for (const auto [Number, Kernel] : enumerate(Kernels)) {
    if (Error Failed = checkThreadsWorkAlone(Kernel))
      return Failed;
    if (Kernel.Parameters != Whole.Parameters ||
        Kernel.LocalArrays != Whole.LocalArrays ||
        Kernel.FrameObjects != Whole.FrameObjects)
      return failure("the kernels that it has become differ in their "
                     "parameters or their private arrays");
    for (Instruction &Step : Whole.Code)
      if (Step.Does == Op::Exit) {
        Step.Does = Op::Branch;
        Step.Target = Whole.Code.size();
      }
    Program Part = Kernel;
    // A warp would wait for lanes that have gone on to the next kernel.
    for (Instruction &Step : Part.Code)
      if (Step.Does == Op::WarpSync)
        Step.Args[0] = Operand::immediate(0);
    moveConstants(Part, Number << ConstantBits);
    appendCode(Part, Whole);
    append_range(Whole.ConstantAliases, Part.ConstantAliases);
    for (const Variable &Each : Part.Variables)
      if (!std::ranges::count(Whole.Variables, Each.Symbol, &Variable::Symbol))
        Whole.Variables.push_back(Each);
  }
  return Whole;
}

} // namespace regtrim::emu
