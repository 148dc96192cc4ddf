// The list of passes, and how to run one on a function.
#pragma once

#include "regtrim/Core/ProjectIndex.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace regtrim {

class PassContext;
struct FunctionView;

/// A stateless function that proposes candidates for one function, or refuses.
struct Pass {
  void (*Run)(PassContext &);
  llvm::StringLiteral Name;
  /// Those that --passes can name, separated by spaces.
  llvm::StringLiteral Variants = "all";
  EditStyle Style = EditStyle::Plain;
  JudgedBy Judge = JudgedBy::Figures;
  Safety Class = Safety::Safe;
};

/// In the order in which passes are applied.
llvm::ArrayRef<Pass> allPasses();

struct PassResult {
  std::vector<Candidate> Candidates;
  std::vector<Refusal> Refusals;
  /// The text to edit is not in this view, so others may decide. The refusals
  /// hold only if none does.
  bool Abstains = false;
};

/// What \p Which makes of one view of the function \p Id. An edit is legal only
/// if every view of the function yields it.
PassResult runPass(const Pass &Which, const FunctionView &Function,
                   const FunctionId &Id, const ProjectIndex &Index,
                   const TargetFacts &Target);

} // namespace regtrim
