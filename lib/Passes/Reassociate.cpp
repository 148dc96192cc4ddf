// reassociate: adds up a long sum one term at a time.
//
//                                          double out_sum = c * u[i - 1];
//   out[i] = c * (u[i - 1] + u[i + 1])     out_sum -= d * u[i - 1];
//          - d * (u[i - 1] + ...);    ->   out_sum += c * u[i + 1];
//                                          ...
//                                          out[i] = out_sum;
//
// Terms that load the same element come together, so that it is soon dead
// (after Rawat et al., PPoPP 2018). Legal because only rounding changes: no
// term has a side effect, all are evaluated before the one store, and every
// operation that is regrouped keeps its floating-point type.
#include "Computation.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr llvm::StringLiteral SumComment =
    "// Summed term by term to hold fewer values; this changes the rounding.";
/// A statement with fewer loads is no burden.
constexpr size_t FewestLoadsInSum = 12;
constexpr size_t MostLoadsInCoefficient = 3, FewestTerms = 3;

using FactorList = SmallVector<const Expr *, 4>;

struct Term {
  bool Negative = false;
  FactorList Product;
};

std::vector<const Expr *> loadsIn(const Expr &Root) {
  std::vector<const Expr *> Found;
  forEachNode(Root, [&](const Stmt &Node) {
    const auto *Element = dyn_cast<ArraySubscriptExpr>(&Node);
    if (Element && Element->getType()->isRealFloatingType())
      Found.push_back(Element);
  });
  return Found;
}

/// Takes apart and prints the sums of one floating-point type.
struct Algebra {
  const FunctionView &Function;
  QualType Type;
  /// A product with fewer loads stays one term.
  size_t FewestLoadsToDistribute;

  bool hasType(const Expr *Node) const {
    return ASTContext::hasSameUnqualifiedType(Node->IgnoreImpCasts()->getType(),
                                              Type);
  }

  /// \p Node if it is an operation in the type whose operands can be cut out.
  const BinaryOperator *asOperation(const Expr *Node) const {
    const auto *Binary = dyn_cast<BinaryOperator>(Node->IgnoreImpCasts());
    auto IsText = [&](const Expr *Operand) {
      return Function.Text.exactSpanOf(Operand->getSourceRange()).has_value();
    };
    return Binary && hasType(Binary) && Binary->getOperatorLoc().isFileID() &&
                   IsText(Binary->getLHS()) && IsText(Binary->getRHS())
               ? Binary
               : nullptr;
  }

  /// Looks through parentheses, unless they are a macro's.
  const Expr *bare(const Expr *Node) const {
    const auto *Paren = dyn_cast<ParenExpr>(Node->IgnoreImpCasts());
    return Paren && Paren->getLParen().isFileID() &&
                   Paren->getRParen().isFileID()
               ? bare(Paren->getSubExpr())
               : Node;
  }

  /// A narrower operand stays with its neighbour, which converts it.
  const BinaryOperator *asSum(const Expr *Node) const {
    const BinaryOperator *Sum = asOperation(bare(Node));
    return Sum && Sum->isAdditiveOp() && hasType(Sum->getLHS()) &&
                   hasType(Sum->getRHS())
               ? Sum
               : nullptr;
  }

  void addFactors(const Expr *Node, FactorList &Into) const {
    const BinaryOperator *Product = asOperation(bare(Node));
    if (!Product || Product->getOpcode() != BO_Mul)
      return Into.push_back(Node);
    addFactors(Product->getLHS(), Into);
    addFactors(Product->getRHS(), Into);
  }

  /// Adds the terms of \p Outer times \p Node.
  void expand(const Expr *Node, Term Outer, std::vector<Term> &Into) const {
    if (const BinaryOperator *Sum = asSum(Node)) {
      expand(Sum->getLHS(), Outer, Into);
      Outer.Negative ^= Sum->getOpcode() == BO_Sub;
      return expand(Sum->getRHS(), Outer, Into);
    }
    FactorList Own;
    addFactors(Node, Own);
    const size_t Loads = loadsIn(*Node).size();
    auto *Long = find_if(Own, [&](const Expr *Factor) {
      return Loads >= FewestLoadsToDistribute && asSum(Factor) &&
             Loads - loadsIn(*Factor).size() <= MostLoadsInCoefficient;
    });
    const Expr *Inner = Long == Own.end() ? nullptr : *Long;
    erase(Own, Inner);
    append_range(Outer.Product, Own);
    if (Inner)
      expand(Inner, Outer, Into);
    else
      Into.push_back(Outer);
  }

