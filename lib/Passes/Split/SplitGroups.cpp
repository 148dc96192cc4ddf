// Cuts a function where the fewest values are live.
#include "SplitGroups.h"

#include <cmath>
#include <numeric>

using namespace clang;
using namespace llvm;

namespace regtrim {

/// A guard costs a load, a compare and a branch: less code is not worth one.
static constexpr unsigned SmallestGroup = 24;

static unsigned tokensIn(const Block &In, ItemRange Items) {
  unsigned Total = 0;
  for (size_t Index = Items.First; Index <= Items.Last; ++Index)
    Total += In.Items[Index].Tokens;
  return Total;
}

/// Arithmetic on registers alone is moved past a guard, which then does
/// nothing.
static bool accessesOrCalls(const Stmt *Node) {
  if (!Node || isa<PseudoObjectExpr>(Node))
    return false;
  const auto *Unary = dyn_cast<UnaryOperator>(Node);
  const auto *Member = dyn_cast<MemberExpr>(Node);
  const auto *Binary = dyn_cast<BinaryOperator>(Node);
  return isa<ArraySubscriptExpr, CallExpr, AsmStmt>(Node) || isLoop(*Node) ||
         (Unary && Unary->getOpcode() == UO_Deref) ||
         (Member && Member->isArrow()) ||
         (Binary && Binary->getOpcode() == BO_Div) ||
         any_of(Node->children(), accessesOrCalls);
}

static bool isWorthGuarding(const Block &In, ItemRange Items, unsigned Fewest) {
  // A long run of arithmetic is too costly for the compiler to move.
  constexpr unsigned LongArithmetic = 4 * SmallestGroup;
  const unsigned Tokens = tokensIn(In, Items);
  return Tokens >= Fewest &&
         (Tokens >= LongArithmetic ||
          any_of(ArrayRef(In.Items).slice(Items.First,
                                          Items.Last - Items.First + 1),
                 [](const Item &Each) {
                   return any_of(Each.Statements, accessesOrCalls);
                 }));
}

GroupPlanner::GroupPlanner(PassContext &Ctx)
    : Ctx(Ctx), Function(Ctx.Function), Size(Function.Text.bodyTokens()),
      Folded(inputsOfFoldableMath(Ctx.Function, Ctx.Target)) {
  for (const Block &In : Function.Blocks.blocks()) {
    Layout &Facts = Layouts[&In];
    for (const Item &Statement : In.Items)
      Facts.StaysOutside.push_back(staysOutside(Statement, In));
    Facts.LiveBefore = countLive(In);
  }
}

/// A guard would hide the constant from the math that later
/// statements do.
bool GroupPlanner::setsFoldedConstant(const Item &Statement) const {
  return any_of(Folded, [&](const Decl *Input) {
    const Local *Each = Function.Variables.find(dyn_cast<VarDecl>(Input));
    if (!Each || Each->usesIn(Statement).size() == Each->Uses.size() ||
        !(Each->isWrittenIn(Statement) ||
          (Statement.contains(Each->Offset) && Each->isInitialised())))
      return false;
    // A const that the front end evaluates is never lifted.
    return !Each->Decl->getType().isConstQualified() ||
           !Each->Decl->hasInit() ||
           !Each->Decl->getInit()->isEvaluatable(Function.Context);
  });
}

bool GroupPlanner::staysOutside(const Item &Statement, const Block &In) {
  if (const Effects Does = Function.effectsOf(Statement); Does.Synchronises) {
    const StringRef Unknown =
        Does.CallsUnknown ? "a call into another file or through a pointer"
        : Function.Text.usesVaryingMacro(Statement)
            ? "a macro that varies between builds"
            : "";
    if (Statement.Blocks.empty())
      Ctx.refuse(Statement.Begin,
                 Unknown.empty()
                     ? "a barrier or warp collective stays outside the guards"
                     : Unknown + " stays outside the guards, as it may hold a "
                                 "barrier");
    return true;
  }
  // Behind a guard it would tell the other groups nothing.
  if (const Stmt *Only = Statement.only(); Only && isAssumption(*Only))
    return true;
  if (setsFoldedConstant(Statement)) {
    Ctx.refuse(Statement.Begin, "what may set a constant for approximate math "
                                "stays outside the guards");
    return true;
  }
  if (Statement.Labelled && Statement.Blocks.empty())
    Ctx.refuse(Statement.Begin, "a label stays outside the guards");
  // A jump must not pass the initialiser of a lifted declaration.
  const bool HasJumps = In.HasLabels || Function.Blocks.unstructuredAt();
  return !canGoInBraces(Statement) || Function.mayLeave(Statement) ||
         (HasJumps && any_of(Statement.Statements, IsaPred<DeclStmt>));
}

/// It only guides the choice of cuts, so it may be wrong for untracked
/// variables.
std::vector<int> GroupPlanner::countLive(const Block &In) const {
  std::vector<int> Live(In.Items.size() + 1);
  for (const Local &Variable : Function.Variables.all()) {
    const ArrayRef<Use> Uses = Variable.usesIn(In);
    const QualType Type = Variable.Decl->getType();
    if (Uses.empty() || Type->isIncompleteType() ||
        !Variable.Decl->hasLocalStorage() ||
        (Variable.Scope != &In && !Variable.isWrittenIn(In)))
      continue;
    const auto Registers = static_cast<int>(divideCeil(
        std::min<int64_t>(Function.Context.getTypeSize(Type), 256), 32));
    std::vector<size_t> Using;
    if (Variable.Scope == &In && Variable.isInitialised())
      Using.push_back(In.indexAt(Variable.Offset));
    for (const Use &Each : Uses)
      Using.push_back(In.indexAt(Each.Offset));
    Using.erase(unique(Using), Using.end());
    bool Wanted = false;
    for (size_t Next = Using.size() - 1; Next > 0; --Next) {
      const Flow Step = flowThrough(In.Items[Using[Next]], Variable, Function);
      Wanted = Step.MayRead || (Wanted && !Step.Overwrites);
      Live[Using[Next - 1] + 1] += Wanted ? Registers : 0;
      Live[Using[Next] + 1] -= Wanted ? Registers : 0;
    }
  }
  std::partial_sum(Live.begin(), Live.end(), Live.begin());
  return Live;
}

/// The last item of the group that starts \p Run.
size_t GroupPlanner::endOfGroup(const Block &In, ItemRange Run,
                                unsigned Tokens) const {
  const std::vector<int> &Live = Layouts.at(&In).LiveBefore;
  size_t Best = Run.Last;
  double LeastCost = std::numeric_limits<double>::infinity();
  unsigned Taken = 0;
  for (size_t Index = Run.First; Index <= Run.Last; ++Index) {
    Taken += In.Items[Index].Tokens;
    const bool EndsRun = Index == Run.Last;
    if (!EndsRun && !Function.source().startsLine(In.Items[Index + 1].Begin))
      continue;
    const bool EndsChunk = EndsRun || In.Items[Index + 1].OpensParagraph ||
                           isBareBlock(In.Items[Index]) ||
                           isBareBlock(In.Items[Index + 1]);
    if (!Tokens && EndsChunk)
      return Index;
    const double Share = Tokens ? 1.0 * Taken / Tokens : 0;
    if (Share > 1.5 && std::isfinite(LeastCost))
      break;
    if (Share < 0.6 && !EndsRun)
      continue;
    const double Cost = (EndsRun ? 0 : Live[Index + 1]) +
                        (EndsChunk ? 0 : 0.5) + std::abs(Share - 1);
    if (Cost < LeastCost) {
      LeastCost = Cost;
      Best = Index;
    }
  }
  return Best;
}

/// Whether assigning to an empty object equals initialising it.
static bool assignsAsItInitialises(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class)
    return Type->isScalarType();
  return Class->isAggregate() && Class->isPOD() &&
         Class->hasSimpleCopyAssignment() &&
         none_of(Class->decls(), [](const Decl *Member) {
           const FunctionDecl *Method = Member->getAsFunction();
           return Method && !Method->isImplicit() &&
                  Method->getOverloadedOperator() == OO_Equal;
         });
}

