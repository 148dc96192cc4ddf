// Keeps the passes off the text that `regtrim:` comments exempt.
#pragma once

#include "regtrim/Analysis/FunctionView.h"
#include "regtrim/Passes/Passes.h"
#include "regtrim/Source/Exemptions.h"

namespace regtrim {

class ExemptText {
public:
  /// \p Texts must outlive this object.
  explicit ExemptText(const Sources &Texts) : Texts(Texts) {}

  /// Why no part of the function may be edited, or empty.
  std::string whyExempt(const FunctionText &Function);

  /// Refuses the candidates in \p Offered that disturb exempt text. In the
  /// place of each it puts the same variant from \p Retry, if that is clear of
  /// the text. Retry runs the pass with some variables left alone.
  PassResult filter(PassResult Offered, const FunctionView &Function,
                    llvm::function_ref<PassResult(const NameSet &)> Retry);

private:
  const Exemptions &of(const std::string &File);
  std::optional<Refusal> whyRefused(const Candidate &Offer);

  const Sources &Texts;
  std::map<std::string, Exemptions> Read;
};

} // namespace regtrim
