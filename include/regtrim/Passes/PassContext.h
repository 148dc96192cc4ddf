// What a pass works with. It includes the analyses that most passes need.
#pragma once

#include "regtrim/Analysis/FixedTypes.h"
#include "regtrim/Analysis/Operands.h"
#include "regtrim/Analysis/Origins.h"
#include "regtrim/Analysis/PointerParams.h"
#include "regtrim/Passes/Passes.h"
#include "regtrim/Rewrite/EditBuilder.h"
#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/Spelling.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace regtrim {

/// One function as a pass sees it, and where the pass leaves its answer.
class PassContext {
public:
  PassContext(llvm::StringRef PassName, const FunctionView &Function,
              const FunctionId &Id, const ProjectIndex &Index,
              const TargetFacts &Target)
      : Function(Function), Id(Id), Info(Index.Functions.at(Id)), Index(Index),
        Target(Target), PassName(PassName) {}

  const FunctionView &Function;
  const FunctionId &Id;
  const FunctionInfo &Info;
  const ProjectIndex &Index;
  const TargetFacts &Target;

  /// It is a kernel, or the lambda or function object that a launcher runs.
  bool isKernelBody() const { return Index.Kernels.contains(Id); }
  /// What the index knows of the function, which must be a kernel.
  const KernelInfo &kernel() const { return Index.Kernels.at(Id); }
  /// What the names of new declarations at namespace scope start with.
  llvm::StringRef stem() const { return llvm::StringRef(Info.Stem).rtrim('_'); }

  /// Offers the edits as a variant with the marks of \p Traits, if there are
  /// any. The edits in \p Traits, to text elsewhere, go with them.
  void propose(llvm::StringRef Variant, std::string Summary,
               const EditBuilder &Edits,
               Candidate Traits = {.IsDefault = true});

  /// Refuses the whole function, because of what is at \p Offset.
  void refuse(unsigned Offset, const llvm::Twine &Reason);
  void refuse(const llvm::Twine &Reason);
  /// Refuses one variable: "'name' <Reason>".
  void refuse(const Local &Variable, unsigned Offset,
              const llvm::Twine &Reason);

  /// Each of these is true if \p Answer is yes, and otherwise passes its reason
  /// to the `refuse` with the same parameters.
  bool accepts(const Legality &Answer);
  bool accepts(const Legality &Answer, unsigned Offset,
               const llvm::Twine &Prefix = "");
  bool accepts(const Local &Variable, const Legality &Answer);

  /// Refuses the function if it has a goto, and says whether it did.
  bool refuseIfUnstructured() {
    return !accepts(Function.Blocks.checkStructured());
  }
  /// Refuses the variable unless all its uses are known, and says whether it
  /// did.
  bool refuseIfUntracked(const Local &Variable) {
    return !accepts(Variable, Variable.checkTracked());
  }

  /// The kernel's pointers to data that can be edited. It refuses the others.
  std::vector<PointerParam> editablePointers();

  /// Whether a host compiler sees the body, in this build or in one that
  /// defines the function's qualifier otherwise.
  bool mayRunOnHost() const;

  /// For a pass that makes its edits without an EditBuilder.
  void setResult(PassResult Whole) { Result = std::move(Whole); }
  PassResult takeResult() { return std::move(Result); }

private:
  llvm::StringRef PassName;
  PassResult Result;
};

#define PASS(Propose, ...) void Propose(PassContext &Ctx);
#include "regtrim/Passes/Passes.def"

} // namespace regtrim
