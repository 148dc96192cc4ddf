// Follows what is read from an output through local variables, whatever the
// order of the statements, and joins the outputs that meet in a store.
#include "Outputs.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// An assignment or an initialiser.
struct Assignment {
  const Local *Target = nullptr; ///< A variable, or the parameter of a store.
  const Expr *Code = nullptr;
  bool IsStore = false;
};

class OutputFinder {
public:
  explicit OutputFinder(const FunctionView &Kernel) : Kernel(Kernel) {}

  Legality find(std::vector<OutputGroup> &Into) {
    forEachNode(*Kernel.Decl.getBody(), [&](const Stmt &Node) { read(Node); });
    forEachNode(*Kernel.Decl.getBody(),
                [&](const Stmt &Node) { checkForOtherWrites(Node); });
    if (Allowed.isRefused())
      return Allowed;
    followOutputs();
    if (Legality Uses = checkUses(); Uses.isRefused())
      return Uses;

    EquivalenceClasses<const Local *> Joined;
    for (const Assignment &Each : Assignments)
      if (Each.IsStore)
        for (const Local *Other : outputsIn(*Each.Code))
          Joined.unionSets(Each.Target, Other);
    MapVector<const Local *, OutputGroup> Groups;
    for (const Assignment &Each : Assignments) {
      if (!Each.IsStore)
        continue;
      OutputGroup &Own = Groups[Joined.getLeaderValue(Each.Target)];
      if (!is_contained(Own.Pointers, Each.Target))
        Own.Pointers.push_back(Each.Target);
      Own.Stores.push_back(offsetOf(*Each.Code));
    }
    append_range(Into, make_second_range(Groups));
    return legal();
  }

private:
  unsigned offsetOf(const Stmt &Node) const {
    return Kernel.Text.offsetOf(Node.getBeginLoc());
  }

  void stop(const Stmt &At, StringRef Why) {
    if (Allowed.isLegal())
      Allowed = refused(Why, offsetOf(At));
  }

  bool keepsItsValue(const Local &Pointer) const {
    return Pointer.isTracked() && !Pointer.isWrittenIn(Kernel.Text.body());
  }

  /// The parameter that \p Written, a pointer, is an offset of; or null.
  const Local *parameterBehind(const Expr &Written) const {
    const Expr *Node = Written.IgnoreParens();
    if (const Local *Named = Kernel.Variables.find(variableIn(*Node))) {
      if (!Named->Decl->getType()->isPointerType() || !keepsItsValue(*Named))
        return nullptr;
      if (isa<ParmVarDecl>(Named->Decl))
        return Named;
      const Expr *Value = Named->Decl->getInit();
      return Value &&
                     Named->usesIn(Kernel.Text.coverOf(Value->getSourceRange()))
                         .empty()
                 ? parameterBehind(*Value)
                 : nullptr;
    }
    if (const auto *Cast = dyn_cast<CastExpr>(Node)) {
      if (Cast->getCastKind() == CK_ArrayToPointerDecay)
        return parameterHolding(*Cast->getSubExpr());
      return is_contained({CK_LValueToRValue, CK_NoOp, CK_BitCast},
                          Cast->getCastKind())
                 ? parameterBehind(*Cast->getSubExpr())
                 : nullptr;
    }
    if (const auto *Sum = dyn_cast<BinaryOperator>(Node);
        Sum && Sum->isAdditiveOp())
      return parameterBehind(*Sum->getLHS());
    const auto *Address = dyn_cast<UnaryOperator>(Node);
    return Address && Address->getOpcode() == UO_AddrOf
               ? parameterHolding(*Address->getSubExpr())
               : nullptr;
  }

