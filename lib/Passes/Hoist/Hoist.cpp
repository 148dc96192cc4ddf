// hoist: constants become constexpr, and a product or quotient that is repeated
// or that a loop does not change gets a name.
//
//   a[k * nx * ny + i] + b[k * nx * ny + i]
//     ->  const int k_times_nx_times_ny = k * nx * ny;
//
// Legal because whole subexpressions move, so nothing is regrouped; their
// operands stay the same up to the last use; they read no memory; and one that
// could overflow or trap moves only to where it was sure to be computed.
#include "Hoist.h"
#include "regtrim/Analysis/FixedTypes.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct Occurrence {
  const BinaryOperator *Node = nullptr;
  Span Text;     ///< Without parentheses.
  Span Replaced; ///< With those that a name does not need.
};

/// The same tokens, over the same variables.
struct Product {
  std::string Code;
  Operands Value;
  std::vector<Occurrence> Occurrences;
};

/// Whether \p Node is the whole initialiser of a constant, or part of a product
/// that is. Such an expression has its name already.
bool hasName(const Expr &Node, const FunctionView &Function) {
  const Stmt *Parent = Function.Parents.getParent(&Node);
  if (const auto *List = dyn_cast_or_null<DeclStmt>(Parent))
    return all_of(List->decls(), [](const Decl *Each) {
      const auto *Variable = dyn_cast<VarDecl>(Each);
      return Variable && Variable->getType().isConstQualified();
    });
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(Parent);
  return (isa_and_nonnull<CastExpr, ParenExpr>(Parent) ||
          (Binary && Binary->isMultiplicativeOp())) &&
         hasName(*cast<Expr>(Parent), Function);
}

/// A name is an lvalue, which a reference or an overload could tell apart.
bool isBoundToReference(const Expr &Node, const ParentMap &Parents) {
  const Stmt *Parent = Parents.getParent(&Node);
  const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent);
  if (isa_and_nonnull<ParenExpr, ConditionalOperator>(Parent) ||
      (Cast && Cast->getCastKind() == CK_NoOp))
    return isBoundToReference(*cast<Expr>(Parent), Parents);
  return isa_and_nonnull<MaterializeTemporaryExpr>(Parent);
}

std::vector<Product> findProducts(const FunctionView &Function) {
  std::vector<Product> Products;
  std::map<std::pair<std::string, SmallVector<const Local *>>, size_t> Numbers;
  constexpr unsigned LongestProduct = 200;
  forEachExpression(Function, [&](const Expr &Node) {
    const auto *Binary = dyn_cast<BinaryOperator>(&Node);
    if (!Binary || !is_contained({BO_Mul, BO_Div}, Binary->getOpcode()) ||
        !Binary->getType()->isRealType() ||
        Binary->getOperatorLoc().isMacroID())
      return true;
    const auto Text = Function.Text.exactSpanOf(Node.getSourceRange());
    if (!Text || Text->End - Text->Begin > LongestProduct ||
        Function.Text.differsByBuild(*Text) ||
        Function.Text.usesVaryingMacro(*Text) || hasName(Node, Function) ||
        Function.source().hasComment(*Text) ||
        isBoundToReference(Node, Function.Parents))
      return true;
    Operands Value = operandsOf(Node, Function);
    // `2 * i` and `1 / x` are as plain as a name for them would be.
    const bool Trivial =
        Value.Names == 1 || (!Value.Names && Node.getType()->isIntegerType());
    const bool ExpandsPack =
        any_of(Value.Variables, [](const Local *Each) { return Each->InPack; });
    if (!Value.Pure || Value.Calls || Trivial || ExpandsPack)
      return true;

    Occurrence Found = {Binary, *Text, *Text};
    const auto *Paren =
        dyn_cast_or_null<ParenExpr>(Function.Parents.getParent(&Node));
    if (Paren && !Function.source().tokenBefore(Text->Begin - 1).isWord() &&
        Paren->getLParen().isFileID() && Paren->getRParen().isFileID())
      Found.Replaced = Function.Text.coverOf(Paren->getSourceRange());
    const std::string Code = spell(Function.source().tokens(*Text));
    const auto [Entry, IsNew] = Numbers.try_emplace(
        {join(split(Code, ' '), ""), Value.Variables}, Products.size());
    if (IsNew)
      Products.push_back({Code, std::move(Value), {}});
    Products[Entry->second].Occurrences.push_back(Found);
    return true;
  });
  for (Product &Each : Products)
    sort(Each.Occurrences,
         [](const auto &A, const auto &B) { return A.Text < B.Text; });
  stable_sort(Products, [](const Product &A, const Product &B) {
    return A.Value.Names > B.Value.Names;
  });
  return Products;
}

