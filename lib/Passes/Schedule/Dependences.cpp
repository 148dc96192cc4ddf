// Sums up what each statement touches, and compares them in pairs.
#include "Dependences.h"

#include "regtrim/Analysis/ElementAccess.h"
#include "regtrim/Analysis/LoadOrder.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// What one statement touches.
struct Footprint {
  bool IsBarrier = false; ///< Nothing may pass it.
  bool CanMove = false;
  bool Loads = false, LoadsOnlyConstants = false;
  bool Stores = false;
  bool Orders = false; ///< Even loads of constants stay on their side.
  SmallPtrSet<const Local *, 8> Reads, Writes;
  NameSet Names, Declares;
  /// It is the first to use these, and so lays out the lambda's captures.
  NameSet FirstCaptures;
};

template <typename Set> bool meet(const Set &One, const Set &Other) {
  return any_of(One, [&](const Local *Each) { return Other.contains(Each); });
}

bool isNamed(const NameSet &Few, const Footprint &By) {
  return any_of(Few.keys(),
                [&](StringRef Each) { return By.Names.contains(Each); });
}

/// One half of the test, which is symmetric.
bool disturbs(const Footprint &One, const Footprint &Other) {
  return One.IsBarrier || meet(One.Writes, Other.Reads) ||
         meet(One.Writes, Other.Writes) || isNamed(One.Declares, Other) ||
         isNamed(One.FirstCaptures, Other) || (One.Orders && Other.Loads) ||
         (One.Stores &&
          (Other.Stores || (Other.Loads && !Other.LoadsOnlyConstants)));
}

class FootprintReader {
public:
  explicit FootprintReader(const FunctionView &Function)
      : Function(Function), Source(Function.source()), Memory(Function) {
    forEachNode(*Function.Decl.getBody(), [&](const Stmt &Node) {
      const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
      if (!Ref || !Ref->refersToEnclosingVariableOrCapture())
        return;
      const unsigned At = Function.Text.offsetOf(Ref->getLocation());
      unsigned &First =
          FirstUses.try_emplace(Ref->getDecl()->getName(), At).first->second;
      First = std::min(First, At);
    });
  }

  Footprint read(const Item &Statement) {
    Footprint Made;
    Made.Names = Function.Text.unit().expansionsIn(Source.text(Statement));
    Made.IsBarrier = Function.mayLeave(Statement) || Statement.Opaque ||
                     Function.Text.differsByBuild(Statement) ||
                     Function.Text.usesVaryingMacro(Statement) ||
                     declaresMoreThanVariables(Statement) ||
                     (Statement.only() && isAssumption(*Statement.only()));
    Made.Stores = Memory.stops(Statement, /*LoadsOnlyConstants=*/false);
    Made.Orders = Memory.stops(Statement, /*LoadsOnlyConstants=*/true);
    for (const auto &Each : FirstUses)
      if (Statement.contains(Each.second))
        Made.FirstCaptures.insert(Each.first());
    readValues(Statement, Made);
    readVariables(Statement, Made);
    Made.CanMove &= !Made.IsBarrier && !Made.Orders &&
                    Made.FirstCaptures.empty() && standsAlone(Statement);
    return Made;
  }

private:
  static bool declaresMoreThanVariables(const Item &Statement) {
    return any_of(Statement.Statements, [](const Stmt *Node) {
      const auto *List = dyn_cast<DeclStmt>(Node);
      return List && !all_of(List->decls(), [](const Decl *Each) {
               return isa<VarDecl>(Each) && !isa<DecompositionDecl>(Each);
             });
    });
  }

  bool standsAlone(const Item &Statement) const {
    const unsigned End = Source.pastTrailingComment(Statement.End);
    return Source.startsLine(Statement.Begin) && Source.endsLine(End) &&
           !Source.text({withHeading(Statement, Source).Begin, End})
                .contains('\\') &&
           !hasDirective(Source.tokens(Statement));
  }

