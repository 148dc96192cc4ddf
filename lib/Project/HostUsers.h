// Decides whether a device function may be edited although files that are not
// CUDA compile it too.
#pragma once

#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Project/CodeBase.h"
#include "regtrim/Project/IncludeWalk.h"

namespace regtrim {

/// C++ sees such a function as CUDA's host side does, but for its #if branches,
/// which the passes allow for, and the arguments of its templates.
class HostUsers {
public:
  /// All must outlive this. \p Walk has followed the files that are not CUDA.
  HostUsers(const CodeBase &Base, llvm::ArrayRef<UnitFacts> Parses,
            IncludeWalk &Walk)
      : Base(Base), Parses(Parses), Walk(Walk) {}

  Legality check(const FunctionInfo &Function);

private:
  llvm::ArrayRef<const BuildEntry *> includersOf(const std::string &Header);
  Legality checkInstantiations(const FunctionInfo &Function,
                               const BuildEntry &User);

  const CodeBase &Base;
  const llvm::ArrayRef<UnitFacts> Parses;
  IncludeWalk &Walk;
  std::optional<std::map<std::string, std::vector<const BuildEntry *>>>
      Includers;
  /// Absent for a file that Clang rejects.
  std::map<const BuildEntry *, std::optional<Instantiations>> Parsed;
};

} // namespace regtrim
