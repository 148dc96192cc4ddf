// The caps of a kernel whose body cannot be edited.
#pragma once

#include "regtrim/Passes/Passes.h"
#include "regtrim/Source/UnitText.h"
#include "clang/AST/Decl.h"

namespace regtrim {

/// One instantiation of a kernel, in one unit.
struct KernelToCap {
  const clang::FunctionDecl &Decl;
  const UnitText &Unit;
  const FunctionId &Id;
  const ProjectIndex &Index;
  const TargetFacts &Target;

  const KernelInfo &info() const { return Index.Kernels.at(Id); }
};

/// What the pass `bounds` can offer with no view of the body.
PassResult proposeCaps(const KernelToCap &Kernel);

} // namespace regtrim
