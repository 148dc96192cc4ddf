// Recognises assignments, declarations and returns.
#include "Computation.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

Computation::Computation(const Item &Statement) {
  if (const auto *Assign = Statement.only<BinaryOperator>();
      Assign && Assign->isAssignmentOp()) {
    Value = Assign->getRHS();
    Target = Assign->getLHS();
  } else if (const auto *Return = Statement.only<ReturnStmt>()) {
    Value = Return->getRetValue();
  } else if (const auto *List = Statement.only<DeclStmt>();
             List && List->isSingleDecl()) {
    Declared = dyn_cast<VarDecl>(List->getSingleDecl());
    if (Declared && Declared->hasLocalStorage() && !Declared->isConstexpr() &&
        !Declared->getType()->isReferenceType())
      Value = Declared->getInit();
  }
}

std::string Computation::nameOfSum() const {
  const NamedDecl *Named = Declared;
  if (Target)
    forEachNode(*Target, [&](const Stmt &Node) {
      if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node); Ref && !Named)
        Named = Ref->getDecl();
    });
  return Named && Named->getIdentifier()
             ? (Named->getName().rtrim('_') + "_sum").str()
             : "sum";
}

Legality Computation::checkSeparable(const Block &In,
                                     const FunctionView &Function) const {
  if (!operandsOf(*Value, Function).Pure ||
      (Target && !operandsOf(*Target, Function).Pure))
    return refused("the statement has a side effect, or calls more than math");
  if (holdsIntegerPower(*Value))
    return refused("compilers disagree on the type of pow(float, int)");
  if (In.HasLabels || Function.Blocks.unstructuredAt())
    return refused("a jump could skip a new declaration");
  const Span Text = Function.Text.coverOf(Value->getSourceRange());
  if (Function.source().hasComment(Text))
    return refused("a comment in it would be lost");
  if (Declared && !Function.Variables.find(Declared)->usesIn(Text).empty())
    return refused("it names the variable that it initialises");
  return legal();
}

void replaceValue(Span Value, const std::string &Text, const SourceText &Source,
                  EditBuilder &Edits) {
  const RawToken &Before = Source.tokenBefore(Value.Begin);
  // A name must not join `return`.
  if (Source.text({Before.End, Value.Begin}).trim().empty() &&
      Before.Text != "(")
    Edits.replace({Before.End, Value.End}, " " + Text);
  else
    Edits.replace(Value, Text);
}

} // namespace regtrim
