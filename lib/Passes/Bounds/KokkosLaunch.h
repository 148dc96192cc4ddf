// Which launch bounds a Kokkos launch can take, and what they would change.
#pragma once

#include "Policies.h"

namespace regtrim {

struct KokkosLaunch {
  enum class Policy : char { Range, MDRange, Team } Is = Policy::Range;
  /// The first arguments of LaunchBounds that let it start, the best first.
  std::vector<int> Sizes;
  /// What the policy's own LaunchBounds say, or 0.
  int BoundThreads = 0, BoundBlocks = 0;
  /// Kokkos then refuses a minimum of blocks for which that memory has no room.
  bool MayHaveScratch = false;
  llvm::StringRef Reorders; ///< See PolicyCap.
  /// False if it runs another call operator of the class.
  bool RunsKernel = true;
};

Legality readKokkosLaunch(const KernelToCap &Kernel, const PolicyCall &Launch,
                          KokkosLaunch &Into);

} // namespace regtrim
