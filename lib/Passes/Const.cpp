// const: marks what is never modified.
//
//   float w = wind[i];    ->    const float w = wind[i];
//
// Legal when every use reads the value: then no overload, deduction or decltype
// can see the qualifier.
#include "regtrim/Analysis/ConstantFolding.h"
#include "regtrim/Passes/PassContext.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool isConst(const Local &Variable) {
  return Variable.Decl->getASTContext()
      .getBaseElementType(Variable.Decl->getType())
      .isConstQualified();
}

static Legality checkConst(const Local &Variable, const PassContext &Ctx) {
  if (!Variable.isTracked())
    return Variable.checkTracked();
  for (const Use &Each : Variable.Uses)
    if (Each.writes())
      return refused("is modified", Each.Offset);
  if (Legality Calls = Ctx.Function.checkQualifiers(Variable);
      Calls.isRefused())
    return Calls;
  const Expr *Initial =
      isa<ParmVarDecl>(Variable.Decl) ? nullptr : Variable.Decl->getInit();
  return Initial ? checkFolding(Variable, *Initial, Ctx.Function, Ctx.Target)
                 : legal();
}

static bool canBeConst(const Local &Variable, PassContext &Ctx) {
  return !isConst(Variable) && Variable.isInitialised() &&
         !Variable.Uses.empty() &&
         !Variable.Decl->getType()->isReferenceType() &&
         Variable.Decl->hasLocalStorage() && !Variable.Decl->hasAttrs() &&
         Ctx.accepts(Variable, checkConst(Variable, Ctx));
}

/// Marks only numbers, since `T* const` on every pointer clutters a signature.
static bool markParameter(const Local &Variable, PassContext &Ctx,
                          EditBuilder &Edits) {
  const auto &Parameter = cast<ParmVarDecl>(*Variable.Decl);
  const SourceText &Source = Ctx.Function.source();
  const unsigned Begin = Ctx.Function.Text.offsetOf(Parameter.getBeginLoc());
  auto IsName = [](const RawToken &Each) {
    return Each.isWord() || Each.Text == "::";
  };
  const bool Plain = Parameter.getLocation().isFileID() &&
                     Begin < Variable.Offset &&
                     is_contained({"(", ","}, Source.tokenBefore(Begin).Text) &&
                     all_of(Source.tokens({Begin, Variable.Offset}), IsName);
  if (!Plain || !Parameter.getType()->isArithmeticType() ||
      !canBeConst(Variable, Ctx))
    return false;
  Edits.insert(Begin, "const ");
  return true;
}

/// For each const variable, the most const initialisers that lead to it.
using ChainLengths = DenseMap<const ValueDecl *, unsigned>;

/// nvcc's time grows with at least the square of such a chain: one of 3,600
/// makes it ten times slower.
constexpr unsigned LongestChain = 100;

static unsigned chainEndingIn(const Local &Variable,
                              const ChainLengths &Chains) {
  unsigned Longest = 0;
  if (const Expr *Initial = Variable.Decl->getInit())
    forEachNode(*Initial, [&](const Stmt &Node) {
      if (const auto *Name = dyn_cast<DeclRefExpr>(&Node))
        Longest = std::max(Longest, Chains.lookup(Name->getDecl()));
    });
  return Longest + 1;
}

/// Returns how many of the statement's variables it marked.
static size_t markDeclaration(ArrayRef<const Local *> Variables,
                              PassContext &Ctx, ChainLengths &Chains,
                              EditBuilder &Edits) {
  SmallVector<const Local *> Values;
  size_t Pointers = 0;
  for (const Local *Variable : Variables) {
    const unsigned Chain = chainEndingIn(*Variable, Chains);
    if (isConst(*Variable))
      Chains[Variable->Decl] = Chain;
    if (!Variable->Piece ||
        Variable->Piece->Initialiser == Declarator::Style::None ||
        !canBeConst(*Variable, Ctx))
      continue;
    if (Chain > LongestChain) {
      Ctx.refuse(*Variable, Variable->Offset,
                 "would lengthen a chain of const variables, which slows nvcc");
      continue;
    }
    Chains[Variable->Decl] = Chain;
    if (!Variable->Piece->isIndirect()) {
      Values.push_back(Variable);
    } else if (all_of(Variables, [](const Local *Each) {
                 return Each->Piece->isIndirect();
               })) {
      const RawToken &Name = *Variable->Piece->Name;
      const bool TouchesStar = (&Name)[-1].End == Name.Begin;
      const bool StarOnType = TouchesStar && (&Name)[-2].End == Name.Begin - 1;
      Edits.insert(Name.Begin, StarOnType ? " const " : "const ");
      ++Pointers;
    }
  }
  if (!Values.empty() && Values.size() == Variables.size())
    Edits.insert(Values.front()->Statement->Begin, "const ");
  else
    for (const Local *Variable : Values)
      Edits.redeclare(*Variable, {"const " + Variable->typeAndName()});
  return Values.size() + Pointers;
}

void proposeConst(PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  EditBuilder Edits(Function);
  size_t Marked = 0;
  for (const Local &Variable : Function.Variables.all())
    if (isa<ParmVarDecl>(Variable.Decl))
      Marked += markParameter(Variable, Ctx, Edits);
  ChainLengths Chains;
  for (const Block &Each : Function.Blocks.blocks())
    for (const Item &Statement : Each.Items)
      Marked += markDeclaration(Function.Variables.declaredBy(Statement), Ctx,
                                Chains, Edits);
  Ctx.propose("all", "const on " + counted(Marked, "variable"), Edits,
              {.IsDefault = true, .Repeats = true});
}

} // namespace regtrim
