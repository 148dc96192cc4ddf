// Loads, stores and atomic operations, in every space.
#include "Translator.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::sass {
namespace {

/// Takes what only says how an access is cached, and who must see it.
void ignoreCaching(Translator &T) {
  T.ignore(
      {"CONSTANT", "STRONG", "MMIO", "CTA", "SM", "GPU", "SYS", "PRIVATE"});
  T.ignore({"EF", "EL", "EN", "EU", "LU", "NA", "BYPASS", "LTC64B", "LTC128B",
            "LTC256B", "ENL2", "ELL2", "EFL2"});
}

/// An access moves one value, or several of 64 bits.
struct Size {
  explicit Size(Translator &T) {
    const auto Many = T.take<unsigned>({{"64", 1}, {"128", 2}, {"256", 4}});
    Of = Many ? Type::U64 : T.takeIntegerType().value_or(U32);
    Count = Many.value_or(1);
  }
  unsigned bits() const { return Count * bitsOf(Of); }

  Type Of;
  unsigned Count;
};

Operand nextPair(Operand Pair) {
  return Pair.isRegister() ? Operand::pair(Pair.Value + 2) : Pair;
}

Address takeAddress(Translator &T, Space Where) {
  // E says that the address has 64 bits.
  T.require(T.take("E") == (Where == Space::Generic));
  ignoreCaching(T);
  return T.address(Where);
}

Instruction access(Op Does, const Address &At, Size Moved, unsigned Index) {
  return {.Does = Does,
          .Of = Moved.Of,
          .Args = {At.Base},
          .Where = At.Where,
          .Alignment = static_cast<uint8_t>(
              Moved.Count > 1 && !Index ? Moved.bits() / 8 : 0),
          .Offset = At.Offset + 8 * Index};
}

/// An access of 256 bits names two groups of four registers.
SmallVector<Operand, 4> takeParts(Size Moved,
                                  function_ref<Operand(unsigned)> Take) {
  SmallVector<Operand, 4> Parts;
  while (Parts.size() < Moved.Count)
    Parts.push_back(Parts.size() % 2 ? nextPair(Parts.back())
                                     : Take(std::min(Moved.bits(), 128U)));
  return Parts;
}

/// A load names the high group first, though a store does not.
SmallVector<Operand, 4> takeResults(Translator &T, Size Moved) {
  auto Parts = takeParts(Moved, [&](unsigned Bits) { return T.result(Bits); });
  if (Moved.Count == 4)
    std::rotate(Parts.begin(), Parts.begin() + 2, Parts.end());
  return Parts;
}

template <Space Where> void translateLoad(Translator &T) {
  const Size Moved(T);
  const auto Results = takeResults(T, Moved);
  Address From = takeAddress(T, Where);
  // A load into RZ only waits for earlier ones, or fills the cache.
  if (none_of(Results, std::mem_fn(&Operand::exists)))
    return;
  // The first part may overwrite the address.
  if (Moved.Count > 1)
    From.Base = T.compute(Op::Move, Type::U64, From.Base);
  for (const auto [Index, Result] : enumerate(Results)) {
    Instruction Load = access(Op::Load, From, Moved, Index);
    Load.Result = Result;
    T.emit(Load);
  }
}

void store(Translator &T, const Address &To, Size Moved,
           ArrayRef<Operand> Values) {
  for (const auto [Index, Value] : enumerate(Values)) {
    Instruction Store = access(Op::Store, To, Moved, Index);
    Store.Args[1] = Value;
    T.emit(Store);
  }
}

template <Space Where> void translateStore(Translator &T) {
  const Size Moved(T);
  const Address To = takeAddress(T, Where);
  store(T, To, Moved,
        takeParts(Moved, [&](unsigned Bits) { return T.integer(Bits); }));
}

void translateLoadConstant(Translator &T) {
  const Size Moved(T);
  const auto Results = takeResults(T, Moved);
  const auto Values = T.constant(Moved.Of, Moved.bits());
  for (const auto [Result, Value] : zip(Results, Values))
    T.set(Result, Value);
}

/// \p Count may be negative.
Operand clearHighBytes(Translator &T, Type Of, Operand Value, Operand Count) {
  const Operand Bits =
      T.compute(Op::Multiply, U32,
                T.compute(Op::Maximum, Type::S32, Count, number(0)), number(8));
  return T.compute(Op::And, Of, Value,
                   T.compute(Op::ShiftRight, Of, number(~0ULL), Bits));
}

/// The copy is done at once. Where its predicate is false, it writes zeros.
/// With ZFILL, the low bits of the source's address count zeros at the end.
void translateAsynchronousCopy(Translator &T) {
  const Size Moved(T);
  const unsigned Bytes = Moved.bits() / 8;
  const Address To = T.address(Space::Shared);
  Address From = takeAddress(T, Space::Generic);
  Operand Zeros;
  if (T.take("ZFILL")) {
    const Operand Sum = T.compute(Op::Add, Type::U64, From.Base,
                                  number(std::exchange(From.Offset, 0)));
    Zeros = T.compute(Op::And, U32, Sum, number(Bytes - 1));
    From.Base = T.compute(Op::Subtract, Type::U64, Sum, Zeros);
  }
  const Predicate Reads = T.hasOperand() ? T.predicate() : Predicate();
  SmallVector<Operand, 4> Values;
  for (unsigned Index = 0; Index < Moved.Count; ++Index) {
    Instruction Load = access(Op::Load, From, Moved, Index);
    Load.Result = T.compute(Op::Move, Moved.Of, number(0));
    T.onlyIf(Reads, [&] { T.emit(Load); });
    const unsigned Later = 8 * (Moved.Count - 1 - Index);
    Values.push_back(Zeros.exists()
                         ? clearHighBytes(T, Moved.Of, Load.Result,
                                          T.compute(Op::Subtract, Type::S32,
                                                    Zeros, number(Later)))
                         : Load.Result);
  }
  store(T, To, Moved, Values);
}

/// Takes the modifiers, the address and the values of an atomic operation, and
/// gives the old value.
Operand update(Translator &T, Space Where, Type Of, Update Does) {
  const Address At = takeAddress(T, Where);
  Instruction What{.Does = Op::Atomic,
                   .Of = Of,
                   .Args = {At.Base, T.integer(bitsOf(Of))},
                   .FlushesSubnormals = T.take("FTZ"),
                   .Updates = Does,
                   .Where = Where,
                   .Offset = At.Offset};
  T.ignore({"RN"});
  if (Does == Update::CompareAndSwap)
    What.Args[2] = T.integer(bitsOf(Of));
  const Operand Old = T.compute(What);
  if (bitsOf(Of) == 16) {
    What.Args[1] = T.field(U32, What.Args[1], 16, 16);
    What.Offset += 2;
    return packHalves(T, Old, T.compute(What));
  }
  // CAST gives whether it has stored.
  return T.take("SPIN") ? T.compare(Of, Equal, Old, What.Args[1]) : Old;
}

Type takeAtomicType(Translator &T) {
  return T
      .take<Type>({{"S32", Type::S32},
                   {"64", Type::U64},
                   {"S64", Type::S64},
                   {"F32", Type::F32},
                   {"F64", Type::F64},
                   {"F16x2", Type::F16},
                   {"BF16x2", Type::BF16}})
      .value_or(U32);
}

Update takeUpdate(Translator &T) {
  T.require(T.Source.has("CAST") == T.Source.has("SPIN"));
  return T.need<Update>({{"ADD", Update::Add},
                         {"MIN", Update::Minimum},
                         {"MAX", Update::Maximum},
                         {"AND", Update::And},
                         {"OR", Update::Or},
                         {"XOR", Update::Xor},
                         {"INC", Update::Increment},
                         {"DEC", Update::Decrement},
                         {"EXCH", Update::Exchange},
                         {"CAS", Update::CompareAndSwap},
                         {"CAST", Update::CompareAndSwap}});
}

void translateReduction(Translator &T) {
  const Type Of = takeAtomicType(T);
  update(T, Space::Generic, Of, takeUpdate(T));
}

/// Its predicate says whether the hardware could do it at that address. If not,
/// ptxas's code falls back on a loop, which computes the same.
void translateAtomic(Translator &T) {
  const Type Of = takeAtomicType(T);
  const Operand IsDone = T.predicateResult(), Result = T.result(bitsOf(Of));
  T.set(Result, update(T, Space::Generic, Of, takeUpdate(T)));
  T.set(IsDone, number(1));
}

void translateSharedAtomic(Translator &T) {
  const Type Of = takeAtomicType(T);
  const Operand Result = T.nextIsPredicate() && T.Source.has("CAST")
                             ? T.predicateResult()
                             : T.result(bitsOf(Of));
  if (!T.take("POPC"))
    return T.set(Result, update(T, Space::Shared, Of, takeUpdate(T)));
  // Each lane adds one.
  T.require(T.take("INC") && T.take("32") && !Result.exists());
  const Address At = T.address(Space::Shared);
  T.emit({.Does = Op::Atomic,
          .Args = {At.Base, number(1)},
          .Where = Space::Shared,
          .Offset = At.Offset});
}

/// Says whether a generic address is in a space.
void translateQuerySpace(Translator &T) {
  const Operand Result = T.predicateResult();
  T.require(!T.result().exists());
  const Address At = takeAddress(T, Space::Generic);
  const Operand Region =
      T.compute(Op::ShiftRight, Type::U64,
                T.compute(Op::Add, Type::U64, At.Base, number(At.Offset)),
                number(RegionBits));
  const auto Is = [&](uint8_t Accepts, uint64_t Window) {
    return T.compare(Type::U64, Accepts, Region, number(Window >> RegionBits));
  };
  if (!T.take("G"))
    return T.set(Result, Is(Equal, T.need<uint64_t>({{"S", SharedWindow},
                                                     {"L", LocalWindow}})));
  const Operand IsNotShared = Is(Less | Greater, SharedWindow);
  T.set(Result,
        T.compute(Op::And, U32, IsNotShared, Is(Less | Greater, LocalWindow)));
}

void translateFence(Translator &T) {
  T.ignore({"SC", "ALL", "CTA", "SM", "GPU", "SYS", "VC"});
  T.emit({.Does = Op::Fence});
}

/// Prefetching and invalidating change no value.
void translateCacheControl(Translator &T) {
  if (T.take("IVALL"))
    return;
  T.require(T.take("PF1") || T.take("PF2"));
  takeAddress(T, Space::Generic);
}

} // namespace

Handler memoryHandler(StringRef Opcode) {
  return StringSwitch<Handler>(Opcode)
      .Cases({"LD", "LDG"}, translateLoad<Space::Generic>)
      .Case("LDS", translateLoad<Space::Shared>)
      .Case("LDL", translateLoad<Space::Local>)
      .Cases({"LDC", "LDCU"}, translateLoadConstant)
      .Cases({"ST", "STG"}, translateStore<Space::Generic>)
      .Case("STS", translateStore<Space::Shared>)
      .Case("STL", translateStore<Space::Local>)
      .Case("LDGSTS", translateAsynchronousCopy)
      .Cases({"RED", "REDG"}, translateReduction)
      .Cases({"ATOM", "ATOMG"}, translateAtomic)
      .Case("ATOMS", translateSharedAtomic)
      .Case("QSPC", translateQuerySpace)
      .Case("MEMBAR", translateFence)
      .Case("CCTL", translateCacheControl)
      .Default(nullptr);
}

} // namespace regtrim::emu::sass
