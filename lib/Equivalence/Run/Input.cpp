// Makes up the values of a kernel's parameters and of the memory behind them.
#include "Input.h"

#include "regtrim/MachineCode/Symbol.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

constexpr uint64_t FirstPointerRegion = 16, FirstVariableRegion = 1 << 21,
                   RegionCount = 1 << 23;

int64_t pick(ValueRanges::Range From, uint64_t Random) {
  if (From.Low == From.End)
    return static_cast<int64_t>(Random ^ Random << 32);
  uint64_t Width = From.End - From.Low;
  if (From.IsLogarithmic)
    Width >>= mix(Random, 2) % bit_width(Width);
  return From.Unit * (From.Low + static_cast<int64_t>(Random % Width));
}

/// nvcc puts a hash of the file's path in the names of file-local variables.
/// Unlike stableName, this tells apart the namesakes in one function.
std::string withoutFileHashes(StringRef Symbol) {
  Symbol = withoutModulePrefix(Symbol);
  std::string Plain;
  while (!Symbol.empty()) {
    const StringRef Digits = Symbol.take_while(isDigit);
    const StringRef Name = Symbol.substr(Digits.size());
    size_t Length = 0;
    if (!Digits.getAsInteger(10, Length) &&
        (Name.starts_with("_INTERNAL_") || Name.starts_with("_GLOBAL__N_"))) {
      Symbol = Name.substr(Length);
    } else {
      Plain += Symbol.front();
      Symbol = Symbol.drop_front();
    }
  }
  return Plain;
}

} // namespace

uint64_t addressOfVariable(StringRef Symbol) {
  const uint64_t Region =
      FirstVariableRegion + xxh3_64bits(withoutFileHashes(Symbol)) %
                                (RegionCount - FirstVariableRegion);
  return Region << RegionBits | PointerOffset;
}

InputKind kindOfType(Type Of) {
  return Of == Type::F64    ? InputKind::Double
         : Of == Type::F32  ? InputKind::Float
         : Of == Type::F16  ? InputKind::Half
         : Of == Type::BF16 ? InputKind::BFloat
                            : InputKind::Integer;
}

std::optional<Type> floatTypeOf(InputKind Kind) {
  for (const Type Each : {Type::F16, Type::BF16, Type::F32, Type::F64})
    if (kindOfType(Each) == Kind)
      return Each;
  return std::nullopt;
}

std::vector<unsigned> countWrites(const Program &Ptx) {
  std::vector<unsigned> Writes(Ptx.Registers);
  for (const Instruction &Step : Ptx.Code)
    if (Step.Result.isRegister())
      ++Writes[Step.Result.Value];
  return Writes;
}

History InputKinds::addSlots(const Program &Ptx) {
  const History First = history::FirstSlot + Kinds.size();
  for (const Instruction &Step : Ptx.Code)
    Kinds.insert(Kinds.end(), 2,
                 isFloat(Step.Of) ? kindOfType(Step.Of) : InputKind::Unknown);
  const std::vector<unsigned> Writes = countWrites(Ptx);
  std::vector<bool> IsSteady(Ptx.Registers);
  for (const Instruction &Step : Ptx.Code) {
    IsCompareAndSwap.push_back(Step.comparesAndSwaps());
    IsSetting.push_back(all_of(Step.Args, [&](const Operand &Each) {
      return !Each.isRegister() || IsSteady[Each.Value];
    }));
    if (Step.Result.isRegister())
      IsSteady[Step.Result.Value] =
          IsSetting.back() && Writes[Step.Result.Value] == 1;
  }
  assert(history::FirstSlot + Kinds.size() < history::FloatData &&
         "the translator limits the size of a program");
  return First;
}

void InputKinds::learn(ValueHistory Used, InputKind As) {
  const bool IsWhole = Used.High == Used.Low + 1;
  if (As >= InputKind::Double && !IsWhole)
    return;
  for (const History Slot : {Used.Low, Used.High}) {
    if (!history::isSlot(Slot) || of(Slot) >= As)
      continue;
    // An unknown value was made up as an integer.
    Version += As != InputKind::Integer;
    Kinds[Slot - history::FirstSlot] = As;
  }
}

void InputKinds::keepOnlyNewPointers(const InputKinds &Earlier) {
  if (count(Kinds, InputKind::Pointer) ==
      count(Earlier.Kinds, InputKind::Pointer))
    return;
  for (const auto [Now, Then] : zip_equal(Kinds, Earlier.Kinds))
    if (Now != InputKind::Pointer)
      Now = Then;
}

uint32_t Launch::registerValue(uint32_t Number, uint32_t Thread) const {
  const Dim3 Index = {Thread % Block[0], Thread / Block[0] % Block[1],
                      Thread / Block[0] / Block[1]};
  const Dim3 *const Triples[] = {&Index, &BlockIndex, &Block, &Grid};
  return Number < LaneId    ? (*Triples[Number / 3])[Number % 3]
         : Number == LaneId ? Thread % WarpLanes
                            : DynamicShared;
}

