// Decodes the opcodes and the control bits of machine code.
// NVIDIA does not document the encoding. The control bits are as in Jia et al.,
// "Dissecting the NVIDIA Volta GPU Architecture via Microbenchmarking" (2018).
// The counts of work only steer a choice, and are never shown.
#include "regtrim/Toolchain/MachineCode.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"

#include <array>

using namespace llvm;

namespace regtrim {
namespace {

constexpr size_t InstructionBytes = 16, Scoreboards = 6;

enum Opcode : uint16_t {
  Nop = 0x118,
  Branch = 0x147,
  LoadGeneric = 0x180,
  LoadGlobal = 0x181,
  LoadLocal = 0x183,
  LoadShared = 0x184,
  StoreLocal = 0x187,
  StoreShared = 0x188,
};

struct Instruction {
  explicit Instruction(StringRef Bytes)
      : Does(support::endian::read16le(Bytes.begin()) & 0x1ff),
        Width((support::endian::read16le(Bytes.begin() + 8) >> 9) & 7),
        Control(support::endian::read64le(Bytes.begin() + 8) >> 41) {}

  /// The scoreboard that tells when its result is there; past the last if none.
  size_t signals() const { return (Control >> 5) & 7; }
  bool waitsFor(size_t Scoreboard) const {
    return (Control >> (11 + Scoreboard)) & 1;
  }

  /// What a load or a store moves.
  int bytes() const { return Width < 4 ? 1 << (Width / 2) : 1 << (Width - 2); }

  uint16_t Does, Width;
  uint64_t Control;
};

} // namespace

void countWork(StringRef Instructions, StaticWork &Into) {
  // A function ends in a branch to itself, and padding.
  if (Instructions.size() < InstructionBytes ||
      !is_contained(
          {Nop, Branch},
          Instruction(Instructions.take_back(InstructionBytes)).Does)) {
    Into.Instructions +=
        static_cast<int>(Instructions.size() / InstructionBytes);
    return;
  }
  int Waits = 0;
  std::array<int, Scoreboards> ArrivesAfter = {};
  for (; Instructions.size() >= InstructionBytes;
       Instructions = Instructions.drop_front(InstructionBytes)) {
    const Instruction Next(Instructions);
    for (const auto [Scoreboard, Arrival] : enumerate(ArrivesAfter))
      if (Next.waitsFor(Scoreboard))
        Waits = std::max(Waits, Arrival);
    Into.Instructions += Next.Does != Nop;
    Into.ScratchAccesses += is_contained(
        {LoadLocal, LoadShared, StoreLocal, StoreShared}, Next.Does);
    if (Next.Does != LoadGlobal && Next.Does != LoadGeneric)
      continue;
    ++Into.Loads;
    if (Next.signals() < Scoreboards)
      ArrivesAfter[Next.signals()] = Waits + 1;
  }
  Into.LoadWaits += Waits;
}

SpillTraffic countSpills(StringRef Instructions,
                         const std::set<unsigned> &Offsets) {
  SpillTraffic Moved;
  for (const unsigned Offset : Offsets) {
    if (Offset + InstructionBytes > Instructions.size())
      continue;
    const Instruction Spill(Instructions.drop_front(Offset));
    if (Spill.Does == StoreLocal)
      Moved.LocalStores += Spill.bytes();
    else if (Spill.Does == LoadLocal)
      Moved.LocalLoads += Spill.bytes();
    else if (Spill.Does == StoreShared || Spill.Does == LoadShared)
      Moved.Shared += Spill.bytes();
  }
  return Moved;
}

} // namespace regtrim
