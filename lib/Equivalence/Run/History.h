// Where a value came from, kept beside each 32 bits while PTX runs.
//
// Equal bits are weak evidence: a wrong term that is small beside its sum is
// rounded away. So float arithmetic on the inputs also yields a hash of how it
// was computed, which must match too. The hash ignores what compilers freely
// change: the order of two operands, where a sign is applied, and fusion.
#pragma once

#include "Arithmetic.h"

namespace regtrim::emu {

class InputKinds;

/// An integer operation gives the greatest history of its arguments.
using History = uint32_t;
namespace history {
constexpr History Fixed = 0;     ///< No input can change it.
constexpr History PerThread = 1; ///< Only threadIdx, in a block of known shape.
/// From a variable's initialiser, which the host may overwrite.
constexpr History Tabulated = 2;
constexpr History Varies = 3;
constexpr History Wrapped = 4; ///< It went through a signed overflow.
/// From here, an input as it was loaded. The number is its slot in InputKinds.
constexpr History FirstSlot = 5;
constexpr History FloatData = 1U << 24; ///< Hashes are above this.
constexpr History Undefined = ~0U;      ///< Never written.

constexpr bool isSlot(History Of) { return Of >= FirstSlot && Of < FloatData; }
/// What two builds must agree on.
constexpr History hashIn(History Of) { return Of > FloatData ? Of : Fixed; }
constexpr History fromHash(uint64_t Hash) {
  return FloatData + 1 + Hash % (Undefined - FloatData - 1);
}
} // namespace history

/// Of the low and the high 32 bits. They are equal for a narrow value.
struct ValueHistory {
  History Low = history::Fixed, High = history::Fixed;

  History whole() const { return std::max(Low, High); }
  /// As an integer operation passes it on.
  History derived() const {
    return history::isSlot(whole()) ? history::Varies : whole();
  }
};
struct Value {
  uint64_t Bits = 0;
  ValueHistory Came;
};
using HistoryLanes = std::array<ValueHistory, WarpLanes>;
using ArgumentHistories = std::array<HistoryLanes, 3>;

/// The histories of what an arithmetic instruction computes. An input that it
/// reads shows what kind of value it is, and \p Kinds learns that.
void deriveHistories(const Instruction &Step, const Arguments &In,
                     const ArgumentHistories &From, unsigned Count,
                     InputKinds &Kinds, HistoryLanes &Out);

} // namespace regtrim::emu
