// Finds each lambda again in the new body, by the text that the edit keeps.
#include "NestedLambdas.h"

#include "regtrim/Frontend/Functions.h"
#include "regtrim/Source/Lambdas.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

NestedLambdas::NestedLambdas(const FunctionView &Function,
                             const ProjectIndex &Index)
    : Function(Function) {
  std::set<Span> Found;
  // As written, since this instantiation may discard one that another runs.
  forEachNode(*writtenAs(Function.Decl).getBody(), [&](const Stmt &Node) {
    const auto *Lambda = dyn_cast<LambdaExpr>(&Node);
    if (!Lambda)
      return;
    const auto Known = Index.Functions.find(
        idOf(*Lambda->getCallOperator(), Function.Text.unit()));
    if (Known != Index.Functions.end() && Known->second.Editable.isLegal())
      Found.insert(Function.Text.coverOf(Lambda->getSourceRange()));
  });
  for (const Span Each : Found)
    if (Lambdas.empty() || !Lambdas.back().contains(Each))
      Lambdas.push_back(Each);
}

std::optional<std::vector<Edit>>
NestedLambdas::cut(const Edit &Whole, const EditIntent &Intent) const {
  const SourceText &Source = Function.source();
  const StringRef New = Whole.Text;
  std::vector<Edit> Parts;
  unsigned OldFrom = Whole.Begin;
  size_t NewFrom = 0;
  auto AddPart = [&](unsigned OldEnd, size_t NewEnd) {
    if (Source.text({OldFrom, OldEnd}) != New.slice(NewFrom, NewEnd))
      Parts.push_back(
          {Whole.File, OldFrom, OldEnd, New.slice(NewFrom, NewEnd).str()});
  };
  for (const Span Lambda : Lambdas) {
    const unsigned Start = Lambda.Begin - Whole.Begin;
    const auto Run = find_if(Intent.Kept, [&](const KeptText &Each) {
      return Span{Each.Old, Each.Old + Each.Size}.contains(Start);
    });
    if (Run == Intent.Kept.end() || Run->Moved)
      return std::nullopt;
    const size_t Now = Run->New + (Start - Run->Old);
    if (!New.substr(Now).starts_with(Source.text(Lambda)))
      return std::nullopt;
    AddPart(Lambda.Begin, Now);
    OldFrom = Lambda.End;
    NewFrom = Now + (Lambda.End - Lambda.Begin);
  }
  AddPart(Whole.End, New.size());
  return Parts;
}

PassResult NestedLambdas::filter(PassResult Offered) const {
  if (Lambdas.empty())
    return Offered;
  const SourceText &Source = Function.source();
  for (Candidate &Offer : std::exchange(Offered.Candidates, {})) {
    const auto Whole = find_if(Offer.Edits, [&](const Edit &Each) {
      return Each.File == Source.path() &&
             Span{Each.Begin, Each.End} == Function.Text.body();
    });
    if (Whole != Offer.Edits.end()) {
      const auto Parts = cut(*Whole, Offer.Intent);
      if (!Parts) {
        Offered.Refusals.push_back(
            {Source.locate(Lambdas.front().Begin), Offer.Id.Pass,
             "an edit would move a lambda that is edited by itself", ""});
        continue;
      }
      Offer.Edits.erase(Whole);
      append_range(Offer.Edits, *Parts);
    }
    Offered.Candidates.push_back(std::move(Offer));
  }
  return Offered;
}

} // namespace regtrim