uint64_t bitMask(uint64_t Address, unsigned Bytes) {
  return maxUIntN(8 * Bytes) << 8 * (Address % 8);
}

uint8_t byteMask(uint64_t Address, unsigned Bytes) {
  return maxUIntN(Bytes) << Address % 8;
}

uint64_t InputMemory::makeUp(uint64_t Address, unsigned Bytes, InputKind Kind,
                             bool IsSetting) {
  const uint64_t Random = mix(Given.Seed, Address);
  const ValueRanges &Ranges = Given.Ranges;
  if (Kind == InputKind::Pointer) {
    // The seed stays out of it, so that chosen values keep their addresses.
    const uint64_t Region =
        FirstPointerRegion +
        mix(0, Address) % (FirstVariableRegion - FirstPointerRegion);
    PointerByRegion[Region] = Address;
    return Region << RegionBits | PointerOffset;
  }
  if (const auto Of = floatTypeOf(Kind)) {
    const unsigned Size = bitsOf(*Of) / 8, Fraction = fractionBits(*Of);
    if (Bytes > Size)
      return makeUp(Address, Size, Kind, IsSetting) |
             makeUp(Address + Size, Bytes - Size, Kind, IsSetting) << 8 * Size;
    const uint64_t Bias = infinityOf(*Of) >> (Fraction + 1);
    const uint64_t More = mix(Random, 1);
    if (mix(Random, 3) % 8 < Ranges.ZerosInEight)
      return 0;
    return (Ranges.FloatsHaveSigns && More >> 40 & 1 ? signBit(*Of) : 0) |
           (Bias + pick(Ranges.Exponents, More)) << Fraction |
           (Ranges.FloatsArePowersOfTwo ? 0 : Random & maxUIntN(Fraction));
  }
  if (const size_t Sought = Ranges.SoughtElements.size();
      !IsSetting && Sought && mix(Random, 4) % 2)
    return Ranges.SoughtElements[mix(Random, 1) % Sought];
  return pick(IsSetting ? Ranges.Settings : Ranges.Elements, Random);
}

void InputMemory::fill(Cell &Into, uint64_t Address, unsigned Bytes,
                       std::optional<History> Slot) {
  // Machine code is the first to read a texel if fusion moves its coordinates.
  const InputKind Kind = Slot ? Kinds.of(*Slot)
                         : inWindow(Address, TextureWindow)
                             ? InputKind::Float
                             : InputKind::Unknown;
  // One load of 64 bits may fetch two values.
  if (Bytes == 8 && Slot && Kind < InputKind::Double &&
      (floatTypeOf(Kind) || Kind != Kinds.of(*Slot + 1))) {
    fill(Into, Address, 4, Slot);
    fill(Into, Address + 4, 4, *Slot + 1);
    return;
  }
  uint64_t Value = makeUp(Address, Bytes, Kind, Slot && Kinds.isSetting(*Slot))
                   << 8 * (Address % 8);
  if (Given.Ranges.LocksAreFree && Slot && Kinds.isCompareAndSwap(*Slot))
    Value = 0;
  const uint64_t Start = Address - Address % 8;
  for (auto Each = Given.Chosen.lower_bound(Start);
       Each != Given.Chosen.end() && Each->first < Start + 8; ++Each) {
    const uint64_t Mask = bitMask(Each->first, Each->second.Bytes);
    Value =
        (Value & ~Mask) | (Each->second.Bits << 8 * (Each->first % 8) & Mask);
  }
  KindAt.try_emplace(Address, Kind);
  for (uint64_t Byte = Address; Byte < Address + Bytes; ++Byte) {
    if (Into.Known & byteMask(Byte, 1))
      continue;
    Into.Known |= byteMask(Byte, 1);
    Into.Bits |= Value & bitMask(Byte, 1);
    Into.Came[Byte % 8 / 4] = isFixed(Address)    ? history::Fixed
                              : floatTypeOf(Kind) ? history::FloatData
                              : Kind == InputKind::Pointer || !Slot
                                  ? history::Varies
                                  : *Slot + (Byte - Address) / 4;
  }
}

const Cell &InputMemory::read(uint64_t Address, unsigned Bytes,
                              std::optional<History> Slot) {
  assert(Address % 8 + Bytes <= 8 && "an access stays within its cell");
  Cell &Found = Cells[Address - Address % 8];
  if (byteMask(Address, Bytes) & ~Found.Known)
    fill(Found, Address, Bytes, Slot);
  return Found;
}

std::optional<uint64_t> InputMemory::pointerTo(uint64_t Address) const {
  const auto Found = PointerByRegion.find(Address >> RegionBits);
  return Found == PointerByRegion.end() ? std::nullopt
                                        : std::optional(Found->second);
}

} // namespace regtrim::emu
