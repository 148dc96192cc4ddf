// restrict: tells the compiler that a kernel's pointers do not overlap.
//
//   void k(const float* in, float* out)
//   ->  void k(const float* __restrict__ in, float* __restrict__ out)
//
// Legal under the fact in the comment that it writes, which is what the
// qualifier promises. It also lets the compiler move accesses across a barrier,
// so where threads communicate only pointers that are never written get it.
#include "regtrim/Passes/PassContext.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool pointsToConst(QualType Type) {
  return Type->isPointerType() && Type->getPointeeType().isConstQualified();
}

static bool onlyLoadsElement(const Use &Each, const ParentMap &Parents) {
  if (Each.How != Access::Read)
    return false;
  const auto *Element =
      dyn_cast_or_null<ArraySubscriptExpr>(Parents.getParent(Each.Operation));
  const auto *Load = dyn_cast_or_null<ImplicitCastExpr>(
      Element ? Parents.getParentIgnoreParens(Element) : nullptr);
  return Load && Load->getCastKind() == CK_LValueToRValue;
}

namespace {

class AliasChecks {
public:
  explicit AliasChecks(const FunctionView &Function)
      : Function(Function), Values(Function),
        Does(Function.Calls.effectsOf(Function.Decl)) {}

  /// Refuses \p Pointer if any code that can be seen contradicts the qualifier.
  Legality checkPointer(const Local &Pointer) {
    if (!Pointer.isTracked())
      return Pointer.checkTracked();
    if (Legality Calls = Function.checkQualifiers(Pointer); Calls.isRefused())
      return Calls;
    if (!isOnlyRead(Pointer) && (Does.Synchronises || Does.Communicates))
      return refused(
          "may be written for other threads, across a barrier or an atomic");
    for (const Use &Each : Pointer.Uses)
      if (Each.How == Access::Write)
        return refused("is given another address", Each.Offset);
    if (const Expr *Comparison = comparisonOf(Pointer))
      return refused("is compared with another pointer, so they may overlap",
                     Function.Text.offsetOf(Comparison->getBeginLoc()));
    for (const auto &Launch : Function.Calls.callsOf(Function.Decl))
      if (const Local *Alias = aliasIn(*Launch.Call, Pointer))
        return refused("may get the same array as '" + Alias->name() +
                       "' from the launch at " +
                       placeOf(*Launch.Call, Function.Context));
    // nvcc takes a load from either of two such pointers to be of memory that
    // never changes, if just one of them is marked.
    if (const Local *Reader = readerOfWritten(); Reader && isOnlyRead(Pointer))
      return refused("could be confused with '" + Reader->name() +
                     "', which may read what the kernel writes");
    return legal();
  }

private:
  bool isOnlyRead(const Local &Pointer) const {
    return (!Does.DefeatsConst && pointsToConst(Pointer.Decl->getType())) ||
           (!Pointer.HasUnknownUses &&
            all_of(Pointer.Uses, [&](const Use &Each) {
              return onlyLoadsElement(Each, Function.Parents);
            }));
  }

  /// What names the memory that \p Pointer may point into.
  std::set<FoldingSetNodeID> arraysOf(const Expr &Pointer) {
    std::set<FoldingSetNodeID> Found;
    Values.forEachAddressBehind(
        {&Pointer, &Function.Decl}, [&](const Expr &Node) {
          FoldingSetNodeID Key;
          if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
            Key.AddPointer(Ref->getDecl()->getCanonicalDecl());
          // Two calls of a free function may each allocate.
          else if (isa<MemberExpr, ArraySubscriptExpr, UnaryOperator,
                       CXXMemberCallExpr, CXXOperatorCallExpr>(Node))
            Node.Profile(Key, Function.Context, /*Canonical=*/true);
          else
            return;
          Found.insert(Key);
        });
    return Found;
  }

  /// Another parameter with the same array, if one of the two may write it.
  const Local *aliasIn(const CallExpr &Launch, const Local &Pointer) {
    const Expr *Argument = argumentFor(*Pointer.Decl, Launch);
    if (!Argument)
      return nullptr;
    const auto Own = arraysOf(*Argument);
    for (const Local &Other : Function.Variables.all()) {
      if (&Other == &Pointer || !isa<ParmVarDecl>(Other.Decl) ||
          !Other.Decl->getType()->isPointerType() ||
          (isOnlyRead(Pointer) && isOnlyRead(Other)))
        continue;
      const Expr *Theirs = argumentFor(*Other.Decl, Launch);
      if (Theirs && any_of(arraysOf(*Theirs),
                           [&](const auto &Key) { return Own.contains(Key); }))
        return &Other;
    }
    return nullptr;
  }

  const Local *readerOfWritten() {
    for (const Local &Each : Function.Variables.all())
      if (isa<ParmVarDecl>(Each.Decl) &&
          Each.Decl->getType()->isPointerType() && isOnlyRead(Each))
        for (const auto &Launch : Function.Calls.callsOf(Function.Decl))
          if (aliasIn(*Launch.Call, Each))
            return &Each;
    return nullptr;
  }

  /// Where an address from \p Pointer is set against one from elsewhere.
  const Expr *comparisonOf(const Local &Pointer) {
    auto Derives = [&](const Expr *Side) {
      return Values.derivesFrom({Side, &Function.Decl}, *Pointer.Decl);
    };
    auto IsAddress = [&](const Expr *Side) {
      return Side->IgnoreParenCasts()->getType()->isPointerType() ||
             (Side->getType()->isPointerType() &&
              Side->IgnoreParenCasts()->getType()->isArrayType());
    };
    const Expr *Found = nullptr;
    forEachNode(*Function.Decl.getBody(), [&](const Stmt &Node) {
      const auto *Test = dyn_cast<BinaryOperator>(&Node);
      if (Test && (Test->isComparisonOp() || Test->getOpcode() == BO_Sub) &&
          IsAddress(Test->getLHS()) && IsAddress(Test->getRHS()) &&
          Derives(Test->getLHS()) != Derives(Test->getRHS()))
        Found = Test;
    });
    return Found;
  }

  const FunctionView &Function;
  Origins Values;
  const Effects Does;
};

} // namespace

void proposeRestrict(PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  // Whoever marked some of the pointers had a reason to leave the others.
  if (Function.Text.mentions("__restrict__") ||
      Function.Text.mentions("__restrict"))
    return;
  const std::vector<PointerParam> Pointers = Ctx.editablePointers();
  if (Pointers.size() < 2)
    return;
  // nvcc's launch stub for a template must match each of its declarations.
  if (Function.Decl.getPrimaryTemplate() && hasOtherDeclarations(Function.Decl))
    return Ctx.refuse("another declaration of the kernel would have to agree");

  AliasChecks Checks(Function);
  EditBuilder Edits(Function);
  std::vector<const Local *> Chosen;
  for (const PointerParam &Each : Pointers) {
    if (!Ctx.accepts(*Each.Variable, Checks.checkPointer(*Each.Variable)))
      continue;
    Chosen.push_back(Each.Variable);
    Edits.insert(Each.Name->Begin, "__restrict__ ");
  }
  if (Chosen.empty())
    return;
  Edits.insertAssumption(
      "Assumes no aliasing: during a launch, what is accessed through " +
      listNames(Chosen) +
      " is either never written, or reached through that one "
      "pointer alone.");
  Ctx.propose("all", "__restrict__ on " + counted(Chosen.size(), "parameter"),
              Edits);
}

} // namespace regtrim
