// Names and types a capture's buffers by the pointers that lead to them.
#pragma once

#include "regtrim/Core/RunResult.h"
#include "regtrim/Core/ValueLayout.h"
#include "regtrim/Recording/Manifest.h"
#include "regtrim/Recording/Protocol.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace regtrim {

/// The region of a pointer ends where the next one points, or with its buffer.
class MemoryMap {
public:
  /// \p ReadWord gives the eight recorded bytes at an address in a buffer.
  MemoryMap(const Capture &Launch, const KernelRoots &Roots,
            llvm::function_ref<uint64_t(uint64_t)> ReadWord);

  const std::vector<Region> &regions() const { return Regions; }

  /// The verdict on \p Found. Differences in \p Unstable, the regions in which
  /// the original does not repeat itself, decide nothing.
  OutputCheck classify(llvm::ArrayRef<RegionDifference> Found,
                       const std::set<int> &Unstable) const;

private:
  BufferDifference describe(const RegionDifference &Found) const;

  std::vector<Region> Regions;
  std::vector<std::string> Names;
};

} // namespace regtrim
