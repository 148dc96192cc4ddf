// Which multiplies a run fused with their adds.
//
// A sum is known by its thread and by the values of its two terms, with a fused
// product taken as if it were rounded. That name is the same in every build, in
// PTX and in SASS. So two runs can be compared sum by sum, and PTX can be told
// to fuse exactly as its machine code did.
#pragma once

#include "Arithmetic.h"
#include "llvm/ADT/DenseSet.h"

#include <set>

namespace regtrim::emu {

class FusionLog {
public:
  /// Where and by whom an instruction is run.
  struct Place {
    uint32_t At = 0, Line = 0, Thread = 0;
  };

  /// Notes a float Multiply, Add or MultiplyAdd. With a \p Guide, \p Result
  /// becomes what the sum gives when it is fused as it was there.
  void observe(const Instruction &Step, Place By, std::array<uint64_t, 3> Args,
               const FusionLog *Guide, uint64_t &Result);

  /// Instructions whose sums another run computed too.
  struct Matches {
    std::set<uint32_t> FusedAlike, FusedOtherwise;
    /// Unrelated sums with a term of zero can have one name, so these count
    /// only if the instruction is never seen with other terms.
    std::set<uint32_t> FusedOtherwiseOnZeros;
  };
  void matchWith(const FusionLog &Other, Matches &Into) const;

  /// Only PTX shows which products are exact, and so the same fused or not.
  void learnExactProducts(const FusionLog &From);

  /// Whether the guide had several ways for some sum, so it may have misled.
  bool WasGuideAmbiguous = false;

  size_t size() const { return Entries; }

  /// How often an add took neither term for a product, its first or its second.
  using Tally = std::array<uint64_t, 3>;
  /// If present, it counts that for each instruction that followed a guide.
  std::optional<std::map<uint32_t, Tally>> Followed;

private:
  /// One way in which a sum was computed.
  struct Way {
    uint64_t Product =
        0; ///< The name of the fused product; 0 if there is none.
    std::array<uint64_t, 2> Factors = {}; ///< Their magnitudes.
    uint32_t At = 0, Line = 0;
    uint32_t Earlier = 0; ///< Another way of the same sum, counted from 1.
    bool ProductIsLarger = false, ProductIsNegative = false,
         HasZeroTerm = false;
  };

  /// A warp's sums are kept together, so that they stay in the CPU's cache.
  struct WarpLog {
    /// The ways in which \p Other computed what is \p Own here, the first
    /// first.
    llvm::SmallVector<const Way *, 4> waysIn(const WarpLog &Other, uint64_t Sum,
                                             const Way &Own) const;
    /// Returns how many other instructions computed the sum before.
    size_t add(uint64_t Sum, Way New);

    std::vector<Way> Ways;
    llvm::DenseMap<uint64_t, uint32_t> LatestWay;
    llvm::DenseSet<uint64_t> Products; ///< Those that were rounded.
    llvm::DenseSet<uint64_t> ExactProducts;
    /// Those that were scaled before they were rounded, and by which
    /// instruction.
    llvm::DenseMap<uint64_t, uint32_t> ScaledProducts;
  };

  std::array<WarpLog, 32> Warps;
  size_t Entries = 0;
};

/// Compilers write a product with one of these as a copy or as an add.
constexpr bool isOneOrTwo(uint64_t Bits, Type Of) {
  const uint64_t Two = signBit(Of) / 2, Size = magnitudeOf(Bits, Of);
  return Size == Two || Size == Two - (1ULL << fractionBits(Of));
}

} // namespace regtrim::emu
