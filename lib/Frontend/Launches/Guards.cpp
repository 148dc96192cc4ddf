// Follows branches, loops and early exits from a launch up to its function.
#include "Guards.h"

#include "RuntimeCalls.h"
#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

bool isStatus(const Expr &Value) {
  const EnumDecl *Enum = Value.getType()->getAsEnumDecl();
  return Enum && Enum->getName() == "cudaError";
}

/// A test of whether a call has succeeded says nothing of its arguments.
bool testsStatus(const Expr &Condition) {
  const Expr *Node = Condition.IgnoreParenImpCasts();
  const auto *Test = dyn_cast<BinaryOperator>(Node);
  return isStatus(Test && Test->isEqualityOp()
                      ? *Test->getLHS()->IgnoreParenImpCasts()
                      : *Node);
}

/// The declarations and the numbers in macros that a value is made of.
struct ValueParts {
  std::set<const void *> Declarations;
  std::set<SourceLocation> Numbers;

  /// Goes on into the initialisers of the variables that \p Follows accepts.
  void add(const Expr &Value, const SourceManager &SM,
           function_ref<bool(const VarDecl &)> Follows) {
    SmallVector<const Expr *> Pending = {&Value};
    while (!Pending.empty())
      forEachNode(*Pending.pop_back_val(), [&](const Stmt &Node) {
        if (const auto *Given = dyn_cast<SubstNonTypeTemplateParmExpr>(&Node))
          Declarations.insert(Given->getParameter());
        if (isa<IntegerLiteral>(Node))
          Numbers.insert(SM.getSpellingLoc(Node.getBeginLoc()));
        const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
        if (!Ref || isa<FunctionDecl>(Ref->getDecl()) ||
            !Declarations.insert(Ref->getDecl()).second)
          return;
        if (const VarDecl *Variable = variableIn(Node);
            Variable && Variable->hasInit() && Follows(*Variable))
          Pending.push_back(Variable->getInit());
      });
  }
};

/// Follows a value through variables and calls, to a property of the device.
struct DeviceReader {
  bool OnlySizes = false;
  DenseSet<const Decl *> Followed = {};

  /// \p Property is a member of cudaDeviceProp, or an attribute.
  bool counts(const ValueDecl &Property) const {
    const std::string Name = StringRef(Property.getNameAsString()).lower();
    return !OnlySizes ||
           any_of(
               ArrayRef<StringRef>{"thread", "grid", "blockdim", "reg"},
               [&](StringRef Word) { return StringRef(Name).contains(Word); });
  }

  bool isQuery(const CallExpr &Call) const {
    const FunctionDecl *Callee = Call.getDirectCallee();
    return classifyCall(Call) == RuntimeCall::Inspect ||
           (Callee && Call.getNumArgs() > 1 &&
            Callee->getNameAsString().ends_with("DeviceGetAttribute") &&
            anyNode(*Call.getArg(1), [&](const Stmt &Node) {
              const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
              return Ref && (!isa<EnumConstantDecl>(Ref->getDecl()) ||
                             counts(*Ref->getDecl()));
            }));
  }

  bool stores(const Stmt &Node, const VarDecl &Variable, const Stmt &Body) {
    auto Names = [&](const Stmt &Part) {
      return variableIn(Part) == &Variable;
    };
    if (const auto *Call = dyn_cast<CallExpr>(&Node))
      return isQuery(*Call) && Call->getNumArgs() &&
             anyNode(*Call->getArg(0), Names);
    const auto *Assignment = dyn_cast<BinaryOperator>(&Node);
    return Assignment && Assignment->isAssignmentOp() &&
           Names(*Assignment->getLHS()) && reads(*Assignment->getRHS(), Body);
  }

  bool returns(const FunctionDecl &Function) {
    const Stmt *Body = Function.getBody();
    return Body && Followed.insert(&Function).second &&
           anyNode(*Body, [&](const Stmt &Node) {
             return isa<ReturnStmt>(Node) && reads(Node, *Body);
           });
  }

