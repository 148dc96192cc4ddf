// align: tells the compiler that a kernel's arrays start on 16 bytes.
//
//   void k(const float* in) {
//     in = static_cast<const float*>(__builtin_assume_aligned(in, 16));
//
// Neighbouring elements can then be moved by one vector instruction. Legal
// under the fact in the comment that it writes: the pointer keeps its value and
// its type.
#include "regtrim/Passes/PassContext.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

constexpr int Alignment = 16;
constexpr llvm::StringLiteral Builtin = "__builtin_assume_aligned";

/// Whether \p Count elements of \p Type surely take a multiple of the
/// alignment.
static bool keepsAlignment(const Expr &Count, QualType Type,
                           const ASTContext &Context) {
  const auto Size = Context.getTypeSizeInCharsIfKnown(Type);
  const auto *Literal = dyn_cast<IntegerLiteral>(Count.IgnoreParenImpCasts());
  const int64_t Elements = Literal ? Literal->getValue().urem(Alignment) : 1;
  return Size && Elements * Size->getQuantity() % Alignment == 0;
}

/// Whether \p Address may lie at an odd place inside an allocation.
static bool mayBeOffset(const Expr &Address, Origins &Values,
                        const ASTContext &Context) {
  if (const auto *Sum = dyn_cast<BinaryOperator>(&Address);
      Sum && Sum->isAdditiveOp()) {
    const bool CountsFirst = Sum->getLHS()->getType()->isIntegerType();
    return !Sum->getType()->isPointerType() ||
           !keepsAlignment(CountsFirst ? *Sum->getLHS() : *Sum->getRHS(),
                           Sum->getType()->getPointeeType(), Context);
  }
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Address);
      Unary && Unary->getOpcode() != UO_Deref) {
    const auto *Element =
        dyn_cast<ArraySubscriptExpr>(Unary->getSubExpr()->IgnoreParens());
    return !Element || Unary->getOpcode() != UO_AddrOf ||
           !keepsAlignment(*Element->getIdx(), Element->getType(), Context);
  }
  // A declared array, a member or a row is aligned only as its elements are.
  if (Address.getType()->isArrayType() || isa<CompoundAssignOperator>(Address))
    return true;
  const VarDecl *Variable = variableIn(Address);
  if (!Variable || !Variable->hasLocalStorage())
    return false;
  const auto *Owner = dyn_cast<FunctionDecl>(Variable->getDeclContext());
  if (!Values.definitionsOf(*Variable).Modified || !Owner)
    return false;
  return anyNode(*Owner->getBody(), [&](const Stmt &Node) {
    const auto *Step = dyn_cast<UnaryOperator>(&Node);
    const auto *Add = dyn_cast<CompoundAssignOperator>(&Node);
    const Expr *Moved = Step && Step->isIncrementDecrementOp()
                            ? Step->getSubExpr()
                            : (Add ? Add->getLHS() : nullptr);
    return Moved && Moved->getReferencedDeclOfCallee() == Variable;
  });
}

/// The first launch that may pass \p Pointer the middle of an array, or null.
static const CallExpr *offsetLaunchOf(const Local &Pointer, Origins &Values,
                                      const FunctionView &Function) {
  for (const auto &Launch : Function.Calls.callsOf(Function.Decl)) {
    bool Offset = false;
    if (const Expr *Argument = argumentFor(*Pointer.Decl, *Launch.Call))
      Values.forEachAddressBehind(
          {Argument, Launch.Caller}, [&](const Expr &Address) {
            Offset |= mayBeOffset(Address, Values, Function.Context);
          });
    if (Offset)
      return Launch.Call;
  }
  return nullptr;
}

/// A single access outside any loop has no neighbour to share a vector with.
static bool mayReachNeighbours(const Local &Pointer,
                               const FunctionView &Function) {
  const Use &First = Pointer.Uses.front();
  if (Pointer.Uses.size() > 1 || !First.Operation ||
      !isa_and_nonnull<ArraySubscriptExpr>(
          Function.Parents.getParent(First.Operation)))
    return true;
  for (const Stmt *Node = First.Ref; Node;
       Node = Function.Parents.getParent(Node))
    if (isLoop(*Node))
      return true;
  return !Pointer.Decl->getType()->getPointeeType()->isScalarType();
}

/// Whether the body looks at the bits of the address, as to test its alignment.
static bool readsAddressOf(const Local &Pointer, Origins &Values,
                           const FunctionView &Function) {
  const CallGraph::Functions Reached =
      Function.Calls.reachableFrom(Function.Decl);
  return any_of(Reached, [&](const FunctionDecl *Each) {
    return anyNode(*Each->getBody(), [&](const Stmt &Node) {
      const auto *Cast = dyn_cast<CastExpr>(&Node);
      return Cast && Cast->getCastKind() == CK_PointerToIntegral &&
             Values.derivesFrom({Cast->getSubExpr(), Each}, *Pointer.Decl);
    });
  });
}

static Legality checkAlignable(const Local &Pointer, Origins &Values,
                               const FunctionView &Function) {
  if (Pointer.HasUnknownUses)
    return Pointer.checkTracked();
  if (Pointer.Decl->getType().isConstQualified())
    return refused("is const, and the hint is an assignment");
  if (readsAddressOf(Pointer, Values, Function))
    return refused("is read as a number, so the code may expect any alignment");
  if (const CallExpr *Launch = offsetLaunchOf(Pointer, Values, Function))
    return refused("may get the middle of an array from the launch at " +
                   placeOf(*Launch, Function.Context));
  return legal();
}

void proposeAlign(PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  if (Function.Text.mentions(Builtin))
    return;
  Origins Values(Function);
  std::vector<const Local *> Chosen;
  std::string Lines;
  for (const PointerParam &Each : Ctx.editablePointers()) {
    if (!mayReachNeighbours(*Each.Variable, Function) ||
        !Ctx.accepts(*Each.Variable,
                     checkAlignable(*Each.Variable, Values, Function)))
      continue;
    Chosen.push_back(Each.Variable);
    Lines += formatv("\n{0} = static_cast<{1}>({2}({0}, {3}));",
                     Each.Name->Text, spell(Each.Type), Builtin, Alignment);
  }
  if (Chosen.empty())
    return;
  EditBuilder Edits(Function);
  Edits.insertAssumption(formatv("Assumes that every launch aligns {0} to {1} "
                                 "bytes, as cudaMalloc does.",
                                 listNames(Chosen), Alignment),
                         Lines);
  Ctx.propose("16", counted(Chosen.size(), "pointer") + " assumed aligned",
              Edits);
}

} // namespace regtrim
