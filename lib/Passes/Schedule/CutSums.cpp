// Cuts only at sums, and keeps each product in the statement that adds it, so
// that the compiler can fuse the same multiplies and adds.
#include "CutSums.h"

#include "../Computation.h"
#include "regtrim/Analysis/ElementAccess.h"
#include "regtrim/Analysis/MathCalls.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// A statement with fewer operands is no burden.
constexpr size_t FewestOperands = 24;

/// How many floating-point elements and variables \p Root reads.
size_t operandsIn(const Expr &Root) {
  size_t Count = 0;
  forEachNode(Root, [&](const Stmt &Node) {
    const auto *Cast = dyn_cast<ImplicitCastExpr>(&Node);
    Count += Cast && Cast->getCastKind() == CK_LValueToRValue &&
             Cast->getType()->isRealFloatingType();
  });
  return Count;
}

/// Whether all the floating-point arithmetic of \p Node is in the type \p Name,
/// whatever that stands for.
bool isAllOfType(const Expr &Written, StringRef Name,
                 const FunctionView &Function) {
  const Expr &Node = *Written.IgnoreParenImpCasts();
  if (Node.getType()->isIntegerType())
    return isa<IntegerLiteral>(Node);
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
    return (Binary->isAdditiveOp() || Binary->isMultiplicativeOp()) &&
           isAllOfType(*Binary->getLHS(), Name, Function) &&
           isAllOfType(*Binary->getRHS(), Name, Function);
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Node);
      Unary && Unary->isArithmeticOp())
    return isAllOfType(*Unary->getSubExpr(), Name, Function);
  return genericTypeOf(Node.getType(), Function).Name == Name &&
         (isa<DeclRefExpr, ArraySubscriptExpr, MemberExpr, ExplicitCastExpr>(
              Node) ||
          asElementAccess(&Node));
}

class SumCutter {
public:
  /// Each new variable has \p TypeName, or else the type of its sum.
  SumCutter(const FunctionView &Function, EditBuilder &Edits, size_t Grain,
            std::string Stem, StringRef TypeName)
      : Function(Function), Edits(Edits), Grain(Grain), Stem(std::move(Stem)),
        TypeName(TypeName) {}

  /// What stands for \p Written once Lines have run.
  std::string cut(const Expr &Written) {
    const Expr *Node = Written.IgnoreImpCasts();
    if (operandsIn(Written) <= Grain)
      return textOf(Written);
    if (const auto *Paren = dyn_cast<ParenExpr>(Node);
        Paren && Paren->getLParen().isFileID() &&
        Paren->getRParen().isFileID() && isText(*Paren->getSubExpr())) {
      const std::string Inner = cut(*Paren->getSubExpr());
      return Names.contains(Inner) ? Inner : "(" + Inner + ")";
    }
    if (const auto *Unary = dyn_cast<UnaryOperator>(Node);
        Unary && Unary->getOpcode() == UO_Minus &&
        Unary->getOperatorLoc().isFileID() &&
        isa<ParenExpr>(Unary->getSubExpr()) && isText(*Unary->getSubExpr()))
      return "-" + cut(*Unary->getSubExpr());
    const BinaryOperator *Binary = asArithmetic(Node);
    if (!Binary)
      return textOf(Written);
    if (Binary->isAdditiveOp())
      return cutSum(*Binary);
    const std::string Left = cut(*Binary->getLHS());
    return formatv("{0} {1} {2}", Left, Binary->getOpcodeStr(),
                   cut(*Binary->getRHS()));
  }

  std::vector<std::string> Lines;

private:
  bool isText(const Expr &Node) const {
    return Function.Text.exactSpanOf(Node.getSourceRange()).has_value();
  }

  std::string textOf(const Expr &Node) const {
    return spell(
        Function.source().tokens(Function.Text.coverOf(Node.getSourceRange())));
  }

  const BinaryOperator *asArithmetic(const Expr *Node) const {
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    return Binary && (Binary->isAdditiveOp() || Binary->isMultiplicativeOp()) &&
                   (isFloat(Binary->getType()) ||
                    isDouble(Binary->getType())) &&
                   Binary->getOperatorLoc().isFileID() &&
                   isText(*Binary->getLHS()) && isText(*Binary->getRHS())
               ? Binary
               : nullptr;
  }

