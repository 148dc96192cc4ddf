// What the arithmetic instructions compute, for several lanes at a time.
#pragma once

#include "regtrim/Equivalence/Program.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

namespace regtrim::emu {

constexpr unsigned WarpLanes = 32;
using Lanes = std::array<uint64_t, WarpLanes>;
using Arguments = std::array<Lanes, 3>;

/// Computes the first \p Count lanes. The arguments have had their Absolute and
/// Negate applied.
void evaluate(const Instruction &Step, const Arguments &In, unsigned Count,
              Lanes &Out);

/// One lane of an instruction that reads or writes a float.
uint64_t evaluateFloat(const Instruction &Step, uint64_t A, uint64_t B,
                       uint64_t C);

/// The product in a MultiplyAdd, as a Multiply would give it.
uint64_t roundedProduct(const Instruction &Step, uint64_t A, uint64_t B);

/// What an atomic or a reduction leaves in place of \p Old.
uint64_t applyUpdate(const Instruction &Step, uint64_t Old, uint64_t B,
                     uint64_t C);

/// How \p A stands to \p B in the instruction's type.
Relation relate(const Instruction &Step, uint64_t A, uint64_t B);

/// The type in which the instruction reads its arguments.
inline Type argumentType(const Instruction &Step) {
  return Step.Does == Op::Convert ? Step.From : Step.Of;
}

constexpr uint64_t signBit(Type Of) { return 1ULL << (bitsOf(Of) - 1); }
constexpr uint64_t magnitudeOf(uint64_t Bits, Type Of) {
  return Bits & (signBit(Of) - 1);
}
constexpr unsigned fractionBits(Type Of) {
  return Of == Type::F64 ? 52 : Of == Type::F32 ? 23 : Of == Type::F16 ? 10 : 7;
}
constexpr uint64_t infinityOf(Type Of) {
  return signBit(Of) - (1ULL << fractionBits(Of));
}
constexpr bool isNaN(uint64_t Bits, Type Of) {
  return magnitudeOf(Bits, Of) > infinityOf(Of);
}

/// Cuts \p Bits to an integer type, and extends them as its sign says.
inline uint64_t extend(uint64_t Bits, Type Of) {
  const unsigned Unused = 64 - bitsOf(Of);
  return isSigned(Of) ? static_cast<int64_t>(Bits << Unused) >> Unused
                      : Bits << Unused >> Unused;
}

inline uint64_t withModifiers(uint64_t Bits, const Operand &From, Type Of) {
  return (From.Absolute ? Bits & ~signBit(Of) : Bits) ^
         (From.Negate ? signBit(Of) : 0);
}

/// A hash that is the same in every run, as made-up inputs must be.
inline uint64_t mix(uint64_t Seed, uint64_t Value) {
  __extension__ using Wide = unsigned __int128;
  const Wide Product = static_cast<Wide>(Seed ^ 0x9e3779b97f4a7c15) *
                       (Value ^ 0xd1b54a32d192ed03);
  const uint64_t Folded =
      (static_cast<uint64_t>(Product) ^ static_cast<uint64_t>(Product >> 64)) *
      0xbf58476d1ce4e5b9;
  // The two highest values mark a hash table's free places.
  return (Folded ^ (Folded >> 31)) & (~0ULL >> 1);
}

} // namespace regtrim::emu
