// A made-up launch: one block, and memory whose contents appear when they are
// first read. Both builds of a kernel see the same.
#pragma once

#include "History.h"
#include "llvm/ADT/DenseMap.h"

namespace regtrim::emu {

/// A later kind replaces an earlier one, since floats and pointers also go
/// through integer instructions.
enum class InputKind : uint8_t {
  Unknown,
  Integer,
  Half,
  BFloat,
  Float,
  Double,
  Pointer
};
InputKind kindOfType(Type Of);
/// The float type of a kind that has one.
std::optional<Type> floatTypeOf(InputKind Kind);

/// By register, how many instructions write it.
std::vector<unsigned> countWrites(const Program &Ptx);

/// What kind of value each load instruction reads. PTX often does not say, so
/// it is learnt from what the kernel does with the value. A load has a slot for
/// its low 32 bits, and the next for its high.
class InputKinds {
public:
  /// Returns the slot of the first instruction.
  History addSlots(const Program &Ptx);

  InputKind of(History Slot) const { return Kinds[Slot - history::FirstSlot]; }
  /// Whether the load has one address for all threads and turns of a loop, so
  /// that it reads a setting such as a size, and not an element of an array.
  bool isSetting(History Slot) const {
    return IsSetting[(Slot - history::FirstSlot) / 2];
  }
  bool isCompareAndSwap(History Slot) const {
    return IsCompareAndSwap[(Slot - history::FirstSlot) / 2];
  }
  void learn(ValueHistory Used, InputKind As);
  /// Until pointers are known, arrays overlap and their values seem to be of
  /// each other's kinds. So if any was found since \p Earlier, only that is
  /// kept.
  void keepOnlyNewPointers(const InputKinds &Earlier);
  /// Grows whenever values that were made up earlier turn out to be unsuitable.
  unsigned version() const { return Version; }

private:
  std::vector<InputKind> Kinds;
  std::vector<bool> IsSetting, IsCompareAndSwap;
  unsigned Version = 0;
};

using Dim3 = std::array<uint32_t, 3>;
inline uint32_t volume(const Dim3 &Of) { return Of[0] * Of[1] * Of[2]; }

struct Launch {
  Dim3 Grid = {1, 1, 1}, Block = {1, 1, 1}, BlockIndex = {};
  uint32_t DynamicShared = 0;
  /// Whether real launches have this shape, or it is a guess.
  bool BlockIsKnown = false;
  /// Threads that share nothing need not all run.
  uint32_t FirstThread = 0, Threads = 1;

  /// The value of a LaunchRegister.
  uint32_t registerValue(uint32_t Number, uint32_t Thread) const;
};

struct ValueRanges {
  struct Range {
    int64_t Low = 0, End = 1; ///< If they are equal, any bits.
    int64_t Unit = 1; ///< What a value from that range is multiplied by.
    /// Whether values with few digits are as likely as those with many.
    bool IsLogarithmic = false;
  };
  Range Settings, Elements; ///< For integers.
  Range Exponents;
  bool FloatsHaveSigns = false;
  bool FloatsArePowersOfTwo = false;
  uint8_t ZerosInEight = 0; ///< The share of floats that are zero.
  /// What a compare-and-swap is the first to read is zero.
  bool LocksAreFree = false;
  /// Half of the integer elements are one of these, if there are any.
  llvm::ArrayRef<int64_t> SoughtElements;
};

/// Eight aligned bytes.
struct Cell {
  uint64_t Bits = 0;
  std::array<History, 2> Came = {history::Undefined, history::Undefined};
  uint8_t Known = 0; ///< A bit for each byte that has a value.
};

/// The bits of a cell, or its bytes, that an access covers.
uint64_t bitMask(uint64_t Address, unsigned Bytes);
uint8_t byteMask(uint64_t Address, unsigned Bytes);

struct Input {
  struct ChosenValue {
    uint64_t Bits = 0;
    unsigned Bytes = 0;
    bool IsFixed = false; ///< Every real launch has it.
  };

  Launch Shape;
  ValueRanges Ranges;
  uint64_t Seed = 0;
  /// Values that are not left to chance, by their address.
  std::map<uint64_t, ChosenValue> Chosen;
};

/// The memory of an Input, as far as any run has read it.
class InputMemory {
public:
  InputMemory(const Input &Given, const InputKinds &Kinds)
      : Given(Given), Kinds(Kinds) {}

  /// The cell, with the bytes at \p Address filled in. \p Slot is that of the
  /// load, and absent for SASS.
  const Cell &read(uint64_t Address, unsigned Bytes,
                   std::optional<History> Slot);
  /// By address, for those that were read.
  const llvm::DenseMap<uint64_t, Cell> &cells() const { return Cells; }
  InputKind kindAt(uint64_t Address) const { return KindAt.lookup(Address); }
  bool isFixed(uint64_t Address) const {
    const auto Found = Given.Chosen.find(Address);
    return Found != Given.Chosen.end() && Found->second.IsFixed;
  }
  /// Where the pointer into the region of \p Address was read.
  std::optional<uint64_t> pointerTo(uint64_t Address) const;

  const Input &Given;

private:
  uint64_t makeUp(uint64_t Address, unsigned Bytes, InputKind Kind,
                  bool IsSetting);
  void fill(Cell &Into, uint64_t Address, unsigned Bytes,
            std::optional<History> Slot);

  const InputKinds &Kinds;
  llvm::DenseMap<uint64_t, Cell> Cells;
  llvm::DenseMap<uint64_t, InputKind> KindAt;
  llvm::DenseMap<uint64_t, uint64_t> PointerByRegion;
};

/// Where a made-up pointer points within its region: far from both ends.
constexpr uint64_t PointerOffset = 1ULL << (RegionBits - 1);

} // namespace regtrim::emu