bool GroupPlanner::canLift(const Local &Variable, Span Within) const {
  const VarDecl &Decl = *Variable.Decl;
  if (!Variable.Piece || Variable.Excluded || Variable.MayBeOtherKind ||
      !Decl.hasLocalStorage() || Decl.hasAttrs() ||
      Decl.getType().isVolatileQualified() ||
      !Decl.getType().isTrivialType(Function.Context) ||
      !Variable.mutableType())
    return false;
  if (Variable.isInitialised() &&
      (Variable.Piece->Initialiser != Declarator::Style::Equals ||
       !assignsAsItInitialises(Decl.getType()) ||
       // An initialiser can read the members that it has already set.
       !Variable.usesIn(*Variable.Piece).empty()))
    return false;
  // Where another build drops its uses, it would be set and never used.
  if (Variable.HasUnknownUses && Variable.isInitialised() &&
      !operandsOf(*Decl.getInit(), Function).Pure)
    return false;
  // It loses its const, and with that any use as a compile-time constant.
  if (Decl.getType().isConstQualified() &&
      (Variable.HasUnknownUses ||
       Function.firstQualifierSensitiveUse(Variable) ||
       (Decl.hasInit() && Decl.getInit()->isEvaluatable(Function.Context))))
    return false;
  const Span Before = {Within.Begin, Variable.Piece->Begin};
  return !Function.Variables.meansOtherIn(Variable.name(), Before, &Decl) &&
         Function.readsTheSame(Variable.typeAndName(), Before.Begin,
                               Before.End);
}

