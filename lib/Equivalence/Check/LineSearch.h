// Looks for a value of one input at which a comparison goes the other way.
#pragma once

#include "Slice.h"

namespace regtrim::emu {

/// The values that an input may take, numbered in their order.
struct Domain {
  Type Of = Type::S32;
  int64_t Least = 0, Most = 0;

  /// All the finite values of a type.
  static Domain of(Type Of);
  /// Absent for an input that cannot be changed alone.
  static std::optional<Domain> ofInput(const Trace::Node &Given,
                                       const InputMemory &From);
  int64_t numberOf(uint64_t Bits) const;
  uint64_t bitsAt(int64_t Number) const;
};

struct Attempt {
  Change Made;
  bool Flips = false; ///< If not, it has only brought the two sides nearer.
  double Apart = 0;
};

constexpr unsigned MostAttempts = 4;

/// The comparison is the last node of \p Computing. With \p Narrowly, it gives
/// only the nearest value that flips it.
llvm::SmallVector<Attempt, MostAttempts>
searchAlong(const Trace &Traced, Slice &Computing,
            llvm::ArrayRef<uint64_t> Current, uint32_t InputNode, Domain Within,
            bool Narrowly, uint64_t &Work);

} // namespace regtrim::emu
