// The memory of one run: what the block has stored, on top of the input. It
// notices races and accesses outside an array.
#pragma once

#include "Outcome.h"
#include "llvm/ADT/DenseSet.h"

#include <deque>

namespace regtrim::emu {

struct Access {
  const Instruction &Step;
  Event By;
  uint64_t Address = 0;
  /// How many barriers the block has passed, and the thread's warp.
  uint32_t BlockPhase = 0, WarpPhase = 0;
  std::optional<History> Slot; ///< In InputKinds, if this is PTX.

  unsigned bytes() const { return bitsOf(Step.Of) / 8; }
};

/// Whether the address outlives the launch.
constexpr bool isGlobal(uint64_t Address) {
  return Address < SharedWindow ||
         Address >> RegionBits > ParameterAddress >> RegionBits;
}

class Memory {
public:
  /// Variables with no initialiser are made up, except for \p ZeroVariables.
  Memory(const Program &Code, InputMemory &Given,
         const llvm::DenseSet<uint64_t> &ZeroVariables, bool ChecksAccesses,
         Outcome &Into);

  /// The aligned generic address that a thread means by \p Base.
  uint64_t resolve(const Instruction &Step, uint64_t Base, Event By);

  Value load(const Access &At);
  void store(const Access &At, Value What);
  /// Returns the old value.
  Value update(const Access &At, Value Operand, uint64_t Replacement);

  /// Whether a load from \p Address would read a made-up value.
  bool holdsInput(uint64_t Address) const;
  size_t size() const { return Cells.size(); }
  void listStores();

private:
  struct Touch {
    uint32_t BlockPhase = 0, WarpPhase = 0, At = 0;
    uint16_t Thread = 0;
    uint8_t Bytes = 0; ///< None if there was no such access.
    bool IsOrdered = false;
  };
  struct WordState {
    Touch Write;
    std::array<Touch, 2> Reads;
    uint64_t Addends = 0, Time = 0;
  };
  struct CellState {
    Cell Now;
    uint8_t Written = 0, ReadOnly = 0;
    std::array<WordState, 2> Words;
  };

  CellState &cellOf(const Access &At);
  Value read(const Access &At, CellState &From);
  void fetch(const Access &At, Cell &Into);
  void write(const Access &At, CellState &To, Value What);
  void checkBounds(const Access &At);
  void addLocalContents(uint64_t Key, const CellState &Of);
  void checkRace(const Access &At, const Touch &Earlier);
  const Variable *variableAt(uint64_t Address) const;

  const Program &Code;
  InputMemory &Given;
  const bool ChecksAccesses;
  Outcome &Result;
  /// Those whose contents are not made up, by their region.
  llvm::DenseMap<uint64_t, const Variable *> Variables;
  /// Of all variables, by their region; 0 for an array with no size.
  llvm::DenseMap<uint64_t, uint64_t> Sizes;
  llvm::DenseMap<uint64_t, uint32_t> CellNumbers;
  std::deque<CellState> Cells;
  uint64_t Clock = 0;
};

} // namespace regtrim::emu
