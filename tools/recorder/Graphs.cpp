// Reads a graph's nodes when it is instantiated or updated.
#include "Graphs.h"

namespace regtrim {

static void addKernels(CUgraph Graph, Graphs::Kernels &Into) {
  size_t Count = 0;
  CUDA_CALL(cuGraphGetNodes, Graph, nullptr, &Count);
  std::vector<CUgraphNode> Nodes(Count);
  if (Count)
    CUDA_CALL(cuGraphGetNodes, Graph, Nodes.data(), &Count);
  for (CUgraphNode Node : Nodes) {
    auto Type = CU_GRAPH_NODE_TYPE_EMPTY;
    CUDA_CALL(cuGraphNodeGetType, Node, &Type);
    if (Type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph Child = nullptr;
      CUDA_CALL(cuGraphChildGraphNodeGetGraph, Node, &Child);
      addKernels(Child, Into);
    } else if (Type == CU_GRAPH_NODE_TYPE_KERNEL) {
      CUDA_KERNEL_NODE_PARAMS Given = {};
      CUDA_CALL(cuGraphKernelNodeGetParams, Node, &Given);
      if (auto Launch = LaunchCall::of(Node, Given))
        Into.emplace_back(Node, std::move(*Launch));
    }
  }
}

void Graphs::read(CUgraphExec Graph, CUgraph Source) {
  const auto Found = std::make_shared<Kernels>();
  addKernels(Source, *Found);
  // After an update, nodes still go by their handles in the first graph.
  if (const auto Earlier = kernelsOf(Graph); Earlier->size() == Found->size())
    for (size_t Number = 0; Number < Found->size(); ++Number)
      (*Found)[Number].first = (*Earlier)[Number].first;
  const std::scoped_lock Guard(Lock);
  Known[Graph] = Found;
}

void Graphs::update(const cuGraphExecKernelNodeSetParams_v2_params &Change) {
  const auto Launch = LaunchCall::of(Change.hNode, *Change.nodeParams);
  const auto Changed = std::make_shared<Kernels>(*kernelsOf(Change.hGraphExec));
  for (auto &[Node, Old] : *Changed)
    if (Node == Change.hNode && Launch)
      Old = *Launch;
  const std::scoped_lock Guard(Lock);
  Known[Change.hGraphExec] = Changed;
}

void Graphs::forget(CUgraphExec Graph) {
  const std::scoped_lock Guard(Lock);
  Known.erase(Graph);
}

void Graphs::noteSuccess(CUpti_CallbackId Call, const void *Arguments) {
  auto ReadNew = [&](const auto &Request) {
    read(*Request.phGraphExec, Request.hGraph);
  };
  auto ReadAgain = [&](const auto &Request) {
    read(Request.hGraphExec, Request.hGraph);
  };
  switch (Call) {
  case DRIVER_CALL(cuGraphInstantiate):
  case DRIVER_CALL(cuGraphInstantiate_v2):
    return ReadNew(as<cuGraphInstantiate_v2_params>(Arguments));
  case DRIVER_CALL(cuGraphInstantiateWithFlags):
    return ReadNew(as<cuGraphInstantiateWithFlags_params>(Arguments));
  case DRIVER_CALL(cuGraphInstantiateWithParams):
  case DRIVER_CALL(cuGraphInstantiateWithParams_ptsz):
    return ReadNew(as<cuGraphInstantiateWithParams_params>(Arguments));
  case DRIVER_CALL(cuGraphExecUpdate):
    return ReadAgain(as<cuGraphExecUpdate_params>(Arguments));
  case DRIVER_CALL(cuGraphExecUpdate_v2):
    return ReadAgain(as<cuGraphExecUpdate_v2_params>(Arguments));
  case DRIVER_CALL(cuGraphExecKernelNodeSetParams_v2):
    return update(as<cuGraphExecKernelNodeSetParams_v2_params>(Arguments));
  // Copies that are out of date would be worse than none.
  case DRIVER_CALL(cuGraphExecNodeSetParams):
    return forget(as<cuGraphExecNodeSetParams_params>(Arguments).hGraphExec);
  case DRIVER_CALL(cuGraphExecChildGraphNodeSetParams):
    return forget(
        as<cuGraphExecChildGraphNodeSetParams_params>(Arguments).hGraphExec);
  case DRIVER_CALL(cuGraphExecDestroy):
    return forget(as<cuGraphExecDestroy_params>(Arguments).hGraphExec);
  default:
    break;
  }
}

std::shared_ptr<const Graphs::Kernels>
Graphs::kernelsOf(CUgraphExec Graph) const {
  const std::scoped_lock Guard(Lock);
  const auto Found = Known.find(Graph);
  return Found == Known.end() ? std::make_shared<Kernels>() : Found->second;
}

} // namespace regtrim
