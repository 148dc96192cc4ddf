// Loads, stores and atomics, and the checks on them.
#include "Memory.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

/// The one or two words of a cell that an access touches.
auto wordsOf(const Access &At) {
  return seq<unsigned>(At.Address % 8 / 4,
                       (At.Address % 8 + At.bytes() + 3) / 4);
}

bool isOrdered(const Instruction &Step) {
  return Step.IsVolatile || Step.Does == Op::Atomic;
}

bool holds(ArrayRef<Extent> Arrays, uint64_t Offset, unsigned Bytes) {
  const auto *After = partition_point(
      Arrays, [&](const Extent &Each) { return Each.Begin <= Offset; });
  // A wide load may take in the padding after an array's last element.
  return After != Arrays.begin() &&
         Offset + Bytes <= After[-1].Begin + alignTo(After[-1].Bytes, Bytes);
}

} // namespace

Memory::Memory(const Program &Code, InputMemory &Given,
               const DenseSet<uint64_t> &ZeroVariables, bool ChecksAccesses,
               Outcome &Into)
    : Code(Code), Given(Given), ChecksAccesses(ChecksAccesses), Result(Into) {
  for (const Variable &Each : Code.Variables) {
    const uint64_t Address = addressOfVariable(Each.Symbol);
    Sizes[Address >> RegionBits] = Each.Bytes;
    if (Each.Initial || ZeroVariables.contains(Address))
      Variables[Address >> RegionBits] = &Each;
  }
}

const Variable *Memory::variableAt(uint64_t Address) const {
  return Variables.lookup(Address >> RegionBits);
}

uint64_t Memory::resolve(const Instruction &Step, uint64_t Base, Event By) {
  constexpr uint64_t Windows[] = {0, SharedWindow, LocalWindow, ConstantWindow};
  uint64_t Address = Base + Step.Offset;
  if (Step.Where != Space::Generic)
    Address = Windows[static_cast<unsigned>(Step.Where)] + Lo_32(Address);
  const unsigned Bytes = bitsOf(Step.Of) / 8;
  if (Address & (std::max<unsigned>(Bytes, Step.Alignment) - 1))
    Result.Hazards.try_emplace(Hazard::Misaligned, By);
  if (const uint32_t Number = Lo_32(Address) >> FrameObjectShift;
      inWindow(Address, LocalWindow) && Number - 1 < Code.FrameObjects.size()) {
    Address -= Number << FrameObjectShift;
    if (!holds(Code.FrameObjects[Number - 1], Lo_32(Address), Bytes))
      Result.Hazards.try_emplace(Hazard::OutsideArray, By);
  }
  if (inWindow(Address, ConstantWindow))
    for (const ConstantAlias &Each : Code.ConstantAliases)
      if (const uint32_t Offset = Lo_32(Address) - Each.Constant.Begin;
          Offset < Each.Constant.Bytes) {
        Address = Each.Generic + Offset;
        break;
      }
  return Address & (~0ULL >> 1) & -static_cast<uint64_t>(Bytes);
}

void Memory::checkBounds(const Access &At) {
  const uint64_t Offset = At.Address & maxUIntN(RegionBits);
  bool IsInside = true;
  if (inWindow(At.Address, SharedWindow) && Code.DynamicShared &&
      Offset >= *Code.DynamicShared)
    Result.DynamicSharedEnd = std::max(
        Result.DynamicSharedEnd, Offset + At.bytes() - *Code.DynamicShared);
  if (inWindow(At.Address, SharedWindow))
    IsInside = holds(Code.SharedArrays, Offset, At.bytes()) ||
               (Code.DynamicShared &&
                Offset - *Code.DynamicShared < Given.Given.Shape.DynamicShared);
  else if (inWindow(At.Address, LocalWindow))
    IsInside = holds(Code.LocalArrays, Offset, At.bytes());
  else if (const uint64_t Bytes = Sizes.lookup(At.Address >> RegionBits))
    IsInside = Offset - PointerOffset < Bytes;
  else if (inWindow(At.Address, ParameterAddress))
    IsInside = holds(Code.Parameters, Offset, At.bytes());
  if (!IsInside)
    Result.Hazards.try_emplace(Hazard::OutsideArray, At.By);
}

