// Which multiplies a run fused with their adds.
//
// A sum is known by its thread and by the values of its two terms, with a fused
// product taken as if it were rounded. That name is the same in every build, in
// PTX and in SASS, so one run can be told to fuse exactly as another did. If it
// then stores the same bits, fusion was the only difference between the two.
#pragma once

#include "Arithmetic.h"
#include "llvm/ADT/DenseSet.h"

#include <set>

namespace regtrim::emu {

class FusionLog {
public:
  /// Notes a float Multiply, Add or MultiplyAdd at instruction \p At. With a
  /// \p Guide, \p Result becomes what the sum gives when fused as it was there.
  void observe(const Instruction &Step, uint32_t At, uint32_t Thread,
               std::array<uint64_t, 3> Args, const FusionLog *Guide,
               uint64_t &Result);

  /// The instructions whose sums \p Other computed too, but fused otherwise.
  std::set<uint32_t> fusedOtherwiseIn(const FusionLog &Other) const;

  size_t size() const { return Entries; }

private:
  /// One way in which a sum was computed.
  struct Way {
    /// The magnitudes of the fused factors in order, or zeros if it has none.
    std::array<uint64_t, 2> Factors = {};
    uint64_t Product = 0; ///< Its name in Products.
    bool ProductIsLarger = false;
    uint32_t At = 0;
    uint32_t Next = 0; ///< Another way of the same sum, counted from 1.
  };

  /// A warp's sums are kept together, so that they stay in the CPU's cache.
  struct WarpLog {
    /// A way in which \p Other computed the sum, if it is not \p Own.
    const Way *otherWay(uint64_t Sum, const Way &Own,
                        const WarpLog &Other) const;

    std::vector<Way> Ways;
    llvm::DenseMap<uint64_t, uint32_t> LatestWay;
    llvm::DenseSet<uint64_t> Products; ///< Those that were rounded.
  };

  std::array<WarpLog, 32> Warps;
  size_t Entries = 0;
};

} // namespace regtrim::emu