  /// All that a plain declaration or assignment evaluates; else absent.
  static std::optional<SmallVector<const Expr *>>
  partsOf(const Item &Statement) {
    if (const auto *Assign = Statement.only<BinaryOperator>();
        Assign && Assign->isAssignmentOp() && Assign->getType()->isScalarType())
      return {{Assign->getLHS(), Assign->getRHS()}};
    const auto *List = Statement.only<DeclStmt>();
    if (!List)
      return std::nullopt;
    SmallVector<const Expr *> Parts;
    for (const VarDecl *Each : variablesOf(*List)) {
      if (!Each->hasLocalStorage() || Each->hasAttrs() ||
          !Each->getType()->isScalarType() ||
          Each->getType().isVolatileQualified())
        return std::nullopt;
      if (Each->hasInit())
        Parts.push_back(Each->getInit());
    }
    return Parts;
  }

  void readValues(const Item &Statement, Footprint &Into) {
    const auto Parts = partsOf(Statement);
    Into.CanMove = Into.LoadsOnlyConstants = Parts.has_value();
    Into.Loads = !Parts;
    const auto *Assign = Statement.only<BinaryOperator>();
    for (const Expr *Part : Parts.value_or(SmallVector<const Expr *>())) {
      const Operands Reads = operandsOf(*Part, Function);
      const bool MayBeVolatile = Reads.Loads && Memory.mayBecomeVolatile(*Part);
      Into.IsBarrier |= MayBeVolatile;
      Into.CanMove &= Reads.Pure;
      if (Reads.Pure && !Reads.Loads)
        continue;
      Into.Loads = true;
      Into.LoadsOnlyConstants &= Reads.Pure &&
                                 Memory.loadsOnlyConstants(*Part) &&
                                 !(Assign && Part == Assign->getLHS());
    }
  }

  void readVariables(const Item &Statement, Footprint &Into) const {
    for (const Local *Each : Function.Variables.declaredBy(Statement)) {
      Into.Declares.insert(Each->name());
      Into.Writes.insert(Each);
      Into.IsBarrier |= Each->runsCodeAtEnd() || Each->MayBeOtherKind;
    }
    for (const Local *Each : Function.Variables.named(Into.Names)) {
      const ArrayRef<Use> Uses = Each->usesIn(Statement);
      if (Uses.empty())
        continue;
      Into.IsBarrier |= Each->MayBeOtherKind;
      (Each->isWrittenIn(Statement) ? Into.Writes : Into.Reads).insert(Each);
      // Others may reach it through memory, unless it is a constant.
      const QualType Type = Each->Decl->getType();
      if (Each->isTracked() ||
          (Type.isConstQualified() && Type->isScalarType()))
        continue;
      Into.Loads = true;
      Into.LoadsOnlyConstants = false;
      Into.Stores |= Each->isWrittenIn(Statement);
    }
  }

  const FunctionView &Function;
  const SourceText &Source;
  LoadOrder Memory;
  StringMap<unsigned> FirstUses; ///< Of each captured variable.
};

/// Numbers the values of a block, going through it in its written order.
class ValueFinder {
public:
  ValueFinder(const Block &In, const FunctionView &Function,
              DependenceGraph &Into)
      : In(In), Function(Function), Graph(Into) {}

  void add(size_t Index, const Footprint &Touches) {
    const Item &Statement = In.Items[Index];
    std::set<size_t> Own;
    for (const Stmt *Node : Statement.Statements)
      forEachNode(*Node, [&](const Stmt &Part) {
        if (const Expr *Element = loadedElement(Part))
          Own.insert(valueOfLoad(*Element, Touches.LoadsOnlyConstants));
      });
    for (const Local *Each : Function.Variables.named(Touches.Names)) {
      const bool Writes = Touches.Writes.contains(Each);
      if ((!Writes && !Touches.Reads.contains(Each)) || !takesRegisters(*Each))
        continue;
      if (any_of(Each->usesIn(Statement),
                 [](const Use &One) { return One.How != Access::Write; })) {
        if (!Held.contains(Each))
          Held[Each] = newValue(Each->Decl->getType(), /*IsLiveAtStart=*/true);
        Own.insert(Held[Each]);
      }
      if (Writes && (Each->isWrittenIn(Statement) || Each->isInitialised()))
        Own.insert(Held[Each] = newValue(Each->Decl->getType()));
    }
    Graph.Nodes[Index].Values = {Own.begin(), Own.end()};
    // The compiler loads again what a store may have changed.
    if (Touches.Stores)
      Loaded.clear();
  }

