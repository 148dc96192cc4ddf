// narrow: computes indices in 32 bits, which takes one register and not two.
//
//   size_t i = blockIdx.x * blockDim.x;    ->    unsigned i = blockIdx.x * ...;
//   for (long k = 0; k < n; ++k)                 for (int k = 0; k < n; ++k)
//
// Legal under the fact in the comment that it writes, because each variable
// reaches only subscripts, comparisons and other integers of 32 bits, through
// arithmetic that keeps its signedness. No overload or deduction sees its type.
#include "Assumption.h"
#include "regtrim/Analysis/FixedTypes.h"
#include "regtrim/Analysis/Origins.h"
#include "regtrim/Passes/PassContext.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr llvm::StringLiteral Marker = "Assumes 32-bit indices";

/// A declaration statement whose variables all change together.
struct Group {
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
  explicit NarrowPass(Site &At)
      : At(At), Function(At.Function), Types(At.Function) {}

  void run() {
    findGroups();
    // Whether a variable can change depends on which of the others do.
    for (size_t Before = 0; Before != Groups.size();) {
      Before = Groups.size();
      erase_if(Groups, [&](const Group &Next) {
        if (all_of(Next.Variables,
                   [&](const Local *Each) { return canNarrow(*Each); }))
          return false;
        for (const Local *Each : Next.Variables)
          Chosen.erase(Each->Decl);
        return true;
      });
      // A refusal spreads along a chain of variables in either direction.
      std::ranges::reverse(Groups);
    }
    sort(Groups,
         [](const Group &A, const Group &B) { return A.Type < B.Type; });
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
      Group Found;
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

  StringRef whyNotWritten(const Use &Write, bool Unsigned) const {
    const auto *Assign = dyn_cast<BinaryOperator>(Write.Operation);
    if (!Assign)
      return Unsigned && cast<UnaryOperator>(Write.Operation)->isDecrementOp()
                 ? "may wrap around below zero"
                 : "";
    if (!isDiscarded(*Assign, Function.Parents))
      return "is assigned inside an expression";
    if (Assign->getOpcode() == BO_SubAssign)
      return Unsigned ? "may wrap around below zero" : "";
    return is_contained({BO_Assign, BO_AddAssign, BO_MulAssign},
                        Assign->getOpcode())
               ? ""
               : "is used in more than index arithmetic";
  }

  /// Follows the value \p Start up to where it is consumed.
  StringRef whyNotRead(const Expr &Start, bool Unsigned) const {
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
        return "";
      const auto *Binary = dyn_cast_or_null<BinaryOperator>(Parent);
      if (Binary && Binary->getType()->isPointerType())
        return "";
      if (MayWrap && !(Binary && isArithmetic(*Binary)))
        return "may wrap around below zero";
      if (isa_and_nonnull<DeclStmt>(Parent) ||
          (Binary && Binary->isAssignmentOp()))
        return whyNotStored(*Node, *Parent);
      if (!Binary || !(isArithmetic(*Binary) || Binary->isComparisonOp()))
        return "is used in more than index arithmetic";

      const Expr &Other =
          Binary->getLHS() == Node ? *Binary->getRHS() : *Binary->getLHS();
      if (const StringRef Why = whyNotMet(*Node, Other, Unsigned); !Why.empty())
        return Why;
      if (Binary->isComparisonOp())
        return "";
      // A wrapped value comes out right only in a sum or product of its width.
      if (MayWrap && (staysWide(Other) || Binary->getOpcode() == BO_Div ||
                      Binary->getOpcode() == BO_Rem))
        return "may wrap around below zero";
      MayWrap |=
          Unsigned && !staysWide(*Binary) && Binary->getOpcode() == BO_Sub;
      Node = Binary;
    }
  }

