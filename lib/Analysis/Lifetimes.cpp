// Follows the reads and writes of a variable through nested statements.
#include "regtrim/Analysis/Lifetimes.h"

#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

Flow then(Flow First, Flow Second) {
  return {First.MayRead || (!First.Overwrites && Second.MayRead),
          First.Overwrites || Second.Overwrites};
}

Flow maybe(Flow Skippable) { return {.MayRead = Skippable.MayRead}; }

/// The two sides of a built-in or a trivial `=`; nulls for anything else.
std::pair<const Expr *, const Expr *> sidesOfAssignment(const Stmt *Node) {
  if (const auto *Binary = dyn_cast_or_null<BinaryOperator>(Node);
      Binary && Binary->getOpcode() == BO_Assign)
    return {Binary->getLHS(), Binary->getRHS()};
  if (const auto *Call = dyn_cast_or_null<CallExpr>(Node);
      Call && isTrivialAssignment(*Call))
    return {Call->getArg(0), Call->getArg(1)};
  return {};
}

/// Definite assignment, by the nesting of statements. A jump only leads out of
/// a statement whose writes are not relied on, so jumps need no handling.
struct FlowWalk {
  const Local &Variable;
  const FunctionView &Function;

  bool isVariable(const Expr *Node) const {
    const auto *Ref = dyn_cast<DeclRefExpr>(Node->IgnoreParens());
    return Ref && Ref->getDecl() == Variable.Decl;
  }

  Flow sequence(ArrayRef<const Stmt *> Nodes) const {
    Flow Total;
    for (const Stmt *Node : Nodes)
      Total = then(Total, walk(Node));
    return Total;
  }

  Flow block(const CompoundStmt &Braces) const {
    Flow Total;
    for (const Stmt *Node : Braces.body()) {
      if (isa<SwitchCase>(Node))
        Total.Overwrites = false;
      const Flow Step = walk(Node);
      const bool Certain =
          !Step.Overwrites || !differs(*Node, Braces.getBeginLoc());
      Total = then(Total, Certain ? Step : maybe(Step));
    }
    return Total;
  }

  /// Whether another build may lack \p Node, or run it conditionally.
  bool differs(const Stmt &Node, SourceLocation Around) const {
    const FunctionText &Text = Function.Text;
    const Span Cover = Text.coverOf(Node.getSourceRange());
    const Block &Scope = Function.Blocks.innermostAround(Cover);
    return Text.offsetOf(Around) == Scope.Begin &&
           Scope.itemAt(Cover.Begin).Opaque;
  }

  Flow expression(const Expr &Node, ArrayRef<Use> Inside) const {
    const Expr *Bare = Node.IgnoreImplicit()->IgnoreParenImpCasts();
    const auto *Binary = dyn_cast<BinaryOperator>(Bare);
    if (Binary && Binary->isCommaOp())
      return sequence({Binary->getLHS(), Binary->getRHS()});
    if (const auto [Target, Value] = sidesOfAssignment(Bare); Target) {
      if (isVariable(Target))
        return {.MayRead = walk(Value).MayRead, .Overwrites = true};
      if (isa<DeclRefExpr>(Target))
        return walk(Value);
    }
    return {.MayRead = any_of(Inside, [](const Use &Each) {
              return Each.How != Access::Write;
            })};
  }

  Flow walk(const Stmt *Node) const {
    if (!Node)
      return {};
    const ArrayRef<Use> Inside =
        Variable.usesIn(Function.Text.coverOf(Node->getSourceRange()));
    if (Inside.empty())
      return {};
    if (const auto *Value = dyn_cast<Expr>(Node))
      return expression(*Value, Inside);
    if (const auto *Braces = dyn_cast<CompoundStmt>(Node))
      return block(*Braces);
    if (const auto *Attributed = dyn_cast<AttributedStmt>(Node))
      return walk(Attributed->getSubStmt());
    if (const auto *Case = dyn_cast<SwitchCase>(Node))
      return walk(Case->getSubStmt());
    if (const auto *If = dyn_cast<IfStmt>(Node)) {
      const Flow Then = walk(If->getThen());
      const Flow Else = walk(If->getElse());
      return then(
          sequence({If->getInit(), If->getConditionVariableDeclStmt(),
                    If->getCond()}),
          {Then.MayRead || Else.MayRead, Then.Overwrites && Else.Overwrites});
    }
    // The parts of any other statement may each be skipped.
    Flow Total;
    const auto *For = dyn_cast<ForStmt>(Node);
    for (const Stmt *Child : Node->children()) {
      const Flow Step = walk(Child);
      Total = then(Total, For && Child == For->getInit() ? Step : maybe(Step));
    }
    return Total;
  }
};

