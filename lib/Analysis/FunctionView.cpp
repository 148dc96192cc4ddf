// The questions about a function that need several of its analyses.
#include "regtrim/Analysis/FunctionView.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

Effects FunctionView::effectsOf(const Item &Statement) const {
  Effects Total;
  for (const Stmt *Node : Statement.Statements) {
    Total |= Calls.effectsOf(*Node, Context);
    // Others may have the address of a variable that is not tracked.
    for (const VarDecl *Written : Calls.localsWrittenBy(*Node, Context)) {
      const Local *Own = Variables.find(Written);
      Total.WritesMemory |= !Own || !Own->isTracked();
    }
  }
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
  return any_of(Statement.Statements, [&](const Stmt *Node) {
    return Calls.effectsOf(*Node, Context).Exits;
  });
}

bool FunctionView::readsTheSame(StringRef Code, unsigned From,
                                unsigned To) const {
  const NameSet Names = Text.unit().expansionsIn(Code);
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
        (Each.How == Access::Read && mayChangeOverload(Each, Parents)))
      return &Each;
  return nullptr;
}

Legality FunctionView::checkQualifiers(const Local &Variable) const {
  const Use *Call = firstQualifierSensitiveUse(Variable);
  return Call ? refused("could select another overload", Call->Offset)
              : legal();
}

} // namespace regtrim