  std::string print(FactorList Product) const {
    // Two integers or narrower numbers must not meet.
    if (Product.size() > 1 && !hasType(Product[0]) && !hasType(Product[1])) {
      auto *First =
          find_if(Product, [&](const Expr *Each) { return hasType(Each); });
      std::rotate(Product.begin(), First, First + 1);
    }
    SmallVector<std::string> Texts;
    for (const Expr *Factor : Product) {
      const std::string Text = spell(Function.source().tokens(
          Function.Text.coverOf(Factor->getSourceRange())));
      const auto *Binary = dyn_cast<BinaryOperator>(Factor->IgnoreImpCasts());
      const bool ComesFirst =
          Texts.empty() && Binary && Binary->isMultiplicativeOp();
      const bool Binds =
          Product.size() == 1 || ComesFirst ||
          !isa<BinaryOperator, ConditionalOperator, CXXOperatorCallExpr>(
              Factor->IgnoreImpCasts());
      Texts.push_back(Binds ? Text : "(" + Text + ")");
    }
    return join(Texts, " * ");
  }
};

/// Takes next whichever term leaves the fewest loaded values live.
std::vector<Term> schedule(ArrayRef<Term> Terms, const ASTContext &Context) {
  struct Value {
    unsigned UsesLeft = 0;
    bool Live = false;
  };
  std::map<FoldingSetNodeID, Value> Values;
  std::vector<std::pair<const Term *, std::set<Value *>>> Waiting;
  for (const Term &Each : Terms) {
    std::set<Value *> Needs;
    for (const Expr *Factor : Each.Product)
      for (const Expr *Load : loadsIn(*Factor)) {
        FoldingSetNodeID Key;
        Load->Profile(Key, Context, /*Canonical=*/true);
        Value &Loaded = Values[Key];
        Loaded.UsesLeft += Needs.insert(&Loaded).second;
      }
    Waiting.emplace_back(&Each, std::move(Needs));
  }
  auto Cost = [](const std::set<Value *> &Needs) {
    int Growth = 0, Reused = 0;
    for (const Value *Each : Needs) {
      Growth += (Each->UsesLeft > 1) - Each->Live;
      Reused += Each->Live;
    }
    return std::pair(Growth, -Reused);
  };
  std::vector<Term> Ordered;
  while (!Waiting.empty()) {
    const auto Next = min_element(Waiting, [&](const auto &A, const auto &B) {
      return Cost(A.second) < Cost(B.second);
    });
    for (Value *Each : Next->second)
      Each->Live = --Each->UsesLeft > 0;
    Ordered.push_back(*Next->first);
    Waiting.erase(Next);
  }
  return Ordered;
}

bool regroup(const Item &Statement, const Block &In, const FixedTypes &Types,
             size_t Grain, PassContext &Ctx, EditBuilder &Edits) {
  const FunctionView &Function = Ctx.Function;
  const Computation Found(Statement);
  if (!Found.Value || Function.Text.isTargetSpecific(Statement.Begin) ||
      loadsIn(*Found.Value).size() < FewestLoadsInSum)
    return false;
  const Expr *Value = Found.Value->IgnoreImpCasts();
  const Algebra Sums = {
      Function,
      Value->getType().getCanonicalType().withoutLocalFastQualifiers(), Grain};
  const auto Where = Function.Text.exactSpanOf(Value->getSourceRange());
  if (!Where || (Sums.Type != Function.Context.FloatTy &&
                 Sums.Type != Function.Context.DoubleTy))
    return false;
  std::vector<Term> Terms;
  Sums.expand(Value, {}, Terms);
  if (Terms.size() < FewestTerms)
    return false;
  if (!Ctx.accepts(
          Types.holdIn(*Found.Value)
              ? Found.checkSeparable(In, Function)
              : refused("another build or instantiation may use other types"),
          Statement.Begin, "this sum stays whole: "))
    return false;

  const std::string Name = Edits.freshName(Found.nameOfSum());
  std::string Lines = SumComment.str();
  for (const auto &[Index, Each] :
       enumerate(schedule(Terms, Function.Context))) {
    const std::string Text = Sums.print(Each.Product);
    if (Index)
      Lines +=
          formatv("\n{0} {1}= {2};", Name, Each.Negative ? '-' : '+', Text);
    else
      Lines += formatv("\n{0} {1} = {2};", Sums.Type.getAsString(), Name,
                       Each.Negative ? "-(" + Text + ")" : Text);
  }
  Edits.insertBefore(Statement, Lines);
  replaceValue(*Where, Name, Function.source(), Edits);
  return true;
}

} // namespace

void proposeReassociate(PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  if (Function.Text.bodyHolds(SumComment))
    return;
  const FixedTypes Types(Function);
  for (const auto &[Variant, Grain] : {std::pair("coarse", 24), {"fine", 8}}) {
    EditBuilder Edits(Function);
    size_t Count = 0;
    for (const Block &In : Function.Blocks.blocks())
      for (const Item &Statement : In.Items)
        Count += regroup(Statement, In, Types, Grain, Ctx, Edits);
    Ctx.propose(Variant, counted(Count, "sum") + " regrouped", Edits);
  }
}

} // namespace regtrim
