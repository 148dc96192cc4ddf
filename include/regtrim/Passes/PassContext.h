#pragma once

#include "regtrim/Analysis/FunctionView.h"
#include "regtrim/Passes/Passes.h"
#include "regtrim/Rewrite/EditBuilder.h"
#include "regtrim/Support/Text.h"
#include "llvm/Support/FormatVariadic.h"

namespace regtrim {

/// One function as a pass sees it, and where the pass leaves its answer.
class Site {
public:
  Site(llvm::StringRef PassName, const FunctionView &Function,
       const FunctionId &Id, const ProjectIndex &Index,
       const TargetFacts &Target)
      : Function(Function), Id(Id), Info(Index.Functions.at(Id)), Index(Index),
        Target(Target), PassName(PassName) {}

  const FunctionView &Function;
  const FunctionId &Id;
  const FunctionInfo &Info;
  const ProjectIndex &Index;
  const TargetFacts &Target;

  /// Offers the edits as a variant with the marks of \p Traits, if there are
  /// any. The edits in \p Traits, to text elsewhere, go with them.
  void propose(llvm::StringRef Variant, std::string Summary,
               const EditBuilder &Edits, Candidate Traits);

  /// Refuses the whole function, because of what is at \p Offset.
  void refuse(unsigned Offset, const llvm::Twine &Reason);
  void refuse(const llvm::Twine &Reason);
  /// Refuses one variable: "'name' <Reason>".
  void refuse(const Local &Variable, unsigned Offset,
              const llvm::Twine &Reason);

  /// Refuses the function if it has a goto, and says whether it did.
  bool refuseIfUnstructured();
  /// Refuses the variable unless all its uses are known, and says whether it
  /// did.
  bool refuseIfUntracked(const Local &Variable);

  /// Whether a host compiler sees the body, in this build or in one that
  /// defines the function's qualifier otherwise.
  bool mayRunOnHost() const;

  PassResult takeResult() { return std::move(Result); }

private:
  llvm::StringRef PassName;
  PassResult Result;
};

void proposeScope(Site &At);
void proposeConst(Site &At);
void proposeCollapseIndex(Site &At);
void proposeUnroll(Site &At);
void proposeShared(Site &At);
void proposeSharedDynamic(Site &At);
void proposeHoist(Site &At);
void proposeSink(Site &At);
void proposeRemat(Site &At);
void proposeOutline(Site &At);
void proposeParams(Site &At);
void proposeSplit(Site &At);
void proposeBounds(Site &At);
void proposeFloat(Site &At);
void proposeReassociate(Site &At);
void proposeRestrict(Site &At);
void proposeSpecialise(Site &At);
void proposeAlign(Site &At);
void proposeNarrow(Site &At);
void proposeReroll(Site &At);

} // namespace regtrim
