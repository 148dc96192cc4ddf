// scope: braces for each independent chunk, with its temporaries inside.
//
//   float w;                  { float w = a[0]; sum += w; }
//   w = a[0]; sum += w;  ->   { float w = a[1]; sum += w; }
//   w = a[1]; sum += w;
//
// Legal because a variable is divided only where no path carries a value
// across, and braces go only around declarations that nothing later needs.
#include "regtrim/Analysis/Chunks.h"
#include "regtrim/Passes/PassContext.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct Movable {
  std::vector<Lifetime> Lives;
  bool KeepsDeclaration = false;
  /// Where one of its new declarations is already in scope.
  std::vector<Span> Covered;

  bool isCovered(const Lifetime &Life) const {
    return any_of(Covered,
                  [&](Span Scope) { return Scope.contains(Life.span()); });
  }
};

class ScopePass {
public:
  explicit ScopePass(PassContext &Ctx)
      : Ctx(Ctx), Function(Ctx.Function), Edits(Function) {}

  void run() {
    for (const Local &Variable : Function.Variables.all())
      if (auto Found = asMovable(Variable))
        Movables[&Variable] = std::move(*Found);
    for (const Block &Each : Function.Blocks.blocks())
      arrange(Each);
    for (const auto &[Variable, State] : Movables)
      if (!State.KeepsDeclaration)
        Edits.redeclare(*Variable, {});
    Ctx.propose(
        "chunks",
        (ChunkCount ? counted(ChunkCount, "chunk") + " in braces, " : "") +
            counted(DeclarationCount, "declaration") + " moved",
        Edits,
        {.IsDefault = true,
         .Repeats = true,
         .Intent = {.DividesVariables = true}});
  }

private:
  bool isRead(const Local &Variable, const Lifetime &Life) const {
    return any_of(Variable.usesIn(Life.span()), [&](const Use &Each) {
      return Each.How == Access::Read &&
             !Each.Operation->getType()->isVoidType() &&
             Function.Text.branchAt(Each.Offset) ==
                 Function.Text.branchAt(Life.In->Begin);
    });
  }

  /// A variable that is only written draws a warning, so such a life joins a
  /// neighbour. Fails if one has none in its block.
  bool absorbUnread(const Local &Variable, std::vector<Lifetime> &Lives) const {
    for (size_t Index = 0; Index < Lives.size();) {
      if (isRead(Variable, Lives[Index])) {
        ++Index;
        continue;
      }
      if (Index + 1 == Lives.size() || Lives[Index + 1].In != Lives[Index].In) {
        if (!Index || Lives[Index - 1].In != Lives[Index].In)
          return false;
        --Index;
      }
      Lives[Index].Last = Lives[Index + 1].Last;
      Lives.erase(Lives.begin() + static_cast<long>(Index) + 1);
    }
    return true;
  }

  std::optional<Movable> asMovable(const Local &Variable) {
    const VarDecl &Decl = *Variable.Decl;
    if (!Variable.Piece || Variable.Uses.empty() || Decl.hasAttrs() ||
        !Decl.hasLocalStorage() || Variable.Scope->HasLabels ||
        (Variable.isInitialised() &&
         (Decl.getType()->isArrayType() ||
          !Decl.getType().isTrivialType(Function.Context))) ||
        (Variable.isInitialised() && !Variable.isWrittenIn(*Variable.Scope)) ||
        Ctx.refuseIfUntracked(Variable))
      return std::nullopt;

    Movable Found;
    std::vector<Lifetime> &Lives = Found.Lives;
    Lives = lifetimesOf(Variable, Function);
    const Expr *Initial = Variable.isInitialised() ? Decl.getInit() : nullptr;
    if (Initial && Variable.usesIn(Lives[0].span()).empty() &&
        Initial->isEvaluatable(Function.Context) &&
        !operandsOf(*Initial, Function).Names &&
        !Function.Text.usesVaryingMacro(*Variable.Piece))
      Lives.erase(Lives.begin());
    auto Refuse = [&](StringRef Reason) {
      Ctx.refuse(Variable, Variable.Offset, Reason);
      return std::nullopt;
    };
    if (!absorbUnread(Variable, Lives))
      return Refuse("is assigned a value that is never read");
    Found.KeepsDeclaration = Lives[0].first().contains(Variable.Offset);
    if (Found.KeepsDeclaration && Lives.size() == 1)
      return Refuse("carries its first value to its last use");

    const unsigned End = Lives.back().span().End;
    if (!Variable.mutableType())
      return Refuse("has a deduced type");
    if (Function.Variables.isDeclaredIn(Variable.name(), *Variable.Scope,
                                        &Decl))
      return Refuse("shares its name with another declaration");
    if (!Function.readsTheSame(Variable.typeAndName(), Variable.Piece->End,
                               End))
      return Refuse("has a type whose name changes meaning further down");
    return Found;
  }

  /// The `i = 0` of a for loop that is all of \p Life.
  const Expr *loopCounterIn(const Local &Variable, const Lifetime &Life) const {
    const Stmt *Node = Life.First == Life.Last ? Life.first().only() : nullptr;
    const size_t Uses = Variable.usesIn(Life.span()).size();
    // Down through statements without braces, while one holds every use.
    while (Node && !isa<CompoundStmt, Expr>(Node)) {
      const auto *For = dyn_cast<ForStmt>(Node);
      if (const Expr *Counter =
              For ? asDefinition(For->getInit(), Variable, Function) : nullptr)
        return Counter;
      const auto Children = Node->children();
      const auto Inner = find_if(Children, [&](const Stmt *Child) {
        return Child && Child->getBeginLoc().isFileID() &&
               Variable.usesIn(Function.Text.coverOf(Child->getSourceRange()))
                       .size() == Uses;
      });
      Node = Inner == Children.end() ? nullptr : *Inner;
    }
    return nullptr;
  }

