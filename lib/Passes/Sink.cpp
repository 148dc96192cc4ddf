// sink: computes a value just before its first use.
//
//   const float a = x * y;          out[0] = f(x);
//   out[0] = f(x);            ->    const float a = x * y;
//   out[1] = a;                     out[1] = a;
//
// A definition moves down within its block, so it runs at most when it did.
// Legal because it has no effect, and passes nothing that changes an operand
// or the meaning of a name. One that loads passes only statements that write
// nothing but local variables, or stores if the source declares that they
// cannot reach what it reads.
#include "regtrim/Analysis/LoadOrder.h"
#include "regtrim/Passes/PassContext.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// What a variant moves.
enum class MovedKind : char { Declarations, Loads, Everything };

/// A statement that gives a local variable, or a part of one, a number or a
/// pointer, and can move.
struct Definition {
  const Local *Variable = nullptr;
  const Expr *Value = nullptr;
  Operands Reads = {};
  bool LoadsOnlyConstants = false;
  /// The statement that it goes above; itself if it stays.
  size_t Limit = 0;
};

class SinkPass {
public:
  SinkPass(PassContext &Ctx, EditBuilder &Edits, MovedKind Moves)
      : Ctx(Ctx), Function(Ctx.Function), Source(Function.source()),
        Edits(Edits), Moves(Moves), Memory(Function) {
    for (const Local &Variable : Function.Variables.all())
      for (const Use &Each : Variable.Uses)
        if (Each.writes() && (Variable.isTracked() || Variable.MayBeOtherKind))
          Assigned[Each.Operation] = &Variable;
  }

  /// Returns how many definitions it moved.
  size_t sinkIn(const Block &In) {
    const ArrayRef<Item> Items = In.Items;
    std::map<size_t, Definition> Movable;
    for (size_t Index = 0; Index < Items.size(); ++Index)
      if (auto Found = definitionAt(In, Index))
        Movable.emplace(Index, std::move(*Found));

    // A definition does not move merely to pass another, so a second run leaves
    // each where the first put it.
    std::map<size_t, SmallVector<Span>> MovedAbove;
    size_t Moved = 0;
    for (auto &[Index, Each] : reverse(Movable)) {
      Each.Limit = headingOver(In, limitOf(Each, In, Index, Movable), Index);
      if (none_of(seq(Index + 1, Each.Limit),
                  [&](size_t Passed) {
                    return !Movable.contains(Passed) && doesWork(Items[Passed]);
                  }) ||
          (hasCommentAbove(Items[Index]) &&
           !movesWithParagraph(In, Index, Movable))) {
        Each.Limit = Index;
        continue;
      }
      ++Moved;
      MovedAbove[Each.Limit].push_back(
          {withHeading(Items[Index], Source).Begin,
           Source.pastTrailingComment(Items[Index].End)});
    }
    for (const auto &[Limit, Texts] : MovedAbove)
      Edits.moveAbove(In, Limit, to_vector(reverse(Texts)));
    return Moved;
  }

private:
  /// Passing a mere declaration, or a constant, gains nothing.
  bool doesWork(const Item &Statement) const {
    auto Computes = [&](const Local *Each) {
      return Each->isInitialised() &&
             !Each->Decl->getInit()->isEvaluatable(Function.Context);
    };
    return !Statement.only<DeclStmt>() ||
           any_of(Function.Variables.declaredBy(Statement), Computes);
  }

  bool hasCommentAbove(const Item &Statement) const {
    const unsigned Previous =
        Source.pastTrailingComment(Source.tokenBefore(Statement.Begin).End);
    return !Source.text({Previous, Statement.Begin}).trim().empty();
  }

  /// A comment over a few definitions describes them, and not one that comes
  /// from
  /// \p From. Returns the first of them if \p Limit is among them, else Limit.
  size_t headingOver(const Block &In, size_t Limit, size_t From) const {
    constexpr size_t LongestSection = 10;
    size_t First = Limit;
    while (First < In.Items.size() && First > From + 1 &&
           Limit - First < LongestSection && !In.Items[First].OpensParagraph &&
           In.Items[First - 1].only<DeclStmt>())
      --First;
    return First < Limit && hasCommentAbove(In.Items[First]) ? First : Limit;
  }