  void finish() {
    for (const auto &[Variable, Value] : Held)
      Graph.Values[Value].IsLiveAtEnd =
          Variable->Scope != &In &&
          (Variable->Uses.back().Offset >= In.End ||
           (In.Repeats && Graph.Values[Value].IsLiveAtStart));
  }

private:
  bool takesRegisters(const Local &Variable) const {
    const VarDecl &Decl = *Variable.Decl;
    return Decl.getType()->isScalarType() && Decl.hasLocalStorage() &&
           !Variable.Uses.empty() &&
           !(isa<ParmVarDecl>(Decl) && isKernel(Function.Decl)) &&
           !Decl.isUsableInConstantExpressions(Function.Context);
  }

  static const Expr *loadedElement(const Stmt &Node) {
    const auto *Cast = dyn_cast<ImplicitCastExpr>(&Node);
    if (!Cast || Cast->getCastKind() != CK_LValueToRValue)
      return nullptr;
    const Expr *Element = Cast->getSubExpr()->IgnoreParens();
    return isa<ArraySubscriptExpr>(Element) || asElementAccess(Element)
               ? Element
               : nullptr;
  }

  size_t newValue(QualType Type, bool IsLiveAtStart = false) {
    Graph.Values.push_back({.Registers = static_cast<int>(divideCeil(
                                Function.Context.getTypeSize(Type), 32)),
                            .IsLiveAtStart = IsLiveAtStart});
    return Graph.Values.size() - 1;
  }

  size_t valueOfLoad(const Expr &Element, bool IsConstant) {
    FoldingSetNodeID Key;
    Element.Profile(Key, Function.Context, /*Canonical=*/true);
    auto &Known = IsConstant ? Constants : Loaded;
    if (!Known.contains(Key))
      Known[Key] = newValue(Element.getType());
    return Known[Key];
  }

  const Block &In;
  const FunctionView &Function;
  DependenceGraph &Graph;
  std::map<const Local *, size_t> Held;
  std::map<FoldingSetNodeID, size_t> Loaded, Constants;
};

} // namespace

DependenceGraph dependencesIn(const Block &In, const FunctionView &Function) {
  constexpr size_t FewestItems = 6, MostItems = 1000;
  DependenceGraph Graph;
  // The host side may throw, and a handler could then see the order.
  if (In.HasLabels || In.Items.size() < FewestItems ||
      In.Items.size() > MostItems || Function.Text.mentions("catch"))
    return Graph;
  FootprintReader Reader(Function);
  ValueFinder Values(In, Function, Graph);
  std::vector<Footprint> Earlier;
  for (const auto [Index, Statement] : enumerate(In.Items)) {
    Footprint Own = Reader.read(Statement);
    // Statements are moved above others, and this may be the value of a ({ }).
    Own.IsBarrier |= Index + 1 == In.Items.size();
    Own.CanMove &= !Own.IsBarrier;
    StatementNode &Added =
        Graph.Nodes.emplace_back(StatementNode{.CanMove = Own.CanMove});
    for (const auto [Other, Theirs] : enumerate(Earlier))
      if ((!Own.CanMove && !Theirs.CanMove) || disturbs(Own, Theirs) ||
          disturbs(Theirs, Own))
        Added.After.push_back(Other);
    Values.add(Index, Own);
    Earlier.push_back(std::move(Own));
  }
  Values.finish();
  return Graph;
}

} // namespace regtrim
