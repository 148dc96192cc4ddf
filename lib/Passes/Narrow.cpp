// narrow: computes indices in 32 bits, which takes one register and not two.
//
//   size_t i = blockIdx.x * blockDim.x;    ->    unsigned i = blockIdx.x * ...;
//   for (long k = 0; k < n; ++k)                 for (int k = 0; k < n; ++k)
//
// Legal under the fact in the comment that it writes, because each variable
// reaches only subscripts, comparisons and other integers of 32 bits, through
// arithmetic that keeps its signedness. No overload or deduction sees its type.
#include "regtrim/Passes/PassContext.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr llvm::StringLiteral Marker = "Assumes 32-bit indices";
constexpr StringRef WrapsAround = "may wrap around below zero";
constexpr StringRef NotAnIndex = "is used in more than index arithmetic";

/// A declaration statement whose variables all change together.
struct WideDeclaration {
  Span Type;
  std::vector<const Local *> Variables;
};

bool isArithmetic(const BinaryOperator &Node) {
  return Node.getType()->isIntegerType() &&
         (Node.isAdditiveOp() || Node.isMultiplicativeOp());
}

bool holdsNegation(const Expr &Root) {
  return anyNode(Root, [](const Stmt &Node) {
    const auto *Unary = dyn_cast<UnaryOperator>(&Node);
    return Unary && Unary->getOpcode() == UO_Minus;
  });
}

/// The words of a standard 64-bit type that \p List opens with. A name of the
/// user's own, such as index_t, is a choice to be changed where it is made.
std::optional<Span> standardTypeOf(const DeclStmt &List, const Local &First,
                                   const FunctionView &Function) {
  ArrayRef<RawToken> Words = Function.source().tokens(
      {Function.Text.offsetOf(List.getBeginLoc()), First.Offset});
  if (!Words.empty() && Words.front().Text == "const")
    Words = Words.drop_front();
  if (!Words.empty() && Words.back().Text == "const")
    Words = Words.drop_back();
  const bool Standard = all_of(Words, [&](const RawToken &Word) {
    return is_contained({"long", "int", "signed", "unsigned", "std",
                         "::", "size_t", "ptrdiff_t", "int64_t", "uint64_t"},
                        Word.Text) &&
           !Function.Text.unit().isMacro(Word.Text);
  });
  if (Words.empty() || !Standard || List.getBeginLoc().isMacroID())
    return std::nullopt;
  return Span{Words.front().Begin, Words.back().End};
}

class NarrowPass {
public:
  explicit NarrowPass(PassContext &Ctx)
      : Ctx(Ctx), Function(Ctx.Function), Types(Ctx.Function) {}

  void run() {
    findGroups();
    // Whether a variable can change depends on which of the others do.
    for (size_t Before = 0; Before != Groups.size();) {
      Before = Groups.size();
      erase_if(Groups, [&](const WideDeclaration &Next) {
        if (all_of(Next.Variables, [&](const Local *Each) {
              return Ctx.accepts(*Each, checkNarrowable(*Each));
            }))
          return false;
        for (const Local *Each : Next.Variables)
          Chosen.erase(Each->Decl);
        return true;
      });
      // A refusal spreads along a chain of variables in either direction.
      std::ranges::reverse(Groups);
    }
    sort(Groups, [](const WideDeclaration &A, const WideDeclaration &B) {
      return A.Type < B.Type;
    });
    if (!Groups.empty())
      propose();
  }

private:
  bool isWide(QualType Type) const {
    return Type->isIntegerType() && Function.Context.getTypeSize(Type) > 32;
  }

  bool isChosen(const Expr &Node) const {
    const auto *Ref = dyn_cast<DeclRefExpr>(Node.IgnoreParenImpCasts());
    return Ref && Chosen.contains(Ref->getDecl());
  }

  /// Whether \p Written has 64 bits after the edit.
  bool staysWide(const Expr &Written) const {
    const Expr &Node = *Written.IgnoreParenImpCasts();
    if (const auto *Binary = dyn_cast<BinaryOperator>(&Node);
        Binary && isArithmetic(*Binary))
      return staysWide(*Binary->getLHS()) || staysWide(*Binary->getRHS());
    if (const auto *Unary = dyn_cast<UnaryOperator>(&Node);
        Unary && Unary->getOpcode() != UO_Deref)
      return staysWide(*Unary->getSubExpr());
    return isWide(Node.getType()) && !isChosen(Node);
  }

  void findGroups() {
    forEachNode(*Function.Decl.getBody(), [&](const Stmt &Node) {
      const auto *List = dyn_cast<DeclStmt>(&Node);
      if (!List)
        return;
      WideDeclaration Found;
      for (const Decl *Each : List->decls()) {
        const Local *Own = Function.Variables.find(dyn_cast<VarDecl>(Each));
        // A constant takes no register.
        if (!Own || !isWide(Own->Decl->getType()) || Own->Uses.empty() ||
            Own->Decl->isUsableInConstantExpressions(Function.Context))
          return;
        Found.Variables.push_back(Own);
      }
      const auto Type = standardTypeOf(*List, *Found.Variables[0], Function);
      if (!Type)
        return;
      Found.Type = *Type;
      for (const Local *Each : Found.Variables)
        Chosen.insert(Each->Decl);
      Groups.push_back(std::move(Found));
    });
  }

