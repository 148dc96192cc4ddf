#include "regtrim/Passes/PassContext.h"

#include "clang/AST/Attr.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

void Site::propose(StringRef Variant, std::string Summary,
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

void Site::refuse(unsigned Offset, const Twine &Reason) {
  Result.Refusals.push_back(
      {Function.source().locate(Offset), PassName.str(), Reason.str(), ""});
}

void Site::refuse(const Twine &Reason) {
  refuse(Function.Text.whole().Begin, Reason);
}

void Site::refuse(const Local &Variable, unsigned Offset, const Twine &Reason) {
  refuse(Offset, "'" + Variable.name() + "' " + Reason);
  Result.Refusals.back().Variable = Variable.name();
}

bool Site::refuseIfUnstructured() {
  const std::optional<unsigned> Jump = Function.Blocks.unstructuredAt();
  if (Jump)
    refuse(*Jump, "a goto or a nested case label could skip a new declaration");
  return Jump.has_value();
}

bool Site::refuseIfUntracked(const Local &Variable) {
  if (Variable.isTracked())
    return false;
  if (Variable.MayBeOtherKind)
    refuse(Variable, Variable.Offset,
           "may be in memory, or of a class, in another build");
  else if (Variable.Hidden)
    refuse(Variable, Variable.Offset,
           "may be used differently in another build or instantiation");
  else if (const Use *Escape = Variable.escape())
    refuse(Variable, Escape->Offset,
           "is used by reference, by address or by type");
  else
    refuse(Variable, Variable.Offset, "is not a plain local value");
  return true;
}

bool Site::mayRunOnHost() const {
  const FunctionText &Text = Function.Text;
  return Info.RunsOnHost ||
         any_of(Function.Decl.attrs(), [&](const Attr *Each) {
           if (!isa<CUDADeviceAttr, CUDAGlobalAttr>(Each) ||
               Each->isInherited() || Each->isImplicit())
             return false;
           const unsigned Offset = Text.offsetOf(Each->getLocation());
           // An #if that opens later holds some other part of the head.
           int Depth = 0;
           return Text.usesVaryingMacro({Offset, Offset + 1}) ||
                  any_of(Function.source().tokens({Offset, Text.body().Begin}),
                         [&](const RawToken &Token) {
                           Depth += (Token.Is == Directive::If) -
                                    (Token.Is == Directive::Endif);
                           return Depth < 0;
                         });
         });
}

} // namespace regtrim