  StringRef whyNotMet(const Expr &Node, const Expr &Other,
                      bool Unsigned) const {
    if (!Types.holdIn(Other))
      return "meets a value whose type another build may change";
    if (holdsLargeConstant(Other, Unsigned))
      return "meets a constant that does not fit";
    if (Unsigned && holdsNegation(Other))
      return "may wrap around below zero";
    if (!Unsigned && !staysWide(Node) && !staysWide(Other) &&
        !Other.IgnoreParenImpCasts()->getType()->isSignedIntegerType())
      return "would be converted to unsigned";
    if (Unsigned && !staysWide(Node) && staysWide(Other) &&
        Other.IgnoreParenImpCasts()->getType()->isSignedIntegerType())
      return "would be converted to signed";
    return "";
  }

  StringRef whyNotStored(const Expr &Value, const Stmt &Store) const {
    bool Fits = false;
    if (const auto *Assign = dyn_cast<BinaryOperator>(&Store)) {
      const Expr &Target = *Assign->getLHS();
      Fits = isChosen(Target) ||
             (!Assign->isCompoundAssignmentOp() && !isWide(Target.getType()) &&
              Types.holdIn(Target));
    } else {
      for (const Decl *Each : cast<DeclStmt>(Store).decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Each);
            Variable && Variable->getInit() == &Value)
          Fits = Chosen.contains(Variable) ||
                 (!isWide(Variable->getType()) && Types.holdFor(*Variable));
    }
    return Fits ? "" : "flows into a value that keeps 64 bits";
  }

  bool canNarrow(const Local &Variable) {
    auto Refuse = [&](unsigned Offset, StringRef Why) {
      At.refuse(Variable, Offset, Why);
      return false;
    };
    if (At.refuseIfUntracked(Variable))
      return false;
    const bool Unsigned = Variable.Decl->getType()->isUnsignedIntegerType();
    for (const Expr *Value : valuesOf(Variable)) {
      const unsigned Offset = Function.Text.offsetOf(Value->getBeginLoc());
      // Braces take no cast around them, and reject a change of sign.
      if (isa<InitListExpr>(Value))
        return Refuse(Offset, "is initialised with braces");
      if (holdsLargeConstant(*Value, Unsigned))
        return Refuse(Offset, "meets a constant that does not fit");
      if (Unsigned && holdsNegation(*Value))
        return Refuse(Offset, "may wrap around below zero");
      if (!isIndexValue(*Value, Unsigned) || !Types.holdIn(*Value) ||
          !Function.Text.exactSpanOf(Value->getSourceRange()))
        return Refuse(Offset, "is set to something other than an index");
    }
    for (const Use &Each : Variable.Uses) {
      if (Each.How == Access::Unevaluated)
        return Refuse(Each.Offset, "has its size taken");
      // The type of `c ? i : j` would follow both of its variables.
      if (isa_and_nonnull<ConditionalOperator>(
              Function.Parents.getParentIgnoreParenCasts(Each.Ref)))
        return Refuse(Each.Offset, "is used in more than index arithmetic");
      StringRef Why = Each.writes() ? whyNotWritten(Each, Unsigned) : "";
      if (Why.empty() && !isa<BinaryOperator, ExplicitCastExpr>(Each.Operation))
        Why = whyNotRead(*Each.Operation, Unsigned);
      if (!Why.empty())
        return Refuse(Each.Offset, Why);
    }
    return true;
  }

  void propose() {
    EditBuilder Edits(Function);
    std::vector<const Local *> All;
    for (const Group &Each : Groups) {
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
    Edits.insertAtTop(asComment(
        Marker + ": " + listed(All) +
        ", and all that is computed from them, fit in int or unsigned as "
        "declared; nothing unsigned stands for a negative number."));
    At.propose("all", counted(All.size(), "index", "indices") + " in 32 bits",
               Edits,
               {.IsDefault = true, .Intent = {.ChangesArithmeticTypes = true}});
  }

  Site &At;
  const FunctionView &Function;
  const FixedTypes Types;
  std::vector<Group> Groups;
  std::set<const ValueDecl *> Chosen;
};

} // namespace

void proposeNarrow(Site &At) {
  // The host's arrays may be larger, and it has no registers to gain.
  if (!At.mayRunOnHost() &&
      !At.Function.source().text(At.Function.Text.body()).contains(Marker))
    NarrowPass(At).run();
}

} // namespace regtrim