Memory::CellState &Memory::cellOf(const Access &At) {
  if (ChecksAccesses)
    checkBounds(At);
  uint64_t Key = At.Address - At.Address % 8;
  if (inWindow(Key, LocalWindow))
    Key = LocalWindow + (uint64_t{At.By.Thread} << 29) + Lo_32(Key) / 8;
  const auto [Found, IsNew] = CellNumbers.try_emplace(Key, Cells.size());
  return IsNew ? Cells.emplace_back() : Cells[Found->second];
}

void Memory::checkRace(const Access &At, const Touch &Earlier) {
  if (!(Earlier.Bytes & byteMask(At.Address, At.bytes())) ||
      Earlier.Thread == At.By.Thread || Earlier.BlockPhase != At.BlockPhase ||
      (Earlier.IsOrdered && isOrdered(At.Step)) ||
      (Earlier.Thread / WarpLanes == At.By.Thread / WarpLanes &&
       Earlier.WarpPhase != At.WarpPhase))
    return;
  Result.Hazards.try_emplace(
      isGlobal(At.Address) ? Hazard::GlobalRace : Hazard::SharedRace, At.By);
  ++Result.RacingAccesses;
}

/// Gives a value to the bytes that have not been stored to.
void Memory::fetch(const Access &At, Cell &Into) {
  if (inWindow(At.Address, SharedWindow) || inWindow(At.Address, LocalWindow))
    return;
  Cell From;
  if (const Variable *Table = variableAt(At.Address)) {
    const uint64_t Offset =
        (At.Address & maxUIntN(RegionBits) & ~7ULL) - PointerOffset;
    if (Table->Initial && Offset < Table->Initial->size())
      Table->Initial->copy(reinterpret_cast<char *>(&From.Bits), 8, Offset);
    From.Came.fill(Table->Initial ? history::Tabulated : history::Fixed);
  } else {
    From = Given.read(At.Address, At.bytes(), At.Slot);
  }
  for (uint64_t Byte = At.Address; Byte < At.Address + At.bytes(); ++Byte) {
    if (Into.Known & byteMask(Byte, 1))
      continue;
    Into.Known |= byteMask(Byte, 1);
    Into.Bits |= From.Bits & bitMask(Byte, 1);
    if (History &Came = Into.Came[Byte % 8 / 4]; Came == history::Undefined)
      Came = From.Came[Byte % 8 / 4];
  }
}

Value Memory::read(const Access &At, CellState &From) {
  if (byteMask(At.Address, At.bytes()) & ~From.Now.Known)
    fetch(At, From.Now);
  const uint64_t Bits =
      (From.Now.Bits & bitMask(At.Address, At.bytes())) >> 8 * (At.Address % 8);
  return {isFloat(At.Step.Of) ? Bits : extend(Bits, At.Step.Of),
          {From.Now.Came[At.Address % 8 / 4],
           From.Now.Came[(At.Address % 8 + At.bytes() - 1) / 4]}};
}

Value Memory::load(const Access &At) {
  CellState &From = cellOf(At);
  const uint8_t Bytes = byteMask(At.Address, At.bytes());
  if (ChecksAccesses) {
    From.ReadOnly |= At.Step.IsReadOnly ? Bytes : 0;
    if (From.ReadOnly & From.Written)
      Result.Hazards.try_emplace(Hazard::WriteToReadOnly, At.By);
    for (const unsigned Word : wordsOf(At)) {
      auto &[First, Second] = From.Words[Word].Reads;
      checkRace(At, From.Words[Word].Write);
      // Two readers are enough: a later writer differs from one of them.
      if (First.Bytes && First.BlockPhase == At.BlockPhase &&
          First.Thread != At.By.Thread &&
          (Second.BlockPhase != At.BlockPhase || !Second.Bytes ||
           First.Thread / WarpLanes != At.By.Thread / WarpLanes))
        Second = First;
      First = {At.BlockPhase, At.WarpPhase,
               At.By.At,      static_cast<uint16_t>(At.By.Thread),
               Bytes,         isOrdered(At.Step)};
    }
  }
  return read(At, From);
}

