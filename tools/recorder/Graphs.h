// Remembers the kernel nodes of each graph that the program has instantiated.
#pragma once

#include "LaunchCall.h"

#include <memory>

namespace regtrim {

/// It keeps copies, since a program may destroy a graph and go on launching it.
/// Thread-safe.
class Graphs {
public:
  using Kernels = std::vector<std::pair<CUgraphNode, LaunchCall>>;

  /// After a call that succeeded.
  void noteSuccess(CUpti_CallbackId Call, const void *Arguments);
  void forget(CUgraphExec Graph);
  /// Never null.
  std::shared_ptr<const Kernels> kernelsOf(CUgraphExec Graph) const;

private:
  void read(CUgraphExec Graph, CUgraph Source);
  void update(const cuGraphExecKernelNodeSetParams_v2_params &Change);

  mutable std::mutex Lock;
  std::map<CUgraphExec, std::shared_ptr<const Kernels>> Known;
};

} // namespace regtrim