  /// The end of the paragraph of several statements that a comment directly
  /// above \p First heads; or 0.
  size_t endOfHeadedParagraph(const Block &In, size_t First) const {
    const Item Headed = withHeading(In.Items[First], Source);
    size_t End = First + 1;
    while (End < In.Items.size() && !In.Items[End].OpensParagraph &&
           !hasCommentAbove(In.Items[End]))
      ++End;
    // A comment for a tool marks a place.
    const StringRef Heading =
        Source.text({Headed.Begin, In.Items[First].Begin});
    const bool MayMove =
        !Heading.empty() &&
        none_of(ArrayRef<StringRef>{"\\", "regtrim", "clang-format", "NOLINT"},
                [&](StringRef Mark) { return Heading.contains(Mark); });
    return End > First + 1 && MayMove ? End : 0;
  }

  /// A heading goes along only if all that it describes goes to one place.
  bool movesWithParagraph(const Block &In, size_t First,
                          const std::map<size_t, Definition> &Movable) const {
    return all_of(
        seq(First + 1, endOfHeadedParagraph(In, First)), [&](size_t Index) {
          const auto Found = Movable.find(Index);
          return Found != Movable.end() && Found->second.Limit != Index &&
                 Found->second.Limit == Movable.at(First).Limit;
        });
  }

  /// It has its lines to itself.
  bool standsAlone(const Item &Statement) const {
    const unsigned End = Source.pastTrailingComment(Statement.End);
    return Source.startsLine(Statement.Begin) && Source.endsLine(End) &&
           !Source.text({Statement.Begin, End}).contains('\\') &&
           !hasDirective(Source.tokens(Statement));
  }

  std::optional<Definition> asDeclaration(const Item &Statement) const {
    const auto *List = Statement.only<DeclStmt>();
    const Local *Variable =
        List && List->isSingleDecl()
            ? Function.Variables.find(dyn_cast<VarDecl>(List->getSingleDecl()))
            : nullptr;
    if (!Variable || !Variable->Piece)
      return std::nullopt;
    const VarDecl &Declared = *Variable->Decl;
    if (!Declared.hasInit() || !Declared.hasLocalStorage() ||
        !Declared.getType()->isScalarType() || Declared.hasAttrs() ||
        Declared.getType().isVolatileQualified())
      return std::nullopt;
    return Definition{Variable, Declared.getInit()};
  }

  /// `x = ...`, or `x[2] = ...` with constant indices.
  std::optional<Definition> asAssignment(const Item &Statement) const {
    const auto *Write = Statement.only<BinaryOperator>();
    const Local *Variable = Assigned.lookup(Write);
    if (Moves == MovedKind::Declarations || !Variable ||
        Write->getOpcode() != BO_Assign || !Write->getType()->isScalarType() ||
        Write->getType().isVolatileQualified())
      return std::nullopt;
    const Expr *Target = Write->getLHS()->IgnoreParenImpCasts();
    while (const auto *Element = dyn_cast<ArraySubscriptExpr>(Target)) {
      if (!isa<IntegerLiteral>(Element->getIdx()->IgnoreParenImpCasts()))
        return std::nullopt;
      Target = Element->getBase()->IgnoreParenImpCasts();
    }
    if (!isa<DeclRefExpr>(Target))
      return std::nullopt;
    return Definition{Variable, Write->getRHS()};
  }

  Legality checkMovable(const Definition &Moving, const Block &In,
                        const Item &Statement) const {
    const Local *Variable = Moving.Variable;
    const Operands &Reads = Moving.Reads;
    if (Reads.DependsOnPlace)
      return refused("stays, as its value depends on its place");
    if (!Reads.Pure)
      return refused("stays, as computing it may have an effect");
    if (Reads.Loads && Memory.mayBecomeVolatile(*Moving.Value))
      return refused("stays, as its load may be volatile in another build");
    for (const Local *Each :
         concat<const Local *const>(ArrayRef(Variable), Reads.Variables))
      if (Each->MayBeOtherKind)
        return refused("stays, as '" + Each->name() +
                       "' may be in memory, or of a class, in another build");
    if (Variable->HasUnknownUses || Function.Text.usesVaryingMacro(Statement))
      return refused(
          "may be used differently in another build or instantiation");
    for (const Local *Operand : Reads.Variables)
      if (!Operand->isTracked() && !isFixed(*Operand, Reads))
        return refused("stays, as other code may change '" + Operand->name() +
                       "'");
    NameSet Names;
    for (const RawToken &Token : Source.tokens(Statement))
      if (!is_contained({".", "->"}, Source.tokenBefore(Token.Begin).Text) ||
          Function.Text.unit().isMacro(Token.Text))
        Function.Text.unit().addExpansions(Token.Text, Names);
    // An earlier namesake counts too: it may move below, and a second run must
    // not then decide otherwise.
    for (const Local *Other : Function.Variables.named(Names))
      if (Other->Scope == &In && Other != Variable &&
          Other->usesIn(Statement).empty())
        return refused("stays, as '" + Other->name() + "' is declared again");
    return legal();
  }

