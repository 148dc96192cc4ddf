#include "regtrim/Core/ProjectIndex.h"

namespace regtrim {

Effects &Effects::operator|=(const Effects &Other) {
  Synchronises |= Other.Synchronises;
  Exits |= Other.Exits;
  Communicates |= Other.Communicates;
  Prints |= Other.Prints;
  CallsUnknown |= Other.CallsUnknown;
  Recurses |= Other.Recurses;
  UsesDynamicShared |= Other.UsesDynamicShared;
  UsesTextures |= Other.UsesTextures;
  return *this;
}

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