  std::optional<APSInt> constantOf(const Expr &Node) const {
    // The body of a generic lambda is not instantiated.
    if (Node.isValueDependent())
      return std::nullopt;
    return Node.IgnoreParenImpCasts()->getIntegerConstantExpr(Function.Context);
  }

  /// Whether \p Node holds a constant that contradicts the fact.
  bool holdsLargeConstant(const Expr &Root, bool Unsigned) const {
    return anyNode(Root, [&](const Stmt &Node) {
      const auto *Part = dyn_cast<Expr>(&Node);
      const auto Value = Part && Part->getType()->isIntegerType()
                             ? constantOf(*Part)
                             : std::nullopt;
      return Value &&
             (*Value > INT32_MAX || *Value < (Unsigned ? 0 : -INT32_MAX));
    });
  }

  /// Whether \p Written is plain arithmetic, or some value of 32 bits.
  bool isIndexValue(const Expr &Written, bool Unsigned) const {
    const Expr &Node = *Written.IgnoreParenImpCasts();
    if (const auto *Binary = dyn_cast<BinaryOperator>(&Node);
        Binary && isArithmetic(*Binary))
      return !(Unsigned && Binary->getOpcode() == BO_Sub) &&
             isIndexValue(*Binary->getLHS(), Unsigned) &&
             isIndexValue(*Binary->getRHS(), Unsigned);
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(&Node))
      return isIndexValue(*Cast->getSubExpr(), Unsigned);
    // A local that keeps 64 bits may hold anything.
    const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
    return Node.getType()->isIntegerType() &&
           (!staysWide(Node) || constantOf(Node) ||
            (Ref && isa<ParmVarDecl>(Ref->getDecl())));
  }

  /// The values that \p Variable is set to, or moved by.
  static std::vector<const Expr *> valuesOf(const Local &Variable) {
    std::vector<const Expr *> Found;
    if (Variable.Decl->hasInit())
      Found.push_back(Variable.Decl->getInit());
    for (const Use &Each : Variable.Uses)
      if (const auto *Assign = dyn_cast_or_null<BinaryOperator>(Each.Operation);
          Assign && Each.writes())
        Found.push_back(Assign->getRHS());
    return Found;
  }

  Legality checkWrite(const Use &Write, bool Unsigned) const {
    const auto *Assign = dyn_cast<BinaryOperator>(Write.Operation);
    if (!Assign)
      return refusedIf(
          Unsigned && cast<UnaryOperator>(Write.Operation)->isDecrementOp(),
          WrapsAround);
    if (!isDiscarded(*Assign, Function.Parents))
      return refused("is assigned inside an expression");
    if (Assign->getOpcode() == BO_SubAssign)
      return refusedIf(Unsigned, WrapsAround);
    return refusedIf(!is_contained({BO_Assign, BO_AddAssign, BO_MulAssign},
                                   Assign->getOpcode()),
                     NotAnIndex);
  }

  /// Follows the value \p Start up to where it is consumed.
  Legality checkRead(const Expr &Start, bool Unsigned) const {
    bool MayWrap = false;
    for (const Expr *Node = &Start;;) {
      const Stmt *Parent = Function.Parents.getParent(Node);
      const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent);
      if (isa_and_nonnull<ParenExpr>(Parent) ||
          (Cast && is_contained({CK_IntegralCast, CK_LValueToRValue, CK_NoOp},
                                Cast->getCastKind()))) {
        Node = cast<Expr>(Parent);
        continue;
      }
      if (isa_and_nonnull<ArraySubscriptExpr>(Parent) ||
          isDiscarded(*Node, Function.Parents))
        return legal();
      const auto *Binary = dyn_cast_or_null<BinaryOperator>(Parent);
      if (Binary && Binary->getType()->isPointerType())
        return legal();
      if (MayWrap && !(Binary && isArithmetic(*Binary)))
        return refused(WrapsAround);
      if (isa_and_nonnull<DeclStmt>(Parent) ||
          (Binary && Binary->isAssignmentOp()))
        return checkStore(*Node, *Parent);
      if (!Binary || !(isArithmetic(*Binary) || Binary->isComparisonOp()))
        return refused(NotAnIndex);

      const Expr &Other =
          Binary->getLHS() == Node ? *Binary->getRHS() : *Binary->getLHS();
      if (Legality Pair = checkOperands(*Node, Other, Unsigned);
          Pair.isRefused() || Binary->isComparisonOp())
        return Pair;
      // A wrapped value comes out right only in a sum or product of its width.
      if (MayWrap && (staysWide(Other) || Binary->getOpcode() == BO_Div ||
                      Binary->getOpcode() == BO_Rem))
        return refused(WrapsAround);
      MayWrap |=
          Unsigned && !staysWide(*Binary) && Binary->getOpcode() == BO_Sub;
      Node = Binary;
    }
  }

  Legality checkOperands(const Expr &Node, const Expr &Other,
                         bool Unsigned) const {
    if (!Types.holdIn(Other))
      return refused("meets a value whose type another build may change");
    if (holdsLargeConstant(Other, Unsigned))
      return refused("meets a constant that does not fit");
    if (Unsigned && holdsNegation(Other))
      return refused(WrapsAround);
    if (!Unsigned && !staysWide(Node) && !staysWide(Other) &&
        !Other.IgnoreParenImpCasts()->getType()->isSignedIntegerType())
      return refused("would be converted to unsigned");
    if (Unsigned && !staysWide(Node) && staysWide(Other) &&
        Other.IgnoreParenImpCasts()->getType()->isSignedIntegerType())
      return refused("would be converted to signed");
    return legal();
  }

  Legality checkStore(const Expr &Value, const Stmt &Store) const {
    bool Fits = false;
    if (const auto *Assign = dyn_cast<BinaryOperator>(&Store)) {
      const Expr &Target = *Assign->getLHS();
      Fits = isChosen(Target) ||
             (!Assign->isCompoundAssignmentOp() && !isWide(Target.getType()) &&
              Types.holdIn(Target));
    } else {
      for (const VarDecl *Variable : variablesOf(Store))
        if (Variable->getInit() == &Value)
          Fits = Chosen.contains(Variable) ||
                 (!isWide(Variable->getType()) && Types.holdFor(*Variable));
    }
    return refusedIf(!Fits, "flows into a value that keeps 64 bits");
  }

  Legality checkNarrowable(const Local &Variable) const {
    if (!Variable.isTracked())
      return Variable.checkTracked();
    const bool Unsigned = Variable.Decl->getType()->isUnsignedIntegerType();
    for (const Expr *Value : valuesOf(Variable)) {
      const unsigned Offset = Function.Text.offsetOf(Value->getBeginLoc());
      // Braces take no cast around them, and reject a change of sign.
      if (isa<InitListExpr>(Value))
        return refused("is initialised with braces", Offset);
      if (holdsLargeConstant(*Value, Unsigned))
        return refused("meets a constant that does not fit", Offset);
      if (Unsigned && holdsNegation(*Value))
        return refused(WrapsAround, Offset);
      if (!isIndexValue(*Value, Unsigned) || !Types.holdIn(*Value) ||
          !Function.Text.exactSpanOf(Value->getSourceRange()))
        return refused("is set to something other than an index", Offset);
    }
    for (const Use &Each : Variable.Uses) {
      if (Each.How == Access::Unevaluated)
        return refused("has its size taken", Each.Offset);
      // The type of `c ? i : j` would follow both of its variables.
      if (isa_and_nonnull<ConditionalOperator>(
              Function.Parents.getParentIgnoreParenCasts(Each.Ref)))
        return refused(NotAnIndex, Each.Offset);
      Legality Answer = Each.writes() ? checkWrite(Each, Unsigned) : legal();
      if (Answer.isLegal() &&
          !isa<BinaryOperator, ExplicitCastExpr>(Each.Operation))
        Answer = checkRead(*Each.Operation, Unsigned);
      if (Answer.isRefused())
        return refused(Answer.reason(), Each.Offset);
    }
    return legal();
  }

  void propose() {
    EditBuilder Edits(Function);
    std::vector<const Local *> All;
    for (const WideDeclaration &Each : Groups) {
      const StringRef Type =
          Each.Variables[0]->Decl->getType()->isUnsignedIntegerType()
              ? "unsigned"
              : "int";
      Edits.replace(Each.Type, Type);
      append_range(All, Each.Variables);
      // Compilers can be asked to warn of an implicit truncation.
      for (const Local *Variable : Each.Variables)
        for (const Expr *Value : valuesOf(*Variable))
          if (staysWide(*Value)) {
            const Span Text = Function.Text.coverOf(Value->getSourceRange());
            Edits.insert(Text.Begin, "static_cast<" + Type + ">(");
            Edits.insert(Text.End, ")");
          }
    }
    Edits.insertAssumption(
        Marker + ": " + listNames(All) +
        ", and all that is computed from them, fit in int or unsigned as "
        "declared; nothing unsigned stands for a negative number.");
    Ctx.propose(
        "all", counted(All.size(), "index", "indices") + " in 32 bits", Edits,
        {.IsDefault = true, .Intent = {.ChangesArithmeticTypes = true}});
  }

  PassContext &Ctx;
  const FunctionView &Function;
  const FixedTypes Types;
  std::vector<WideDeclaration> Groups;
  std::set<const ValueDecl *> Chosen;
};

} // namespace

void proposeNarrow(PassContext &Ctx) {

  if (Ctx.mayRunOnHost())
    return Ctx.refuse("it also runs on the host, whose arrays may be larger");
  if (!Ctx.Function.Text.bodyHolds(Marker))
    NarrowPass(Ctx).run();
}

} // namespace regtrim