/// `nx_times_ny` for a short product of plain names.
std::string nameFor(const Product &Each, const FunctionView &Function) {
  const Occurrence &First = Each.Occurrences.front();
  std::string Name;
  for (const RawToken &Token : Function.source().tokens(First.Text)) {
    const bool AfterOperand = !Name.empty() && Name.back() != '_';
    if (Token.isWord() && !AfterOperand)
      Name += Token.Text.trim('_');
    else if (Token.Text == "*" || Token.Text == "/")
      Name += Token.Text == "*" ? "_times_" : "_per_";
    else if (Token.Text == ".")
      Name += "_";
    else if (Token.Text != "(" && Token.Text != ")")
      Name += "?";
  }
  constexpr size_t LongestName = 32;
  if (Name.find('?') == std::string::npos && Name.size() <= LongestName)
    return Name;
  return First.Node->getOpcode() == BO_Div ? "ratio" : "product";
}

/// Whether every operand is a variable whose built-in type is written out, so
/// that the product has the same type in every build.
bool hasPlainType(const Product &Each, const FunctionView &Function) {
  const std::vector<StringRef> Words = wordsIn(Each.Code);
  return Each.Value.Variables.size() == Words.size() &&
         none_of(Words,
                 [&](StringRef Word) {
                   return Function.Text.unit().isMacro(Word);
                 }) &&
         all_of(Each.Value.Variables, [](const Local *Variable) {
           const VarDecl &Decl = *Variable->Decl;
           return isa<BuiltinType>(Decl.getType().getTypePtr()) &&
                  !Variable->HasUnknownUses &&
                  Decl.getTypeSpecStartLoc().isFileID() &&
                  Decl.getTypeSpecEndLoc().isFileID();
         });
}

std::string typeFor(const Product &Each, const FunctionView &Function) {
  const QualType Type = Each.Occurrences.front().Node->getType();
  return hasPlainType(Each, Function)
             ? Type.getCanonicalType().getUnqualifiedType().getAsString()
             : "auto";
}

/// `a * b * c` over plain ints, which can be computed in wrapping arithmetic.
bool isIntProduct(const Product &Each, const FunctionView &Function) {
  return hasPlainType(Each, Function) &&
         all_of(Function.source().tokens(Each.Occurrences.front().Text),
                [](const RawToken &Token) {
                  return Token.isWord() || Token.Text == "*";
                }) &&
         Each.Occurrences.front().Node->getType() == Function.Context.IntTy;
}

class ProductHoister {
public:
  ProductHoister(PassContext &Ctx, EditBuilder &Edits)
      : Ctx(Ctx), Function(Ctx.Function), Edits(Edits) {}

  bool lift(Product Each) {
    erase_if(Each.Occurrences, [&](const Occurrence &One) {
      return any_of(Taken, [&](Span Done) { return Done.overlaps(One.Text); });
    });
    if (Each.Occurrences.empty())
      return false;
    const Span Whole = {Each.Occurrences.front().Text.Begin,
                        Each.Occurrences.back().Text.End};
    bool Wanted = Each.Occurrences.size() > 1;

    // The nearest place serves repetition; leaving a loop is worth going up.
    const Block *Best = nullptr;
    const Block *Inner = nullptr;
    for (const Block *In = &Function.Blocks.innermostAround(Whole); In;
         Inner = std::exchange(In, In->Parent)) {
      const bool LeavesLoop = Inner ? Inner->Repeats : isInBareLoop(Each, *In);
      Wanted |= LeavesLoop;
      if (!Wanted || In->HasLabels)
        continue;
      Wanted = false;
      if (!canPlace(Each, *In, Whole))
        break;
      Best = In;
    }
    if (Best)
      declare(Each, *Best, Whole);
    return Best;
  }

private:
  /// In the body of a loop that has no braces of its own.
  bool isInBareLoop(const Product &Each, const Block &In) const {
    const Stmt *Node = Each.Occurrences.front().Node;
    for (const Stmt *Parent = nullptr; Node && Node != In.Braces;
         Node = Parent) {
      Parent = Function.Parents.getParent(Node);
      const auto *For = dyn_cast_or_null<ForStmt>(Parent);
      if (Parent && isLoop(*Parent) && !(For && For->getInit() == Node))
        return true;
    }
    return false;
  }