  std::string cutSum(const BinaryOperator &Whole) {
    // A conversion hides the sum to its left, so all of these have one type.
    std::vector<const BinaryOperator *> Additions;
    for (const auto *Each = &Whole; Each && Each->isAdditiveOp();
         Each = asArithmetic(Each->getLHS()))
      Additions.insert(Additions.begin(), Each);

    const std::string Name = Edits.freshName(Stem);
    Names.insert(Name);
    std::string Start = formatv(
        "{0} {1} = ",
        TypeName.empty() ? (isFloat(Whole.getType()) ? "float" : "double")
                         : TypeName,
        Name);
    std::string Terms = cut(*Additions.front()->getLHS());
    size_t Operands = operandsIn(*Additions.front()->getLHS());
    for (const BinaryOperator *Each : Additions) {
      const size_t More = operandsIn(*Each->getRHS());
      if (Each != Additions.front() && Operands + More > Grain) {
        Lines.push_back(std::exchange(Start, Name + " = ") +
                        std::exchange(Terms, Name) + ";");
        Operands = 0;
      }
      const std::string Term = cut(*Each->getRHS());
      constexpr size_t LongestLine = 72;
      const bool Breaks =
          Terms != Name &&
          Terms.size() - Terms.rfind('\n') + Term.size() > LongestLine;
      Terms += formatv("{0}{1} {2}", Breaks ? "\n    " : " ",
                       Each->getOpcodeStr(), Term);
      Operands += More;
    }
    Lines.push_back(Start + Terms + ";");
    return Name;
  }

  const FunctionView &Function;
  EditBuilder &Edits;
  const size_t Grain; ///< About how many operands a statement gets.
  const std::string Stem;
  const StringRef TypeName;
  NameSet Names;
};

bool cutStatement(const Item &Statement, const Block &In, size_t Grain,
                  const FixedTypes &Types, PassContext &Ctx,
                  EditBuilder &Edits) {
  const FunctionView &Function = Ctx.Function;
  const Computation Found(Statement);
  if (!Found.Value || Function.Text.isTargetSpecific(Statement.Begin) ||
      operandsIn(*Found.Value) < FewestOperands)
    return false;
  const auto Where = Function.Text.exactSpanOf(Found.Value->getSourceRange());
  if (!Where)
    return false;
  const bool IsFixed = Types.holdIn(*Found.Value);
  const auto [Generic, IsParameter] =
      genericTypeOf(Found.Value->IgnoreImpCasts()->getType(), Function);
  const bool IsGeneric =
      !Generic.empty() && isAllOfType(*Found.Value, Generic, Function) &&
      !Function.Variables.isDeclaredIn(Generic, Function.Text.body());
  // A sum of narrow integers is an int.
  const std::string TypeName =
      formatv(IsParameter ? "decltype({0}() + {0}())" : "{0}", Generic);
  if (!Ctx.accepts(
          IsFixed || IsGeneric
              ? Found.checkSeparable(In, Function)
              : refused("another build or instantiation may use other types"),
          Statement.Begin, "this expression stays whole: "))
    return false;
  SumCutter Cutter(Function, Edits, Grain, Found.nameOfSum(),
                   IsGeneric ? StringRef(TypeName) : "");
  const std::string Rest = Cutter.cut(*Found.Value);
  if (Cutter.Lines.size() < 2)
    return false;
  Edits.insertBefore(Statement, join(Cutter.Lines, "\n"));
  replaceValue(*Where, Rest, Function.source(), Edits);
  return true;
}

} // namespace

void proposeCuts(PassContext &Ctx) {
  const FixedTypes Types(Ctx.Function);
  for (const auto &[Variant, Grain] : {std::pair("cut", 12), {"terms", 4}}) {
    EditBuilder Edits(Ctx.Function);
    size_t Count = 0;
    for (const Block &In : Ctx.Function.Blocks.blocks())
      for (const Item &Statement : In.Items)
        Count += cutStatement(Statement, In, Grain, Types, Ctx, Edits);
    Ctx.propose(Variant, counted(Count, "expression") + " cut into statements",
                Edits, {.PreparesFor = {"schedule", "remat", "split"}});
  }
}

} // namespace regtrim