  bool reads(const Stmt &Value, const Stmt &Body) {
    return anyNode(Value, [&](const Stmt &Node) {
      if (const auto *Member = dyn_cast<MemberExpr>(&Node)) {
        const auto *Owner =
            dyn_cast<RecordDecl>(Member->getMemberDecl()->getDeclContext());
        return Owner && counts(*Member->getMemberDecl()) &&
               is_contained({"cudaDeviceProp", "cudaFuncAttributes"},
                            Owner->getName());
      }
      if (const auto *Call = dyn_cast<CallExpr>(&Node))
        return classifyCall(*Call) == RuntimeCall::SetAttribute ||
               (Call->getDirectCallee() && returns(*Call->getDirectCallee()));
      const VarDecl *Variable = variableIn(Node);
      return Variable &&
             Variable->getType().getNonReferenceType()->isArithmeticType() &&
             Followed.insert(Variable).second &&
             ((Variable->hasInit() && reads(*Variable->getInit(), Body)) ||
              anyNode(Body, [&](const Stmt &Each) {
                return stores(Each, *Variable, Body);
              }));
    });
  }
};

} // namespace

Guards::Guards(const Stmt &Launch, const Stmt &Body, const ParentMap &Parents,
               HostConstants &Constants)
    : Body(Body), Constants(Constants) {
  for (const Stmt *Child = &Launch;
       const Stmt *Parent = Parents.getParent(Child); Child = Parent)
    if (const auto *Block = dyn_cast<CompoundStmt>(Parent))
      enterBlock(*Block, *Child,
                 dyn_cast_or_null<SwitchStmt>(Parents.getParent(Block)));
    else
      enter(*Parent, *Child);
}

void Guards::addUndecided(const Expr &Condition) {
  const Expr *Node = Condition.IgnoreParens();
  if (Constants.truth(*Node).has_value())
    return;
  if (const auto *Not = dyn_cast<UnaryOperator>(Node);
      Not && Not->getOpcode() == UO_LNot)
    return addUndecided(*Not->getSubExpr());
  if (const auto *Both = dyn_cast<BinaryOperator>(Node);
      Both && Both->isLogicalOp()) {
    addUndecided(*Both->getLHS());
    addUndecided(*Both->getRHS());
  } else if (!testsStatus(*Node)) {
    Undecided.push_back(Node);
  }
}

void Guards::require(const Expr *Condition, bool Wanted) {
  if (!Condition)
    return;
  IsReachable &= Constants.truth(*Condition) != !Wanted;
  TestsOptIn |=
      testsStatus(*Condition) && DeviceReader().reads(*Condition, Body);
  addUndecided(*Condition);
}

void Guards::enter(const Stmt &Parent, const Stmt &Child) {
  if (const auto *If = dyn_cast<IfStmt>(&Parent);
      If && (&Child == If->getThen() || &Child == If->getElse()))
    require(If->getCond(), &Child == If->getThen());
  if (const auto *Choice = dyn_cast<ConditionalOperator>(&Parent);
      Choice && &Child != Choice->getCond())
    require(Choice->getCond(), &Child == Choice->getTrueExpr());
  if (const auto *Both = dyn_cast<BinaryOperator>(&Parent);
      Both && Both->isLogicalOp() && &Child == Both->getRHS())
    require(Both->getLHS(), Both->getOpcode() == BO_LAnd);
  if (const auto *While = dyn_cast<WhileStmt>(&Parent);
      While && &Child == While->getBody())
    require(While->getCond(), /*Wanted=*/true);
  if (const auto *For = dyn_cast<ForStmt>(&Parent);
      For && For->getCond() && &Child == For->getBody()) {
    if (const std::optional<bool> Runs = Constants.isEntered(*For))
      IsReachable &= *Runs;
    else
      addUndecided(*For->getCond());
  }
}

