#pragma once

#include "regtrim/Core/ProjectIndex.h"
#include "llvm/ADT/ArrayRef.h"

#include <functional>

namespace regtrim {

/// One kernel instantiation on one architecture in one unit.
struct Instance {
  FunctionId Kernel; ///< Empty if the parser did not find it.
  bool Selected = false;
  bool BlockKnown = false;
};

/// What compiling one state of the sources gave.
struct Outcome {
  bool Builds = false;
  unsigned Warnings = 0;
  std::string Diagnostics;
  std::vector<Figures> Kernels; ///< One for each instance.
};

/// What the user asks of `fix`.
struct Aim {
  std::optional<int> MaxRegisters;
  std::optional<int> MinBlocks;
  bool AllowSpills = false;

  bool hasBudget() const { return MaxRegisters || MinBlocks; }
  bool isMetBy(const Figures &Kernel) const;
};

/// Everything that a search sees. It has no AST and no compiler, only the two
/// callbacks, which take the files that differ from Base.
struct Problem {
  const Sources &Base;
  const ProjectIndex &Index;
  const TargetFacts &Target;
  llvm::ArrayRef<Instance> Instances;
  const Outcome &Baseline;
  Aim Wanted;
  /// The passes whose edits may be in the patch, in table order.
  std::vector<std::string> Passes;
  unsigned Jobs = 1;

  /// May be called from several threads at once.
  std::function<Proposals(const Sources &)> Propose;
  std::function<std::vector<Outcome>(llvm::ArrayRef<Sources>)> Evaluate;
};

} // namespace regtrim
