// Finds the sums that can be rewritten as text, and renders nested edits.
#include "Sums.h"

#include "llvm/Support/xxhash.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// Whether its parts can be evaluated in any order, and more than once.
static bool onlyReads(const Expr &Term, const FunctionView &Function) {
  if (operandsOf(Term, Function).Pure)
    return true;
  const Effects Does = Function.Calls.effectsOf(Term, Function.Context);
  return !Does.WritesMemory && !Does.ordersMemory() && !Does.RunsAsm &&
         !Does.Exits && !anyNode(Term, [&](const Stmt &Node) {
           const auto *Binary = dyn_cast<BinaryOperator>(&Node);
           const auto *Unary = dyn_cast<UnaryOperator>(&Node);
           const auto *Value = dyn_cast<Expr>(&Node);
           return !Value || isa<LambdaExpr>(Node) ||
                  isTrivialAssignment(Node) ||
                  (Binary && Binary->isAssignmentOp()) ||
                  (Unary && Unary->isIncrementDecrementOp()) ||
                  !placeMacroOf(*Value, Function.Context).empty();
         });
}

static std::optional<Sum> asSum(const Expr &Node, const PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  const auto *Binary = dyn_cast<BinaryOperator>(&Node);
  if (!Binary ||
      !is_contained({BO_Add, BO_Sub, BO_AddAssign, BO_SubAssign},
                    Binary->getOpcode()) ||
      !Binary->getOperatorLoc().isFileID() ||
      !Binary->getType()->isRealFloatingType())
    return std::nullopt;
  const auto *Update = dyn_cast<CompoundAssignOperator>(Binary);
  const QualType Type =
      Update ? Update->getComputationResultType() : Binary->getType();
  const Expr &First = *Binary->getLHS(), &Second = *Binary->getRHS();
  const auto Left = Function.Text.exactSpanOf(First.getSourceRange());
  const auto Right = Function.Text.exactSpanOf(Second.getSourceRange());
  if (!Left || !Right ||
      !(Type->isSpecificBuiltinType(BuiltinType::Float) ||
        Type->isSpecificBuiltinType(BuiltinType::Double)) ||
      Function.Text.differsByBuild({Left->Begin, Right->End}) ||
      Node.isEvaluatable(Function.Context) || !onlyReads(First, Function) ||
      !onlyReads(Second, Function))
    return std::nullopt;
  const uint64_t Label = xxh3_64bits(Ctx.Id + ":" + utostr(Left->End));
  return Sum{{Left->Begin, Right->End}, Binary, Type, *Left, *Right, Label};
}

std::vector<Sum> sumsOf(const PassContext &Ctx) {
  std::vector<Sum> Found;
  // An intrinsic is no constant expression, and the host has none.
  if (Ctx.mayRunOnHost() || Ctx.Function.Decl.isConstexprSpecified())
    return Found;
  forEachExpression(Ctx.Function, [&](const Expr &Node) {
    if (const std::optional<Sum> Each = asSum(Node, Ctx))
      Found.push_back(*Each);
    return true;
  });
  return Found;
}

void NestedEdits::replace(Span Old, std::function<std::string()> Write) {
  const auto After = partition_point(All, [&](Span Each) {
    return std::pair(Each.Begin, Old.End) <= std::pair(Old.Begin, Each.End);
  });
  All.insert(After, {Old, std::move(Write)});
}

void NestedEdits::replaceValue(const Sum &Old,
                               std::function<std::string()> Write) {
  if (!Old.Node->isCompoundAssignmentOp())
    return replace(Old, std::move(Write));
  replace(Old, [this, Target = Old.Left, Write = std::move(Write)] {
    return quote(Target) + " = " + Write();
  });
}

std::vector<const NestedEdits::Replacement *>
NestedEdits::outermostIn(Span Part) const {
  std::vector<const Replacement *> Found;
  for (const Replacement &Each : All)
    if (Part.contains(Each)) {
      Found.push_back(&Each);
      Part.Begin = Each.End;
    }
  return Found;
}

std::string NestedEdits::quote(Span Part) const {
  std::string Text;
  for (const Replacement *Each : outermostIn(Part)) {
    Text += Source.text({Part.Begin, Each->Begin});
    Text += Each->Write();
    Part.Begin = Each->End;
  }
  Text += Source.text(Part);
  erase(Text, '\r');
  return Text;
}

void NestedEdits::applyTo(EditBuilder &Edits) const {
  for (const Replacement *Each :
       outermostIn({0, static_cast<unsigned>(Source.text().size())}))
    if (Each->Write)
      Edits.replace(*Each, Each->Write());
}

} // namespace regtrim
