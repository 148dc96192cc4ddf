// split: braces that the compiler cannot see through.
//
//   static __constant__ int kernel_zero[2];
//   if (kernel_zero[0] == 0) { first group }
//   if (kernel_zero[1] == 0) { second group }
//
// The compiler cannot know that a group runs, so it keeps nothing that one
// computes for the next. Legal because nothing writes the array, so every guard
// holds, and because what a group declares for later code is declared above it.
#include "SplitGroups.h"
#include "Unsplit.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// Compilers warn of a variable that only a guarded statement initialises.
static StringRef emptyValueFor(const Local &Variable,
                               const FunctionView &Function) {
  const QualType Type = Variable.Decl->getType();
  if (Type->isArrayType())
    return "";
  if (typeVariesByBuild(*Variable.Decl, Function) || Type->isEnumeralType() ||
      !Type->isScalarType())
    return Type->isScalarType() || Type->isAggregateType() ? " = {}" : "";
  return Type->isArithmeticType() ? " = 0" : " = nullptr";
}

/// Declarations of \p Lifted, those of one plain type sharing a line.
static std::string declareLifted(ArrayRef<const Local *> Lifted,
                                 const FunctionView &Function) {
  constexpr size_t LongestLine = 72;
  SmallVector<std::string> Lines;
  std::string OpenType;
  for (const Local *Variable : Lifted) {
    const Declarator &Piece = *Variable->Piece;
    const std::string Type = *Variable->Statement->mutableType(Piece);
    const std::string Rest = spell({Piece.Name, Piece.Head.end()}) +
                             emptyValueFor(*Variable, Function).str();
    if (Type == OpenType && !Piece.isIndirect() &&
        Lines.back().size() + Rest.size() < LongestLine)
      Lines.back() += ", " + Rest;
    else
      Lines.push_back(Type + Rest);
    OpenType = Type;
  }
  return join(Lines, ";\n") + ";";
}

/// Whether a group sets \p Variable for code outside that group.
static bool isSetForOthers(const Local &Variable, ArrayRef<Group> Groups,
                           const FunctionView &Function) {
  SmallVector<Span> Lives = {*Variable.Scope};
  if (Variable.isTracked())
    Lives = map_to_vector(lifetimesOf(Variable, Function),
                          std::mem_fn(&Lifetime::span));
  return any_of(Groups, [&](const Group &Each) {
    return !Each.span().contains(Variable.Offset) &&
           any_of(Lives, [&](Span Life) {
             const Span Both = {std::max(Life.Begin, Each.span().Begin),
                                std::min(Life.End, Each.span().End)};
             return !Each.span().contains(Life) && Variable.isWrittenIn(Both);
           });
  });
}

static void writeGuards(ArrayRef<Group> Groups, unsigned FileScope,
                        PassContext &Ctx, EditBuilder &Edits) {
  const FunctionView &Function = Ctx.Function;
  const std::string Zero = Edits.freshGlobalName(Ctx.stem() + ZeroSuffix);
  Edits.insert(
      FileScope,
      formatv(
          "{0}, unknown to the compiler: it cannot keep values in registers\n"
          "// from one group that this guards to the next.\n"
          "static __constant__ int {1}[{2}];\n\n",
          ZeroComment, Zero, Groups.size()));

  for (const auto [Number, Each] : enumerate(Groups)) {
    const Item &First = Each.In->Items[Each.Items.First];
    const Item &Last = Each.In->Items[Each.Items.Last];
    const std::string Guard = formatv("if ({0}[{1}] == 0) ", Zero, Number);
    if (!Each.Lifted.empty())
      Edits.insertBefore(First, declareLifted(Each.Lifted, Function));
    if (&First == &Last && isBareBlock(First))
      Edits.insert(First.Begin, Guard);
    else
      Edits.enclose(First, Last, Guard);
    for (const Local *Variable : Each.Lifted)
      Edits.redeclare(
          *Variable, {Variable->isInitialised() ? Variable->name().str() : ""});
  }

  if (Function.Blocks.unstructuredAt())
    return;
  for (const Local &Variable : Function.Variables.all()) {
    const bool IsLifted = any_of(Groups, [&](const Group &Each) {
      return is_contained(Each.Lifted, &Variable);
    });
    if (Variable.Piece && !Variable.isInitialised() && !IsLifted &&
        Variable.Decl->hasLocalStorage() && !Variable.Scope->HasLabels &&
        Variable.Decl->getType()->isScalarType() &&
        isSetForOthers(Variable, Groups, Function))
      Edits.insert(Variable.Piece->headEnd(),
                   emptyValueFor(Variable, Function));
  }
}

void proposeSplit(PassContext &Ctx) {
  if (proposeUnsplit(Ctx))
    return;
  if (Ctx.mayRunOnHost())
    return Ctx.refuse("it also runs on the host, which has no constant memory");
  const std::optional<unsigned> FileScope = Ctx.Function.Text.fileScopeOffset();
  if (!FileScope)
    return Ctx.refuse("its head differs between builds");
  if (Ctx.Function.Text.isInArchitectureBranch())
    return Ctx.refuse("an #if on the architecture would hide the guards' array "
                      "from the host compiler");

  GroupPlanner Planner(Ctx);
  bool Offered = false;
  for (const unsigned Parts : {0, 4, 2, 8, 16, 32, 64}) {
    const std::vector<Group> Groups = Planner.plan(Parts);
    // Every build must use the array.
    if (Groups.size() < 2 || all_of(Groups, [&](const Group &Each) {
          return Ctx.Function.Text.branchAt(Each.span().Begin);
        }))
      continue;
    EditBuilder Edits(Ctx.Function);
    writeGuards(Groups, *FileScope, Ctx, Edits);
    Ctx.propose(Parts ? "by-" + utostr(Parts) : "chunks",
                counted(Groups.size(), "guarded group"), Edits);
    Offered = true;
  }
  if (!Offered)
    Ctx.refuse("it has no two groups of statements large enough to guard");
}

} // namespace regtrim
