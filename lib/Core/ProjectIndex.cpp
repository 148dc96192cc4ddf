#include "regtrim/Core/ProjectIndex.h"

namespace regtrim {

std::set<FunctionId> functionsRunBy(const ProjectIndex &Index,
                                    const std::set<FunctionId> &Kernels) {
  std::set<FunctionId> Functions;
  for (const FunctionId &Kernel : Kernels) {
    const std::set<FunctionId> &Reaches = Index.Kernels.at(Kernel).Reaches;
    Functions.insert(Reaches.begin(), Reaches.end());
  }
  return Functions;
}

} // namespace regtrim