  bool isConstant(const Product &Each) const {
    return isConstantInEveryBuild(*Each.Occurrences[0].Node, Function);
  }

  /// In another build.
  bool mayDivideIntegers(const Expr &Value) const {
    return anyNode(Value, [&](const Stmt &Node) {
      const auto *Binary = dyn_cast<BinaryOperator>(&Node);
      return Binary && Binary->getOpcode() == BO_Div && !Types.holdIn(*Binary);
    });
  }

  bool isSure(const Product &Each, const Block &In, size_t Index) const {
    return (!Each.Value.MayFail &&
            !mayDivideIntegers(*Each.Occurrences[0].Node)) ||
           isConstant(Each) ||
           any_of(Each.Occurrences, [&](const Occurrence &One) {
             return isAlwaysEvaluated(*One.Node, In, Index, Function);
           });
  }

  bool canPlace(const Product &Each, const Block &In, Span Whole) {
    const FunctionText &Text = Function.Text;
    const size_t Index = In.indexAt(Whole.Begin);
    Operands OfVariables = Each.Value;
    OfVariables.Loads = false;
    if (any_of(Each.Occurrences,
               [&](const Occurrence &One) {
                 return Text.branchAt(One.Text.Begin) !=
                        Text.branchAt(In.Begin);
               }) ||
        !Function.readsTheSame(Each.Code, In.Items[Index].Begin, Whole.End))
      return false;
    if (!isInvariant(OfVariables, In, Index, In.itemAt(Whole.End - 1).End,
                     Function)) {
      if (Index != In.indexAt(Whole.End - 1))
        Ctx.refuse(Whole.Begin,
                   "'" + Each.Code + "' may change between its uses");
      return false;
    }
    const Legality Movable =
        Each.Value.Loads
            ? refused(
                  "reads memory, which may change or be out of bounds earlier")
            : refusedIf(
                  !isSure(Each, In, Index) && !isIntProduct(Each, Function),
                  "could trap or overflow where the original is not computed");
    return Ctx.accepts(Movable, Whole.Begin, "'" + Each.Code + "' ");
  }

  void declare(const Product &Each, const Block &In, Span Whole) {
    const size_t Index = In.indexAt(Whole.Begin);
    const std::string Name = Edits.freshName(nameFor(Each, Function));
    const bool Folds = isConstant(Each);
    const std::string Line =
        isSure(Each, In, Index)
            ? formatv("{0} {1} {2} = {3};", Folds ? "constexpr" : "const",
                      typeFor(Each, Function), Name, Each.Code)
                  .str()
            : formatv("const int {0} = int(1u * {1}); // Unsigned, so it "
                      "cannot overflow.",
                      Name, Each.Code)
                  .str();
    Edits.insertAbove(In, Index, Line);
    for (const Occurrence &One : Each.Occurrences) {
      const RawToken &Before =
          Function.source().tokenBefore(One.Replaced.Begin);
      const bool Touches = Before.isWord() && Before.End == One.Replaced.Begin;
      Edits.replace(One.Replaced, (Touches ? " " : "") + Name);
      Taken.push_back(One.Replaced);
    }
  }

  PassContext &Ctx;
  const FunctionView &Function;
  EditBuilder &Edits;
  const FixedTypes Types = FixedTypes(Function);
  std::vector<Span> Taken;
};

} // namespace

void proposeHoist(PassContext &Ctx) {
  if (Ctx.refuseIfUnstructured())
    return;
  // Products wait for the next application: they may use renamed constants.
  EditBuilder Edits(Ctx.Function);
  std::string Summary;
  if (const size_t Folded = foldConstants(Ctx, Edits)) {
    Summary = counted(Folded, "constant") + " made constexpr";
  } else {
    ProductHoister Products(Ctx, Edits);
    size_t Lifted = 0;
    for (Product &Each : findProducts(Ctx.Function))
      Lifted += Products.lift(std::move(Each));
    Summary = counted(Lifted, "invariant") + " named";
  }
  Ctx.propose("all", Summary, Edits, {.IsDefault = true, .Repeats = true});
}

} // namespace regtrim