  /// The comment on a declaration that goes follows its first variable.
  void bringComment(const Local &Variable, const Item &To) {
    const auto &Pieces = Variable.Statement->Declarators;
    if (Variable.Piece == &Pieces.front() &&
        all_of(Pieces, [&](const Declarator &Piece) {
          const auto Found =
              Movables.find(Function.Variables.find(Piece.Variable));
          return Found != Movables.end() && !Found->second.KeepsDeclaration;
        }))
      Edits.moveComment(*Variable.Statement, To);
  }

  void declareAt(const Local &Variable, const Expr &Definition) {
    Edits.replace(Function.source().tokenAt(
                      Function.Text.offsetOf(Definition.getBeginLoc())),
                  Variable.typeAndName());
    ++DeclarationCount;
  }

  void declareBefore(const Local &Variable, const Item &Statement) {
    Edits.insertBefore(Statement, Variable.typeAndName() + ";");
    ++DeclarationCount;
  }

  /// Declares \p Variable for the items from \p First to \p ScopeEnd.
  void declare(const Local &Variable, const Item &First, unsigned ScopeEnd) {
    Movable &State = Movables[&Variable];
    State.Covered.push_back({First.Begin, ScopeEnd});
    if (First.contains(Variable.Offset))
      return;
    bringComment(Variable, First);
    if (const Expr *Definition = asDefinition(First.only(), Variable, Function))
      declareAt(Variable, *Definition);
    else
      declareBefore(Variable, First);
  }

  std::vector<BlockVariable> variablesIn(const Block &In) const {
    std::vector<BlockVariable> Variables;
    for (const Local &Variable : Function.Variables.all()) {
      BlockVariable Next = {.Variable = &Variable};
      if (const auto Found = Movables.find(&Variable);
          Found != Movables.end()) {
        const Movable &State = Found->second;
        for (const Lifetime &Life : State.Lives)
          if (Life.In == &In && !State.isCovered(Life) &&
              !loopCounterIn(Variable, Life))
            Next.Lives.push_back({Life.First, Life.Last});
        Next.StaysInPlace = State.KeepsDeclaration && Variable.Scope == &In;
      } else if (Variable.Scope == &In) {
        Next.Lives = {{In.indexAt(Variable.Offset), lastItemNeeding(Variable)}};
        Next.StaysInPlace = true;
      }
      if (!Next.Lives.empty())
        Variables.push_back(std::move(Next));
    }
    return Variables;
  }

  /// Gives a variable that outlives the chunks one declaration in the block.
  void placeInBlock(const BlockVariable &Each, const Block &In,
                    ArrayRef<ItemRange> Chunks) {
    const Local &Variable = *Each.Variable;
    const size_t Start = Each.Lives[0].First;
    const ItemRange *Chunk = chunkAround(Chunks, {Start, Start});
    const Item &First = In.Items[Chunk ? Chunk->First : Start];
    if (!Chunk && asDefinition(First.only(), Variable, Function))
      return declare(Variable, First, In.End);
    // Moving a bare declaration down its own block tells a reader nothing.
    Movable &State = Movables[&Variable];
    if (Variable.Scope == &In) {
      State.KeepsDeclaration = true;
      State.Covered.push_back(In);
      return;
    }
    bringComment(Variable, First);
    declareBefore(Variable, First);
    State.Covered.push_back({First.Begin, In.End});
  }

  void arrange(const Block &In) {
    if (In.HasLabels)
      return;
    std::vector<BlockVariable> Variables = variablesIn(In);
    const std::vector<ItemRange> Chunks = chunksOf(In, Variables);
    erase_if(Variables, [&](const BlockVariable &Each) {
      return !Movables.contains(Each.Variable);
    });
    for (const BlockVariable &Each : Variables)
      if (!fitsInChunks(Each, Chunks))
        placeInBlock(Each, In, Chunks);
    for (const ItemRange Chunk : Chunks)
      Edits.enclose(In.Items[Chunk.First], In.Items[Chunk.Last], "");
    ChunkCount += Chunks.size();
    for (const BlockVariable &Each : Variables)
      for (const ItemRange Life : Each.Lives)
        if (!Movables[Each.Variable].isCovered({&In, Life.First, Life.Last}))
          declare(*Each.Variable, In.Items[Life.First],
                  In.Items[chunkAround(Chunks, Life)->Last].End);

    for (const auto &[Variable, State] : Movables)
      for (const Lifetime &Life : State.Lives)
        if (Life.In == &In && !State.isCovered(Life)) {
          bringComment(*Variable, Life.first());
          declareAt(*Variable, *loopCounterIn(*Variable, Life));
        }
  }

  /// A declaration that might stay put must not end up inside a chunk.
  std::vector<ItemRange> chunksOf(const Block &In,
                                  std::vector<BlockVariable> Variables) const {
    for (const auto &[Variable, State] : Movables)
      if (Variable->Scope == &In && !State.KeepsDeclaration)
        Variables.push_back({.Variable = Variable,
                             .Lives = {{In.indexAt(Variable->Offset),
                                        lastItemNeeding(*Variable)}},
                             .StaysInPlace = true});
    return findChunks(In, Variables, Function.source());
  }

  PassContext &Ctx;
  const FunctionView &Function;
  EditBuilder Edits;
  MapVector<const Local *, Movable> Movables;
  size_t ChunkCount = 0, DeclarationCount = 0;
};

} // namespace

void proposeScope(PassContext &Ctx) {
  if (!Ctx.refuseIfUnstructured())
    ScopePass(Ctx).run();
}

} // namespace regtrim