void GroupPlanner::addGroup(const Block &In, ItemRange Items, unsigned Fewest,
                            std::vector<Group> &Out) {
  // Declarations that compute nothing, or just an index, read better outside
  // the guard.
  auto OnlyDeclares = [&](size_t Index) {
    const auto Declared = Function.Variables.declaredBy(In.Items[Index]);
    return !Declared.empty() && all_of(Declared, [&](const Local *Each) {
      const Expr *Value = Each->Decl->getInit();
      return !Each->isInitialised() || Value->isEvaluatable(Function.Context) ||
             (Each->Decl->getType()->isIntegerType() &&
              !accessesOrCalls(Value));
    });
  };

  while (Items.First < Items.Last && OnlyDeclares(Items.First))
    ++Items.First;
  while (Items.First < Items.Last && OnlyDeclares(Items.Last))
    --Items.Last;
  if (!isWorthGuarding(In, Items, Fewest) || OnlyDeclares(Items.First))
    return;
  Group Next = {&In, Items, {}};
  for (size_t Index = Items.First; Index <= Items.Last; ++Index)
    for (const Local *Variable :
         Function.Variables.declaredBy(In.Items[Index])) {
      if (lastItemNeeding(*Variable) <= Items.Last)
        continue;
      if (canLift(*Variable, Next.span())) {
        Next.Lifted.push_back(Variable);
        continue;
      }
      Ctx.refuse(Variable->Offset, "'" + Variable->name() +
                                       "' cannot be declared apart from its "
                                       "value, and stays outside the guards");
      if (Index > Items.First)
        addGroup(In, {Items.First, Index - 1}, Fewest, Out);
      if (Index < Items.Last)
        addGroup(In, {Index + 1, Items.Last}, Fewest, Out);
      return;
    }
  Out.push_back(std::move(Next));
}

void GroupPlanner::planBlock(const Block &In, unsigned Tokens,
                             std::vector<Group> &Out) {
  const unsigned Heavy =
      Tokens ? Tokens * 3 / 2 : std::max(Size / 3, 4 * SmallestGroup);
  auto IsOpened = [&](size_t Index) {
    const Item &Statement = In.Items[Index];
    return Layouts.at(&In).StaysOutside[Index] ||
           (Statement.Tokens > Heavy && !Statement.Blocks.empty());
  };
  for (size_t Index = 0; Index < In.Items.size();) {
    if (IsOpened(Index)) {
      for (const Block *Inner : In.Items[Index++].Blocks)
        planBlock(*Inner, Tokens, Out);
      continue;
    }
    size_t RunEnd = Index;
    while (RunEnd + 1 < In.Items.size() && !IsOpened(RunEnd + 1))
      ++RunEnd;
    while (Index <= RunEnd) {
      const size_t Last = endOfGroup(In, {Index, RunEnd}, Tokens);
      addGroup(In, {Index, Last},
               std::max(SmallestGroup, Tokens ? Tokens / 3 : Size / 40), Out);
      Index = Last + 1;
    }
  }
}

std::vector<Group> GroupPlanner::plan(unsigned Parts) {
  std::vector<Group> Groups;
  planBlock(Function.Blocks.root(),
            Parts ? std::max(Size / Parts, SmallestGroup) : 0, Groups);
  return Groups;
}

} // namespace regtrim