  std::optional<Definition> definitionAt(const Block &In, size_t Index) {
    const Item &Statement = In.Items[Index];
    std::optional<Definition> Found = Statement.only<DeclStmt>()
                                          ? asDeclaration(Statement)
                                          : asAssignment(Statement);
    if (!Found || !standsAlone(Statement) ||
        (hasCommentAbove(Statement) && !endOfHeadedParagraph(In, Index)) ||
        Found->Variable->usesIn({Statement.End, In.End}).empty())
      return std::nullopt;

    const Operands &Reads = Found->Reads = operandsOf(*Found->Value, Function);
    if (!Reads.Loads && (Reads.Variables.empty() || Moves == MovedKind::Loads))
      return std::nullopt;

    if (!Ctx.accepts(*Found->Variable, checkMovable(*Found, In, Statement)))
      return std::nullopt;
    Found->LoadsOnlyConstants = Moves != MovedKind::Declarations &&
                                Memory.loadsOnlyConstants(*Found->Value);
    return Found;
  }

  /// A constant, or an object in memory, whose reading counts as a load.
  static bool isFixed(const Local &Operand, const Operands &Reads) {
    const QualType Type = Operand.Decl->getType();
    return (Type.isConstQualified() && Type->isScalarType()) ||
           (Reads.Loads && !Operand.HasUnknownUses &&
            (!Operand.Decl->hasLocalStorage() || Type->isReferenceType()));
  }

  static bool changesOperandOf(const Item &Other, const Definition &Moving) {
    return any_of(Moving.Reads.Variables,
                  [&](const Local *Each) { return Each->isWrittenIn(Other); });
  }

  /// The reason of a refusal says what \p Other is.
  Legality checkPassable(const Block &In, const Item &Other,
                         const Definition &Moving, StringRef Code) {
    if (Other.Opaque)
      return refused("code that differs between builds");
    if (changesOperandOf(Other, Moving))
      return refused("a change to one of its operands");
    // The host side of a function may throw, and read it after the handler.
    if ((Other.Jumps || Function.Text.mentions("catch")) &&
        Moving.Variable->Scope != &In)
      return refused("a jump, after which it may be read");
    if (Moving.Reads.Loads && Memory.stops(Other, Moving.LoadsOnlyConstants))
      return refused("a store, a barrier or a call, as it loads");
    if (Other.only<DeclStmt>() &&
        !Function.readsTheSame(Code, Other.Begin, Other.End))
      return refused("a declaration of a name that it uses");
    return legal();
  }

  size_t limitOf(const Definition &Moving, const Block &In, size_t From,
                 const std::map<size_t, Definition> &Movable) {
    const StringRef Code = Source.text(In.Items[From]);
    size_t Limit = In.Items.size();
    for (size_t Index = From + 1; Index < Limit; ++Index) {
      const Item &Other = In.Items[Index];
      const bool Uses = !Moving.Variable->usesIn(Other).empty();
      if (const auto Found = Movable.find(Index); Found != Movable.end()) {
        if (Uses || changesOperandOf(Other, Moving))
          Limit = std::min(Limit, Found->second.Limit);
        continue;
      }
      if (Uses)
        return Index;
      if (const Legality Passes = checkPassable(In, Other, Moving, Code);
          Passes.isRefused()) {
        Ctx.refuse(*Moving.Variable, Other.Begin,
                   "cannot move past " + Passes.reason());
        return Index;
      }
    }
    return Limit;
  }

  PassContext &Ctx;
  const FunctionView &Function;
  const SourceText &Source;
  EditBuilder &Edits;
  const MovedKind Moves;
  LoadOrder Memory;
  DenseMap<const Expr *, const Local *> Assigned;
};

} // namespace

void proposeSink(PassContext &Ctx) {
  if (Ctx.refuseIfUnstructured())
    return;
  for (const auto &[Name, Moves] :
       {std::pair("declarations", MovedKind::Declarations),
        {"loads", MovedKind::Loads},
        {"assignments", MovedKind::Everything}}) {
    EditBuilder Edits(Ctx.Function);
    SinkPass Mover(Ctx, Edits, Moves);
    size_t Moved = 0;
    for (const Block &Each : Ctx.Function.Blocks.blocks())
      if (!Each.HasLabels)
        Moved += Mover.sinkIn(Each);
    Ctx.propose(
        Name,
        counted(Moved, Moves == MovedKind::Loads ? "load" : "definition") +
            " moved down",
        Edits, {.IsDefault = Moves == MovedKind::Declarations});
  }
}

} // namespace regtrim
