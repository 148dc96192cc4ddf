#include "regtrim/Analysis/FunctionView.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

Effects FunctionView::effectsOf(const Item &Statement) const {
  Effects Total;
  for (const Stmt *Node : Statement.Statements)
    Total |= Calls.effectsOf(*Node);
  return Total;
}

bool FunctionView::mayLeave(const Item &Statement) const {
  if (Statement.Jumps)
    return true;
  // Lines that only define macros do nothing when they run.
  if (Statement.Opaque)
    return !all_of(source().tokens(Statement), [](const RawToken &Token) {
      return Token.Is == Directive::Define;
    });
  const Effects Does = effectsOf(Statement);
  return Does.Exits || Does.CallsUnknown;
}

bool FunctionView::readsTheSame(StringRef Code, unsigned From,
                                unsigned To) const {
  NameSet Names;
  for (const StringRef Word : wordsIn(Code))
    Text.unit().addExpansions(Word, Names);
  const Span Between = {From, To};
  const ArrayRef<RawToken> Tokens = source().tokens(Between);
  const bool OpensNamespace = any_of(Tokens, [](const RawToken &Token) {
    return Token.Text == "using" &&
           is_contained({"namespace", "enum"}, (&Token)[1].Text);
  });
  return !OpensNamespace && !Text.changesMacros(Between) &&
         none_of(Names.keys(), [&](StringRef Name) {
           return Variables.isDeclaredIn(Name, Between);
         });
}

const Use *
FunctionView::firstQualifierSensitiveUse(const Local &Variable) const {
  for (const Use &Each : Variable.Uses)
    if (Each.How == Access::Escape ||
        (Each.How == Access::Read && feedsOverloadedTemplate(Each, Parents)))
      return &Each;
  return nullptr;
}

} // namespace regtrim