struct LifetimeFinder {
  const Local &Variable;
  const FunctionView &Function;
  std::vector<Lifetime> Found;

  /// Whether each block in \p Statement could declare the variable itself.
  bool fitsInside(const Item &Statement) const {
    size_t UsesInside = 0, BlocksUsing = 0;
    bool Independent = true, Repeats = false;
    for (const Block *Inner : Statement.Blocks) {
      const size_t Count = Variable.usesIn(*Inner).size();
      if (!Count)
        continue;
      if (Inner->HasLabels)
        return false;
      UsesInside += Count;
      ++BlocksUsing;
      Repeats |= Inner->Repeats;
      Independent &= !flowThrough(Inner->Items, Variable, Function).MayRead;
    }
    // Another build may put a loop around an opaque statement.
    return UsesInside == Variable.usesIn(Statement).size() &&
           (Independent || (BlocksUsing == 1 && !Repeats && !Statement.Opaque));
  }

  void add(const Block &In, size_t First, size_t Last) {
    const Item &Statement = In.Items[First];
    if (First != Last || Statement.contains(Variable.Offset) ||
        !fitsInside(Statement))
      return Found.push_back({&In, First, Last});
    for (const Block *Inner : Statement.Blocks)
      search(*Inner);
  }

  void search(const Block &In) {
    std::vector<size_t> Using;
    if (&In == Variable.Scope && Variable.isInitialised())
      Using.push_back(In.indexAt(Variable.Offset));
    for (const Use &Each : Variable.usesIn(In))
      if (const size_t Index = In.indexAt(Each.Offset);
          Using.empty() || Using.back() != Index)
        Using.push_back(Index);

    // Backwards: a lifetime starts wherever no older value is still wanted.
    std::vector<std::pair<size_t, size_t>> Ranges;
    bool Wanted = false;
    for (const size_t Index : reverse(Using)) {
      if (!Wanted)
        Ranges.emplace_back(Index, Index);
      Ranges.back().first = Index;
      const Flow Step = flowThrough(In.Items[Index], Variable, Function);
      Wanted = Step.MayRead || (Wanted && !Step.Overwrites) || In.HasLabels;
    }
    for (const auto &[First, Last] : reverse(Ranges))
      add(In, First, Last);
  }
};

} // namespace

Flow flowThrough(ArrayRef<Item> Items, const Local &Variable,
                 const FunctionView &Function) {
  const FlowWalk Walk = {Variable, Function};
  Flow Total;
  for (const Item &Statement : Items) {
    if (Statement.Labelled)
      Total.Overwrites = false;
    if (Variable.usesIn(Statement).empty())
      continue;
    for (const Stmt *Node : Statement.Statements) {
      const Flow Step = Walk.walk(Node);
      Total = then(Total, Statement.Opaque ? maybe(Step) : Step);
    }
  }
  return Total;
}

std::vector<Lifetime> lifetimesOf(const Local &Variable,
                                  const FunctionView &Function) {
  assert(Variable.Scope && Variable.isTracked() && "all its uses are known");
  LifetimeFinder Finder = {Variable, Function, {}};
  Finder.search(*Variable.Scope);
  return std::move(Finder.Found);
}

const Expr *asDefinition(const Stmt *Node, const Local &Variable,
                         const FunctionView &Function) {
  if (const auto *Full = dyn_cast_or_null<ExprWithCleanups>(Node))
    Node = Full->getSubExpr();
  const auto [Target, Value] = sidesOfAssignment(Node);
  const auto *Name = dyn_cast_or_null<DeclRefExpr>(Target);
  if (!Name || Name->getDecl() != Variable.Decl ||
      Name->getLocation().isMacroID())
    return nullptr;
  const auto *Assignment = cast<Expr>(Node);
  const Span Whole = Function.Text.coverOf(Assignment->getSourceRange());
  const bool Plain =
      Assignment->getExprLoc().isFileID() &&
      Variable.usesIn(Whole).size() == 1 &&
      Function.source()
              .tokenAt(Function.Text.offsetOf(Assignment->getExprLoc()) + 1)
              .Text != "{" &&
      (isa<BinaryOperator>(Assignment) ||
       Function.Context.hasSameUnqualifiedType(
           Value->IgnoreUnlessSpelledInSource()->getType(), Name->getType()));
  return Plain ? Assignment : nullptr;
}

} // namespace regtrim
