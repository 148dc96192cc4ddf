// Keeps the edits of a function off the lambdas in it that are edited by
// themselves, so that the two can be combined.
#pragma once

#include "regtrim/Analysis/FunctionView.h"
#include "regtrim/Passes/Passes.h"

namespace regtrim {

class NestedLambdas {
public:
  NestedLambdas(const FunctionView &Function, const ProjectIndex &Index);

  /// Cuts each edit of the body around the lambdas, and refuses the candidates
  /// that change one.
  PassResult filter(PassResult Offered) const;

private:
  /// Absent if it changes or moves a lambda.
  std::optional<std::vector<Edit>> cut(const Edit &Whole,
                                       const EditIntent &Intent) const;

  const FunctionView &Function;
  std::vector<Span> Lambdas; ///< In order, and none inside another.
};

} // namespace regtrim
