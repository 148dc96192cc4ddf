// Every built-in index must be part of one of two forms:
//
//   blockIdx.x * blockDim.x + threadIdx.x        gridDim.x * blockDim.x
#include "IndexUse.h"

#include "IndependentThreads.h"
#include "regtrim/Analysis/OwnEffects.h"
#include "regtrim/Source/FixedClasses.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr StringRef BuiltIns[] = {"threadIdx", "blockIdx", "blockDim",
                                  "gridDim"};

struct Index {
  StringRef Name; ///< Empty if the expression is no built-in index.
  size_t Axis = 0;
};

class IndexReader {
public:
  IndexReader(const FunctionView &Function, IndexUse &Into)
      : Function(Function), Into(Into) {}

  void read() {
    // `int t = threadIdx.x;` only gives the index another name.
    for (const Local &Each : Function.Variables.all())
      if (const Expr *Value = Each.Decl->getInit();
          Value && !isa<ParmVarDecl>(Each.Decl) && Each.isTracked() &&
          isWide(Each.Decl->getType()) &&
          !Each.isWrittenIn(Function.Text.body()))
        if (const Index Found = indexIn(*Value); !Found.Name.empty()) {
          Aliases[Each.Decl] = Found;
          Accounted.insert(&bare(*Value));
        }
    visit(*Function.Decl.getBody());
  }

private:
  bool isWide(QualType Type) const {
    return Type->isIntegerType() && Function.Context.getTypeSize(Type) >= 32;
  }

  /// Looks through parentheses, and casts that keep an index's value.
  const Expr &bare(const Expr &Written) const {
    const Expr *Node = Written.IgnoreParens();
    const auto *Cast = dyn_cast<CastExpr>(Node);
    return Cast && isWide(Cast->getType()) &&
                   isWide(Cast->getSubExpr()->getType())
               ? bare(*Cast->getSubExpr())
               : *Node;
  }

  Index indexIn(const Expr &Written) const {
    const Expr &Node = bare(Written);
    if (const auto Known = Aliases.find(variableIn(Node));
        Known != Aliases.end())
      return Known->second;
    const auto *Property = dyn_cast<PseudoObjectExpr>(&Node);
    const auto *Member =
        Property ? dyn_cast<MSPropertyRefExpr>(Property->getSyntacticForm())
                 : nullptr;
    if (!Member)
      return {};
    const Expr *Base = Member->getBaseExpr();
    if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(Base))
      Base = Opaque->getSourceExpr();
    const auto *Ref = dyn_cast<DeclRefExpr>(Base->IgnoreParenImpCasts());
    const size_t Axis =
        StringRef("xyz").find(Member->getPropertyDecl()->getName());
    if (!Ref || !isBuiltInIndex(*Ref) || Axis == StringRef::npos)
      return {};
    return {Ref->getDecl()->getName(), Axis};
  }

  void addOperands(const Expr &Written, BinaryOperatorKind Of,
                   SmallVectorImpl<const Expr *> &Operands) const {
    const auto *Binary = dyn_cast<BinaryOperator>(&bare(Written));
    if (Binary && Binary->getOpcode() == Of && isWide(Binary->getType())) {
      addOperands(*Binary->getLHS(), Of, Operands);
      addOperands(*Binary->getRHS(), Of, Operands);
    } else {
      Operands.push_back(&bare(Written));
    }
  }

  /// The first of \p Among that is this index and is not yet accounted for.
  const Expr *find(ArrayRef<const Expr *> Among, StringRef Name,
                   size_t Axis) const {
    const auto *Found = find_if(Among, [&](const Expr *Each) {
      const Index Own = indexIn(*Each);
      return Own.Name == Name && Own.Axis == Axis && !Accounted.contains(Each);
    });
    return Found == Among.end() ? nullptr : *Found;
  }

  void accountFor(const BinaryOperator &Node, size_t Axis) {
    SmallVector<const Expr *> Terms;
    addOperands(Node, BO_Add, Terms);
    for (const Expr *Term : Terms) {
      SmallVector<const Expr *> Factors;
      addOperands(*Term, BO_Mul, Factors);
      const Expr *Size = find(Factors, "blockDim", Axis),
                 *Count = find(Factors, "gridDim", Axis),
                 *Block = find(Factors, "blockIdx", Axis),
                 *Thread = find(Terms, "threadIdx", Axis);
      if (Size && Count) {
        Accounted.insert_range(ArrayRef{Size, Count});
      } else if (Size && Block && Thread && Factors.size() == 2) {
        Accounted.insert_range(ArrayRef{Size, Block, Thread});
        Into.IsNarrow &=
            Axis || Function.Context.getTypeSize(Term->getType()) == 32;
      }
    }
  }

  void refuseAxis(size_t Axis, const Stmt &At) {
    Into.IgnoresBlocks[Axis] =
        refused("it depends on the size of its blocks at " +
                placeOf(At, Function.Context));
  }

  bool readsIndices(const Stmt &Node) const {
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
      return isBuiltInIndex(*Ref);
    if (const auto *Asm = dyn_cast<GCCAsmStmt>(&Node))
      return !Asm->getAsmString().empty();
    const auto *Call = dyn_cast<CallExpr>(&Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (!Callee || Callee->hasBody())
      return false;
    const Effects Does = Function.Calls.effectsOfCalling(*Callee);
    return Does.ReadsThread || Does.ReadsLaunch;
  }

  void visit(const Stmt &Node) {
    if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
      for (const size_t Axis : seq(3))
        accountFor(*Binary, Axis);
    if (const auto *Value = dyn_cast<Expr>(&Node))
      if (const Index Found = indexIn(*Value); !Found.Name.empty()) {
        if (!Accounted.contains(&bare(*Value)))
          refuseAxis(Found.Axis, Node);
        return;
      }
    if (readsIndices(Node))
      for (const size_t Axis : seq(3))
        refuseAxis(Axis, Node);
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(&Node))
      visit(*Default->getExpr());
    if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(&Node))
      visit(*Default->getExpr());
    if (const auto *List = dyn_cast<InitListExpr>(&Node);
        List && List->hasArrayFiller())
      visit(*List->getArrayFiller());
    for (const Stmt *Child : Node.children())
      if (Child)
        visit(*Child);
  }

  const FunctionView &Function;
  IndexUse &Into;
  std::map<const VarDecl *, Index> Aliases;
  DenseSet<const Expr *> Accounted;
};