void Memory::write(const Access &At, CellState &To, Value What) {
  const uint8_t Bytes = byteMask(At.Address, At.bytes());
  const uint64_t Mask = bitMask(At.Address, At.bytes());
  const uint64_t Bits =
      (To.Now.Bits & ~Mask) | (What.Bits << 8 * (At.Address % 8) & Mask);
  // Threads that all store the same value do no harm.
  const bool Changes = Bits != To.Now.Bits || Bytes & ~To.Now.Known;
  if (Bytes & To.ReadOnly)
    Result.Hazards.try_emplace(Hazard::WriteToReadOnly, At.By);
  for (const unsigned Word : wordsOf(At)) {
    WordState &State = To.Words[Word];
    if (ChecksAccesses && Changes)
      for (const Touch &Earlier : {State.Write, State.Reads[0], State.Reads[1]})
        checkRace(At, Earlier);
    State.Write = {At.BlockPhase, At.WarpPhase,
                   At.By.At,      static_cast<uint16_t>(At.By.Thread),
                   Bytes,         isOrdered(At.Step)};
    State.Time = ++Clock;
    History &Came = To.Now.Came[Word];
    const History New =
        At.bytes() == 8 && Word ? What.Came.High : What.Came.Low;
    Came = At.bytes() >= 4 || Came == history::Undefined ? New
           : New == history::Undefined                   ? Came
                                                         : std::max(Came, New);
  }
  To.Now.Bits = Bits;
  To.Now.Known |= Bytes;
  To.Written |= Bytes;
}

void Memory::store(const Access &At, Value What) {
  CellState &To = cellOf(At);
  for (const unsigned Word : wordsOf(At))
    To.Words[Word].Addends = 0;
  if (ChecksAccesses && isGlobal(At.Address) &&
      What.Came.whole() == history::Undefined)
    Result.Hazards.try_emplace(Hazard::UninitialisedUse, At.By);
  write(At, To, What);
}

Value Memory::update(const Access &At, Value Operand, uint64_t Replacement) {
  CellState &To = cellOf(At);
  if (ChecksAccesses && Operand.Came.whole() == history::Undefined)
    Result.Hazards.try_emplace(Hazard::UninitialisedUse, At.By);
  const Value Old = read(At, To);
  History Came =
      std::max({Old.Came.derived(), Operand.Came.derived(), history::Varies});
  if (isFloat(At.Step.Of) && At.Step.Updates == Update::Add) {
    // The order of the adds is the scheduler's, so it must not show.
    for (const unsigned Word : wordsOf(At)) {
      uint64_t &Addends = To.Words[Word].Addends;
      Addends += (Addends ? 0 : mix(1, Old.Bits)) +
                 mix(2, isNaN(Operand.Bits, At.Step.Of) ? ~0ULL : Operand.Bits);
    }
  }
  write(At, To,
        {applyUpdate(At.Step, Old.Bits, Operand.Bits, Replacement),
         {Came, Came}});
  return {Old.Bits, {history::Varies, history::Varies}};
}

bool Memory::holdsInput(uint64_t Address) const {
  if (inWindow(Address, SharedWindow) || inWindow(Address, LocalWindow) ||
      variableAt(Address) || Given.isFixed(Address))
    return false;
  const auto Found = CellNumbers.find(Address - Address % 8);
  return Found == CellNumbers.end() ||
         !(Cells[Found->second].Written & byteMask(Address, 1));
}

void Memory::addLocalContents(uint64_t Key, const CellState &Of) {
  const uint64_t Thread = (Key - LocalWindow) >> 29;
  for (const unsigned Word : {0, 1})
    if (Of.Written >> 4 * Word & 0xf && Of.Now.Came[Word] != history::Undefined)
      Result.LocalContents += mix(Thread, Lo_32(Of.Now.Bits >> 32 * Word));
}

void Memory::listStores() {
  for (const auto [Address, Number] : CellNumbers) {
    const CellState &Each = Cells[Number];
    if (inWindow(Address, LocalWindow))
      addLocalContents(Address, Each);
    for (unsigned Word = 0; Word < 2 && isGlobal(Address); ++Word) {
      uint32_t Mask = 0;
      for (unsigned Byte = 0; Byte < 4; ++Byte)
        Mask |= (Each.Written >> (4 * Word + Byte) & 1) * 0xffU << 8 * Byte;
      const WordState &State = Each.Words[Word];
      if (Mask)
        Result.Stores.push_back(
            {.Address = Address + 4 * Word,
             .Bits = Lo_32(Each.Now.Bits >> 32 * Word) & Mask,
             .Mask = Mask,
             .Came = Each.Now.Came[Word],
             .Addends = State.Addends,
             .Last = {State.Write.At, State.Write.Thread},
             .Time = State.Time});
    }
  }
  sort(Result.Stores, [](const StoredWord &A, const StoredWord &B) {
    return A.Address < B.Address;
  });
}

} // namespace regtrim::emu
