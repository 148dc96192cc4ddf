// Applies each candidate to see whether it moves or changes exempt text.
#include "ExemptText.h"

#include "regtrim/Core/Draft.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

const Exemptions &ExemptText::of(const std::string &File) {
  return Read.try_emplace(File, Texts.at(File)).first->second;
}

static std::string reasonFor(const Exemptions::Part &Exempt) {
  return Exempt.IsMistake
             ? formatv("the regtrim comment on line {0} of its file is not "
                       "understood",
                       Exempt.Line)
             : Exempt.Reason;
}

std::string ExemptText::whyExempt(const FunctionText &Function) {
  const auto *Exempt = of(Function.source().path()).covering(Function.whole());
  return Exempt ? reasonFor(*Exempt) : "";
}

std::optional<Refusal> ExemptText::whyRefused(const Candidate &Offer) {
  std::vector<Draft::OwnedEdit> Edits;
  for (const Edit &Each : Offer.Edits)
    if (!of(Each.File).parts().empty())
      Edits.push_back({"", Each});
  Draft Edited(Texts);
  Edited.amend(std::move(Edits));
  for (const auto &[File, Text] : Edited.text())
    if (const Exemptions::Part *Exempt = of(File).disturbedBy(Text))
      return Refusal{{File, Exempt->Line},
                     Offer.Id.Pass,
                     "an edit would touch text here, and " + reasonFor(*Exempt),
                     ""};
  return std::nullopt;
}

PassResult ExemptText::filter(PassResult Offered, const FunctionView &Function,
                              function_ref<PassResult(const NameSet &)> Retry) {
  // First without the variables that exempt text declares, then without all
  // that it names.
  auto Alternatives = [&] {
    const Exemptions &Own = of(Function.source().path());
    NameSet Declared, Named;
    for (const Local &Variable : Function.Variables.all()) {
      auto IsExempt = [&](unsigned At) { return Own.covering({At, At + 1}); };
      if (IsExempt(Variable.Offset))
        Declared.insert(Variable.name());
      if (IsExempt(Variable.Offset) ||
          any_of(Variable.Uses,
                 [&](const Use &Each) { return IsExempt(Each.Offset); }))
        Named.insert(Variable.name());
    }
    std::vector<Candidate> Found;
    if (!Declared.empty())
      append_range(Found, Retry(Declared).Candidates);
    if (Named.size() > Declared.size())
      append_range(Found, Retry(Named).Candidates);
    return Found;
  };

  std::optional<std::vector<Candidate>> Others;
  for (Candidate &Offer : std::exchange(Offered.Candidates, {})) {
    const std::optional<Refusal> Objection = whyRefused(Offer);
    if (!Objection) {
      Offered.Candidates.push_back(std::move(Offer));
      continue;
    }
    Offered.Refusals.push_back(*Objection);
    if (!Others)
      Others = Alternatives();
    const auto Clear = find_if(*Others, [&](const Candidate &Other) {
      return Other.Id == Offer.Id && !whyRefused(Other);
    });
    if (Clear != Others->end())
      Offered.Candidates.push_back(*Clear);
  }
  return Offered;
}

} // namespace regtrim