Legality checkReadable(const FunctionDecl &Definition, const UnitText &Unit) {
  const std::string Name = "'" + Definition.getNameAsString() + "'";
  if (FunctionText::checkEditable(Definition, Unit).isRefused() ||
      isa<CXXConstructorDecl>(Definition) ||
      (!isKernel(Definition) &&
       Unit.isDeclaredInInactiveCode(Definition.getNameAsString())))
    return refused(Name + " may depend on the size of the blocks");
  const FunctionText Text(Definition, Unit);
  if (any_of(BuiltIns,
             [&](StringRef Each) { return Text.hasUnknownUses(Each); }))
    return refused(Name +
                   " may use the built-in indices otherwise in another build");
  return checkAlikeInEveryBuild(Text);
}

} // namespace

/// Whether another build may give it a callee that this one does not show.
static bool mayCallOtherCode(const FunctionDecl &Definition,
                             const UnitText &Unit) {
  return !isFromToolkit(Definition) &&
         anyNode(*Definition.getBody(), [&](const Stmt &Node) {
           const auto *Call = dyn_cast<CallExpr>(&Node);
           const FunctionDecl *Callee =
               Call ? Call->getDirectCallee() : nullptr;
           const FixedClasses Classes(Definition, Unit);
           return Callee && (isFromToolkit(*Callee)
                                 ? !Classes.otherCalleesOf(*Call).empty()
                                 : !Classes.isAlwaysFound(*Call));
         });
}

IndexUse readIndexUse(const FunctionView &Kernel) {
  IndexUse Found;
  for (const FunctionDecl *Each : Kernel.Calls.reachableFrom(Kernel.Decl)) {
    if (const Legality Calls =
            refusedIf(mayCallOtherCode(*Each, Kernel.Text.unit()),
                      "another build or instantiation may call code that "
                      "depends on the size of the blocks");
        Calls.isRefused())
      return {.IgnoresBlocks = {Calls, Calls, Calls}};
    const Effects Does = Kernel.Calls.effectsOf(*Each);
    // These are the indices' own getters.
    const auto *Method = dyn_cast<CXXMethodDecl>(Each);
    if ((!Does.ReadsThread && !Does.ReadsLaunch) ||
        (Method &&
         Method->getParent()->getName().starts_with("__cuda_builtin_")))
      continue;
    if (const Legality Readable = checkReadable(*Each, Kernel.Text.unit());
        Readable.isRefused())
      return {.IgnoresBlocks = {Readable, Readable, Readable}};
    IndexReader(FunctionView(*Each, Kernel.Text.unit(), Kernel.Calls, {}),
                Found)
        .read();
  }
  return Found;
}

} // namespace regtrim