  /// The parameter through which the object \p Written is reached; or null.
  const Local *parameterHolding(const Expr &Written) const {
    const Expr *Node = Written.IgnoreParens();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node))
      return parameterBehind(*Element->getBase());
    if (const auto *Member = dyn_cast<MemberExpr>(Node);
        Member && !Member->getMemberDecl()->getType()->isReferenceType())
      return Member->isArrow() ? parameterBehind(*Member->getBase())
                               : parameterHolding(*Member->getBase());
    const auto *Unary = dyn_cast<UnaryOperator>(Node);
    return Unary && Unary->getOpcode() == UO_Deref
               ? parameterBehind(*Unary->getSubExpr())
               : nullptr;
  }

  /// Whether a new `if` can go before it, with no braces.
  bool canBeGuarded(const Stmt &Store) const {
    const Stmt *Around = Kernel.Parents.getParent(&Store);
    for (const Stmt *Inner = &Store; isa_and_nonnull<ForStmt>(Around) &&
                                     cast<ForStmt>(Around)->getBody() == Inner;)
      Inner = std::exchange(Around, Kernel.Parents.getParent(Around));
    return isa_and_nonnull<CompoundStmt>(Around) &&
           isDiscarded(cast<Expr>(Store), Kernel.Parents) &&
           Kernel.Text.exactSpanOf(Store.getSourceRange());
  }

  void readWrite(const Expr &Write, const Expr &Target) {
    for (const Local &Each : Kernel.Variables.all())
      if (Each.isTracked() &&
          any_of(Each.usesIn(Kernel.Text.coverOf(Write.getSourceRange())),
                 [&](const Use &One) {
                   return One.writes() && One.Operation == &Write;
                 }))
        return Assignments.push_back({&Each, &Write});
    const Local *Output = parameterHolding(Target);
    if (!Output)
      return stop(Write, "it writes something other than a plain variable, or "
                         "what a parameter points to");
    if (!canBeGuarded(Write) ||
        !all_of(Write.children(), [&](const Stmt *Part) {
          return operandsOf(*cast<Expr>(Part), Kernel).Pure;
        }))
      return stop(Write, "a store is not a plain statement of its own");
    Assignments.push_back({Output, &Write, /*IsStore=*/true});
    Holds[Output] = {Output};
  }

  void read(const Stmt &Node) {
    for (const VarDecl *Each : variablesOf(Node))
      if (const Local *Own = Kernel.Variables.find(Each);
          Own && Each->hasInit())
        Assignments.push_back({Own, Each->getInit()});
    const auto *Binary = dyn_cast<BinaryOperator>(&Node);
    const auto *Unary = dyn_cast<UnaryOperator>(&Node);
    if (Binary && Binary->isAssignmentOp())
      readWrite(*Binary, *Binary->getLHS());
    else if (Unary && Unary->isIncrementDecrementOp())
      readWrite(*Unary, *Unary->getSubExpr());
    else if (isa<LambdaExpr, AsmStmt>(Node) &&
             !(isa<GCCAsmStmt>(Node) &&
               cast<GCCAsmStmt>(Node).getAsmString().empty()))
      stop(Node, "it has a lambda or asm");
  }

  void checkForOtherWrites(const Stmt &Node) {
    const bool IsWhole =
        isa<DeclStmt, Expr>(Node) &&
        !isa_and_nonnull<Expr, DeclStmt>(Kernel.Parents.getParent(&Node));
    const bool IsStore = any_of(Assignments, [&](const Assignment &Each) {
      return Each.IsStore && Each.Code == &Node;
    });
    if ((IsWhole && !IsStore &&
         Kernel.Calls.effectsOf(Node, Kernel.Context).WritesMemory) ||
        isa<CXXNewExpr, CXXDefaultInitExpr, CXXBindTemporaryExpr>(Node) ||
        any_of(variablesOf(Node), [&](const VarDecl *Each) {
          const Local *Own = Kernel.Variables.find(Each);
          return !Own || Own->runsCodeAtEnd();
        }))
      stop(Node, "a call, a constructor or a destructor may write memory");
  }

  /// The outputs on which the value of \p Code may depend.
  std::set<const Local *> outputsIn(const Stmt &Code) const {
    std::set<const Local *> Found;
    forEachNode(Code, [&](const Stmt &Node) {
      if (const auto Known =
              Holds.find(Kernel.Variables.find(variableIn(Node)));
          Known != Holds.end())
        Found.insert(Known->second.begin(), Known->second.end());
    });
    return Found;
  }

  void followOutputs() {
    for (bool Grew = true; std::exchange(Grew, false);)
      for (const Assignment &Each : Assignments)
        if (!Each.IsStore)
          for (const Local *Output : outputsIn(*Each.Code))
            Grew |= Holds[Each.Target].insert(Output).second;
  }

  /// Every part runs it, also with values that mean nothing there.
  bool isHarmless(const Assignment &Copy) const {
    const Local &Target = *Copy.Target;
    const QualType Type =
        Kernel.Context.getBaseElementType(Target.Decl->getType());
    const auto *Binary = dyn_cast<BinaryOperator>(Copy.Code);
    const bool Assigns = Binary && Binary->isAssignmentOp();
    const bool IsAlias =
        !Assigns && Type->isPointerType() && keepsItsValue(Target);
    return Target.isTracked() && (Type->isRealFloatingType() || IsAlias) &&
           (!Assigns || isDiscarded(*Binary, Kernel.Parents)) &&
           operandsOf(Assigns ? *Binary->getRHS() : *Copy.Code, Kernel).Pure &&
           !anyNode(*Copy.Code, [&](const Stmt &Node) {
             // An address or a condition must not come from an output.
             const auto *Part = dyn_cast<Expr>(&Node);
             const auto *Load = dyn_cast<ImplicitCastExpr>(&Node);
             const bool LoadsPointer =
                 Load && Load->getCastKind() == CK_LValueToRValue &&
                 Load->getType()->isPointerType() &&
                 !variableIn(*Load->getSubExpr()->IgnoreParens());
             return Part &&
                    (Part->getType()->isIntegralOrEnumerationType() ||
                     LoadsPointer) &&
                    !outputsIn(Node).empty();
           });
  }

  Legality checkUses() const {
    DenseSet<const Stmt *> Known;
    for (const Assignment &Each : Assignments)
      if (Each.IsStore || (!outputsIn(*Each.Code).empty() && isHarmless(Each)))
        forEachNode(*Each.Code, [&](const Stmt &Node) { Known.insert(&Node); });
    for (const Local &Variable : Kernel.Variables.all())
      for (const Use &Each : Variable.Uses)
        if (Holds.contains(&Variable) && !Known.contains(Each.Ref))
          return refused(
              "more than the stores' values depends on an output, through '" +
                  Variable.name() + "'",
              Each.Offset);
    return legal();
  }

  const FunctionView &Kernel;
  Legality Allowed = legal();
  std::vector<Assignment> Assignments;
  /// The outputs that each variable may point to, or have a value from.
  std::map<const Local *, std::set<const Local *>> Holds;
};

} // namespace

Legality findOutputGroups(const FunctionView &Kernel,
                          std::vector<OutputGroup> &Into) {
  return OutputFinder(Kernel).find(Into);
}

} // namespace regtrim
