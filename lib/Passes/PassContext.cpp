// Records the candidates and the refusals of a pass.
#include "regtrim/Passes/PassContext.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

void PassContext::propose(StringRef Variant, std::string Summary,
                          const EditBuilder &Edits, Candidate Traits) {
  auto Finished = Edits.finish();
  if (!Finished)
    return refuse("its statements are too entangled to edit as text");
  if (Finished->Edits.empty())
    return;
  Traits.Id = {PassName.str(), Variant.str()};
  Traits.Summary = std::move(Summary);
  append_range(Traits.Edits, Finished->Edits);
  Traits.Intent.Kept = std::move(Finished->Kept);
  Result.Candidates.push_back(std::move(Traits));
}

void PassContext::refuse(unsigned Offset, const Twine &Reason) {
  Result.Refusals.push_back(
      {Function.source().locate(Offset), PassName.str(), Reason.str(), ""});
}

void PassContext::refuse(const Twine &Reason) {
  refuse(Function.Text.whole().Begin, Reason);
}

void PassContext::refuse(const Local &Variable, unsigned Offset,
                         const Twine &Reason) {
  refuse(Offset, "'" + Variable.name() + "' " + Reason);
  Result.Refusals.back().Variable = Variable.name();
}

bool PassContext::accepts(const Legality &Answer) {
  return accepts(Answer, Function.Text.whole().Begin);
}

bool PassContext::accepts(const Legality &Answer, unsigned Offset,
                          const Twine &Prefix) {
  if (Answer.isRefused())
    refuse(Answer.Offset.value_or(Offset), Prefix + Answer.reason());
  return Answer.isLegal();
}

bool PassContext::accepts(const Local &Variable, const Legality &Answer) {
  if (Answer.isRefused())
    refuse(Variable, Answer.Offset.value_or(Variable.Offset), Answer.reason());
  return Answer.isLegal();
}

std::vector<PointerParam> PassContext::editablePointers() {
  std::vector<PointerParam> Found;
  for (const Local &Each : Function.Variables.all()) {
    if (!Info.IsKernel || !isDataPointerParam(Each))
      continue;
    if (const auto Read = readPointerParam(Each, Function))
      Found.push_back(*Read);
    else
      refuse(Each, Each.Offset, "is not written as a plain pointer");
  }
  if (Found.empty())
    return {};
  if (Function.Text.hasDirectiveInHead())
    refuse("its head differs between builds");
  else if (Function.Text.unit().occursInInactiveCode(Function.Decl.getName()))
    refuse("an inactive #if branch may launch it with other arguments");
  else
    return Found;
  return {};
}

bool PassContext::mayRunOnHost() const {
  return Info.RunsOnHost || Function.Text.qualifierMayVanish() ||
         Function.Text.wordsOfHead().contains("__host__");
}

} // namespace regtrim