std::optional<bool> Guards::selects(const SwitchStmt &Switch,
                                    const SwitchCase &Label) {
  const std::optional<int64_t> Value = Constants.integer(*Switch.getCond());
  if (!Value)
    return std::nullopt;
  const SwitchCase *Chosen = nullptr;
  for (const SwitchCase *Each = Switch.getSwitchCaseList(); Each;
       Each = Each->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Each);
    if (!Case)
      Chosen = Each;
    else if (Constants.integer(*Case->getLHS()) <= Value &&
             Value <= Constants.integer(
                          *(Case->getRHS() ? Case->getRHS() : Case->getLHS())))
      return Each == &Label;
  }
  return Chosen == &Label;
}

void Guards::enterBlock(const CompoundStmt &Block, const Stmt &Child,
                        const SwitchStmt *Switch) {
  if (Switch)
    addUndecided(*Switch->getCond());
  bool Arrives = !Switch;
  for (const Stmt *Each : Block.body()) {
    Arrives |= isa<LabelStmt>(Each);
    for (const auto *Label = dyn_cast<SwitchCase>(Each); Label;
         Label = dyn_cast<SwitchCase>(Label->getSubStmt()))
      Arrives |= !Switch || selects(*Switch, *Label).value_or(true);
    if (Each == &Child)
      break;
    Arrives = Arrives && leaves(Each) != Leaves::Always;
  }
  IsReachable &= Arrives;
}

/// Also notes the conditions that the answer depends on.
Guards::Leaves Guards::leaves(const Stmt *Statement) {
  if (!Statement)
    return Leaves::Never;
  Statement = Statement->stripLabelLikeStatements();
  if (const auto *Value = dyn_cast<Expr>(Statement))
    Statement = Value->IgnoreImplicit();
  if (const auto *Call = dyn_cast<CallExpr>(Statement))
    return Call->getDirectCallee() && Call->getDirectCallee()->isNoReturn()
               ? Leaves::Always
               : Leaves::Never;
  // A macro's `do { } while (0)`, which a `break` leaves for what follows.
  if (const auto *Do = dyn_cast<DoStmt>(Statement)) {
    const Leaves Inner = leaves(Do->getBody());
    return anyNode(*Do, IsaPred<BreakStmt, ContinueStmt>)
               ? std::min(Inner, Leaves::Maybe)
               : Inner;
  }
  if (const auto *Block = dyn_cast<CompoundStmt>(Statement)) {
    Leaves Most = Leaves::Never;
    for (const Stmt *Each : Block->body())
      Most = std::max(Most, leaves(Each));
    return Most;
  }
  if (const auto *If = dyn_cast<IfStmt>(Statement); If && If->getCond()) {
    if (const std::optional<bool> Holds = Constants.truth(*If->getCond()))
      return leaves(*Holds ? If->getThen() : If->getElse());
    const Leaves Then = leaves(If->getThen()), Else = leaves(If->getElse());
    if (Then == Else)
      return Then;
    addUndecided(*If->getCond());
    return Leaves::Maybe;
  }
  return isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt, CXXThrowExpr>(
             Statement)
             ? Leaves::Always
             : Leaves::Never;
}

bool Guards::mayLimit(const Expr &Operand) const {
  const SourceManager &SM = Constants.Context.getSourceManager();
  ValueParts Given, Tested;
  Given.add(Operand, SM, [](const VarDecl &) { return true; });
  // A test of the grid is none of the block size that it is computed from.
  for (const Expr *Each : Undecided)
    Tested.add(*Each, SM, [](const VarDecl &Variable) {
      return Variable.getType()->isBooleanType();
    });
  return any_of(Given.Declarations,
                [&](const void *Each) {
                  return Tested.Declarations.contains(Each);
                }) ||
         any_of(Given.Numbers, [&](SourceLocation Each) {
           return Tested.Numbers.contains(Each);
         });
}

bool Guards::asksForSizes() const {
  DeviceReader Reader = {.OnlySizes = true};
  return any_of(Undecided,
                [&](const Expr *Each) { return Reader.reads(*Each, Body); });
}

bool Guards::asksDevice() const {
  DeviceReader Reader;
  return TestsOptIn || any_of(Undecided, [&](const Expr *Each) {
           return Reader.reads(*Each, Body);
         });
}

} // namespace regtrim
