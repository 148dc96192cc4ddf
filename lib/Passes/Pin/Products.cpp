// Looks through parentheses, signs, and a variable that has one definition in
// force.
#include "Products.h"

#include "../Split/Unsplit.h"
#include "regtrim/Analysis/Chunks.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// \p Node without what changes at most its sign.
static const Expr &magnitudeOf(const Expr &Node, bool &IsNegated) {
  const Expr *Bare = Node.IgnoreParenLValueCasts();
  const auto *Sign = dyn_cast<UnaryOperator>(Bare);
  if (!Sign || !is_contained({UO_Minus, UO_Plus}, Sign->getOpcode()))
    return *Bare;
  IsNegated ^= Sign->getOpcode() == UO_Minus;
  return magnitudeOf(*Sign->getSubExpr(), IsNegated);
}

static bool readProduct(const Expr &Node, QualType Type,
                        const FunctionText &Text, Product &Into) {
  Into.Node = dyn_cast<BinaryOperator>(&Node);
  if (!Into.Node || Into.Node->getOpcode() != BO_Mul ||
      !ASTContext::hasSameUnqualifiedType(Node.getType(), Type) ||
      !Into.Node->getOperatorLoc().isFileID() ||
      !all_of(Into.factors(), [&](const Expr *Each) {
        return Text.exactSpanOf(Each->getSourceRange()).has_value();
      }))
    return false;
  static_cast<Span &>(Into) = Text.coverOf(Node.getSourceRange());
  return true;
}

/// Whether \p Variable keeps its value in \p Part until \p Reader has read it.
static bool keepsValue(const Local &Variable, Span Part, const Expr *Reader,
                       const FunctionView &Function) {
  return Variable.isTracked() &&
         none_of(Variable.usesIn(Part), [&](const Use &Each) {
           if (!Each.writes())
             return false;
           // As in `x = x + y`, where no loop leads back to the sum.
           const Span Assignment =
               Function.Text.coverOf(Each.Operation->getSourceRange());
           return !Reader ||
                  !Assignment.contains(
                      Function.Text.coverOf(Reader->getSourceRange())) ||
                  Function.source().tokenAt(Assignment.End).End != Part.End;
         });
}

/// Whether \p In runs whenever the statement that holds it does.
static bool alwaysRuns(const Block &In, const FunctionView &Function) {
  const Item &Holder = In.Parent->itemAt(In.Begin);
  return !In.HasLabels && is_contained(Holder.Blocks, &In) &&
         (isBareBlock(Holder) || guardArrayOf(Holder, Function));
}

/// Widens the definition to the braces that always run it, up to the block that
/// holds \p Term.
static bool findEnclosure(Span Term, const FunctionView &Function,
                          Product &Into) {
  const Block *Around = Into.DefinedIn;
  Into.Enclosure = Into.Definition;
  for (; !Around->contains(Term); Around = Around->Parent) {
    Into.Enclosure = &Around->Parent->itemAt(Around->Begin);
    if (!alwaysRuns(*Around, Function))
      return false;
  }
  // In a loop, what follows the term may also run before it.
  Into.Between = {Into.Definition->End, Around->itemAt(Term.Begin).End};
  const Block &Innermost = Function.Blocks.innermostAround(Term);
  const Item &Statement = Innermost.itemAt(Term.Begin);
  bool Repeats = !Statement.only<Expr>() && !Statement.only<DeclStmt>();
  bool IsSure = true;
  for (const Block *In = &Innermost; In != Around; In = In->Parent) {
    Repeats |= In->Repeats;
    IsSure &= alwaysRuns(*In, Function);
  }
  if (!Repeats)
    Into.Between.End = Statement.End;
  const auto *Assignment = Statement.only<BinaryOperator>();
  Into.IsOverwritten = IsSure && Assignment && Assignment->isAssignmentOp() &&
                       variableIn(*Assignment->getLHS()) == Into.Holder->Decl &&
                       none_of(Around->Items, [&](const Item &Each) {
                         return Each.Jumps && Each.overlaps(Into.Between);
                       });
  return !Around->HasLabels && !Function.Text.differsByBuild(Into.Between);
}

/// The value that the last definition above \p Statement gives the holder.
static const Expr *findDefinition(unsigned Statement,
                                  const FunctionView &Function, Product &Into) {
  const Local &Holder = *Into.Holder;
  unsigned At = Holder.Offset;
  for (const Use &Each : Holder.usesIn({0, Statement}))
    if (Each.writes())
      At = Each.Offset;
  Into.DefinedIn = &Function.Blocks.innermostAround({At, At + 1});
  Into.Definition = &Into.DefinedIn->itemAt(At);
  if (At != Holder.Offset) {
    const auto *Assignment = dyn_cast_or_null<BinaryOperator>(
        asDefinition(Into.Definition->only(), Holder, Function));
    return Assignment ? Assignment->getRHS() : nullptr;
  }
  return Holder.Piece->Initialiser == Declarator::Style::Equals &&
                 Holder.Statement->Declarators.size() == 1
             ? Holder.Decl->getInit()
             : nullptr;
}

std::optional<Product> productIn(const Expr &Term, const Expr &Reader,
                                 QualType Type, const FunctionView &Function) {
  Product Found;
  const Expr &Bare = magnitudeOf(Term, Found.IsNegated);
  const VarDecl *Named = variableIn(Bare);
  if (!Named)
    return readProduct(Bare, Type, Function.Text, Found) ? std::optional(Found)
                                                         : std::nullopt;
  Found.Holder = Function.Variables.find(Named);
  if (!Found.Holder || !Found.Holder->Piece || !Named->hasLocalStorage() ||
      !ASTContext::hasSameUnqualifiedType(Named->getType(), Type) ||
      Function.Blocks.unstructuredAt())
    return std::nullopt;
  const Span Where = Function.Text.coverOf(Term.getSourceRange());
  const Item &Statement =
      Function.Blocks.innermostAround(Where).itemAt(Where.Begin);
  const Expr *Value = Found.Holder->Offset < Statement.Begin
                          ? findDefinition(Statement.Begin, Function, Found)
                          : nullptr;
  if (!Value || !operandsOf(*Value, Function).Pure ||
      !readProduct(magnitudeOf(*Value, Found.IsNegated), Type, Function.Text,
                   Found) ||
      !findEnclosure(Where, Function, Found))
    return std::nullopt;
  const bool IsStatement =
      Statement.End == Found.Between.End && Statement.only<Expr>();
  return keepsValue(*Found.Holder, Found.Between,
                    IsStatement ? &Reader : nullptr, Function)
             ? std::optional(Found)
             : std::nullopt;
}

bool isReadableAtTerm(const Expr &Factor, const Product &Of,
                      const FunctionView &Function) {
  const Expr &Bare = *Factor.IgnoreParenImpCasts();
  if (const Operands Reads = operandsOf(Bare, Function);
      !Reads.Names && !Reads.Calls)
    return !Function.Text.changesMacros(Of.Between);
  const Local *Variable = Function.Variables.find(variableIn(Bare));
  return Variable && Variable != Of.Holder && Bare.getBeginLoc().isFileID() &&
         !operandsOf(Bare, Function).Loads &&
         Variable->Offset < Of.Enclosure->Begin &&
         !Function.Variables.isDeclaredIn(Variable->name(), Of.Between) &&
         keepsValue(*Variable, Of.Between, nullptr, Function);
}

} // namespace regtrim
