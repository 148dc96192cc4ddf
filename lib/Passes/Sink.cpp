// sink: computes a value just before its first use.
//
//   const float a = x * y;          out[0] = f(x);
//   out[0] = f(x);            ->    const float a = x * y;
//   out[1] = a;                     out[1] = a;
//
// A definition moves down within its block, so it runs at most when it did.
// Legal because it has no effect, and passes nothing that changes an operand
// or the meaning of a name. One that loads passes only statements that touch
// nothing but local variables.
#include "Site.h"
#include "regtrim/Analysis/Operands.h"
#include "regtrim/Analysis/Origins.h"
#include "regtrim/Analysis/Spelling.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// A statement that declares one number or pointer, and can move.
struct Definition {
  const Local *Variable = nullptr;
  Operands Reads;
  /// The statement that it goes above; itself if it stays.
  size_t Limit = 0;
};

class Sinker {
public:
  Sinker(Site &At, EditBuilder &Edits)
      : At(At), Function(At.Function), Source(Function.source()), Edits(Edits) {
    for (const Local &Variable : Function.Variables.all())
      for (const Use &Each : Variable.Uses)
        if (Each.writes() && Variable.isTracked())
          LocalWrites.insert(Each.Operation);
  }

  /// Returns how many definitions it moved.
  size_t sinkIn(const Block &In) {
    const ArrayRef<Item> Items = In.Items;
    std::map<size_t, Definition> Movable;
    for (size_t Index = 0; Index < Items.size(); ++Index)
      if (auto Found = definitionAt(In, Index))
        Movable.emplace(Index, std::move(*Found));

    // Definitions do not pass each other for its own sake. So a second run
    // finds each where the first left it.
    std::map<size_t, SmallVector<std::string>> Arrivals;
    size_t Moved = 0;
    for (auto &[Index, Each] : reverse(Movable)) {
      Each.Limit = headingOver(In, limitOf(Each, In, Index, Movable), Index);
      if (none_of(seq(Index + 1, Each.Limit), [&](size_t Passed) {
            return !Movable.contains(Passed) && doesWork(Items[Passed]);
          })) {
        Each.Limit = Index;
        continue;
      }
      ++Moved;
      const Span Text = {Items[Index].Begin,
                         Source.pastTrailingComment(Items[Index].End)};
      Edits.remove(Text);
      Arrivals[Each.Limit].push_back(linesOf(Text));
    }
    for (const auto &[Limit, Lines] : Arrivals)
      Edits.insertAbove(In, Limit, join(reverse(Lines), "\n"));
    return Moved;
  }

private:
  /// Passing a mere declaration, or a constant, gains nothing.
  bool doesWork(const Item &Statement) const {
    return !Statement.only<DeclStmt>() ||
           any_of(Function.Variables.declaredBy(Statement),
                  [&](const Local *Each) {
                    return Each->isInitialised() &&
                           !Each->Decl->getInit()->isEvaluatable(
                               Function.Context);
                  });
  }

  /// Without the indentation and the line endings that the builder adds.
  std::string linesOf(Span Text) const {
    SmallVector<StringRef> Lines;
    for (StringRef Line : split(Source.text(Text), '\n')) {
      Line.consume_front(Source.indentAt(Text.Begin));
      Lines.push_back(Line.rtrim('\r'));
    }
    return join(Lines, "\n");
  }

  bool hasCommentAbove(const Item &Statement) const {
    const unsigned Previous =
        Source.pastTrailingComment(Source.tokenBefore(Statement.Begin).End);
    return !Source.text({Previous, Statement.Begin}).trim().empty();
  }

  /// A comment over a few definitions describes them, and not a newcomer from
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

  /// It has its lines to itself, and no comment above that would lose it.
  bool standsAlone(const Item &Statement) const {
    const unsigned End = Source.pastTrailingComment(Statement.End);
    return Source.startsLine(Statement.Begin) && Source.endsLine(End) &&
           !hasCommentAbove(Statement) &&
           !Source.text({Statement.Begin, End}).contains('\\') &&
           none_of(Source.tokens(Statement),
                   std::mem_fn(&RawToken::isDirective));
  }

  std::optional<Definition> definitionAt(const Block &In, size_t Index) {
    const Item &Statement = In.Items[Index];
    const auto *List = Statement.only<DeclStmt>();
    const Local *Variable =
        List && List->isSingleDecl()
            ? Function.Variables.find(dyn_cast<VarDecl>(List->getSingleDecl()))
            : nullptr;
    if (!Variable || !Variable->Piece || !standsAlone(Statement))
      return std::nullopt;
    const VarDecl &Declared = *Variable->Decl;
    if (!Declared.hasInit() || !Declared.hasLocalStorage() ||
        !Declared.getType()->isScalarType() || Declared.hasAttrs() ||
        Declared.getType().isVolatileQualified() ||
        Variable->usesIn({Statement.End, In.End}).empty())
      return std::nullopt;
    Operands Reads = operandsOf(*Declared.getInit(), Function);
    if (!Reads.Loads && Reads.Variables.empty())
      return std::nullopt;
    auto Refuse = [&](const Twine &Why) {
      At.refuse(*Variable, Variable->Offset, Why);
      return std::nullopt;
    };
    if (!Reads.Pure)
      return Refuse("stays, as computing it may have an effect");
    if (Variable->Hidden || Function.Text.usesVaryingMacro(Statement))
      return Refuse(
          "may be used differently in another build or instantiation");
    for (const Local *Operand : Reads.Variables)
      if (!Operand->isTracked() && !isFixed(*Operand, Reads))
        return Refuse("stays, as other code may change '" + Operand->name() +
                      "'");
    if (Reads.Loads && any_of(Reads.Variables, [&](const Local *Operand) {
          return mayLeadToVolatile(*Operand->Decl);
        }))
      return Refuse("stays, as its load may be volatile in another build");
    NameSet Names;
    for (const RawToken &Token : Source.tokens(Statement))
      Function.Text.unit().addExpansions(Token.Text, Names);
    for (const Local &Other : Function.Variables.all())
      if (Other.Home == &In && Other.Offset >= Statement.End &&
          Names.contains(Other.name()))
        return Refuse("stays, as '" + Other.name() + "' is declared again");
    return Definition{Variable, std::move(Reads)};
  }

  bool mayLeadToVolatile(const VarDecl &Operand) const {
    const UnitText &Unit = Function.Text.unit();
    QualType Element = Operand.getType();
    if (const QualType Pointee = Element->getPointeeType(); !Pointee.isNull())
      Element = Pointee;
    return Unit.activeNamesIn({Operand.getBeginLoc(), Operand.getLocation()})
               .contains("volatile") ||
           (Unit.occursInInactiveCode("volatile") &&
            typeVariesByBuild(Element, Function));
  }

  /// A constant, or an object in memory, whose reading counts as a load.
  static bool isFixed(const Local &Operand, const Operands &Reads) {
    const QualType Type = Operand.Decl->getType();
    return (Type.isConstQualified() && Type->isScalarType()) ||
           (Reads.Loads && !Operand.Hidden &&
            (!Operand.Decl->hasLocalStorage() || Type->isReferenceType()));
  }

  /// Whether \p Node itself could change memory, or order accesses to it.
  bool mayAffectMemory(const Stmt &Node) const {
    if (const auto *Value = dyn_cast<Expr>(&Node);
        Value && Value->getType().isVolatileQualified())
      return true;
    if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
      return Binary->isAssignmentOp() && !LocalWrites.contains(Binary);
    if (const auto *Unary = dyn_cast<UnaryOperator>(&Node))
      return Unary->isIncrementDecrementOp() && !LocalWrites.contains(Unary);
    if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
      const FunctionDecl *Callee = Call->getDirectCallee();
      return !Callee || !(Function.Calls.isPureMath(*Callee) ||
                          (isToolkits(*Callee) && Callee->getIdentifier() &&
                           Callee->getName().starts_with("__fetch_builtin_")));
    }
    if (const auto *List = dyn_cast<DeclStmt>(&Node))
      return any_of(List->decls(), [&](const Decl *Each) {
        const auto *Variable = dyn_cast<VarDecl>(Each);
        return !Variable || !Variable->getType()->isScalarType() ||
               Variable->getType().isVolatileQualified() ||
               Variable->hasAttrs();
      });
    return !isa<CompoundStmt, IfStmt, ForStmt, AttributedStmt, NullStmt,
                ReturnStmt, BreakStmt, ContinueStmt, DeclRefExpr, MemberExpr,
                ArraySubscriptExpr, CastExpr, ParenExpr, ConditionalOperator,
                ConstantExpr, IntegerLiteral, FloatingLiteral, CharacterLiteral,
                CXXBoolLiteralExpr, CXXThisExpr, UnaryExprOrTypeTraitExpr,
                SubstNonTypeTemplateParmExpr, PseudoObjectExpr,
                MSPropertyRefExpr, OpaqueValueExpr>(Node);
  }

  bool stopsLoads(const Item &Statement) {
    const auto [Entry, IsNew] = StopsLoads.try_emplace(&Statement);
    if (IsNew)
      Entry->second = Function.Text.usesVaryingMacro(Statement) ||
                      any_of(Statement.Statements, [&](const Stmt *Root) {
                        return anyNode(*Root, [&](const Stmt &Node) {
                          return mayAffectMemory(Node);
                        });
                      });
    return Entry->second;
  }

  /// Why \p Moving cannot pass \p Other, or empty.
  StringRef obstacleIn(const Item &Other, const Definition &Moving,
                       StringRef Code) {
    if (Other.Opaque)
      return "code that differs between builds";
    if (any_of(Moving.Reads.Variables,
               [&](const Local *Each) { return Each->isWrittenIn(Other); }))
      return "a change to one of its operands";
    if (Moving.Reads.Loads && stopsLoads(Other))
      return "a store, a barrier or a call, as it loads";
    if (Other.only<DeclStmt>() &&
        !Function.readsTheSame(Code, Other.Begin, Other.End))
      return "a declaration of a name that it uses";
    return "";
  }

  size_t limitOf(const Definition &Moving, const Block &In, size_t From,
                 const std::map<size_t, Definition> &Movable) {
    const StringRef Code = Source.text(In.Items[From]);
    size_t Limit = In.Items.size();
    for (size_t Index = From + 1; Index < Limit; ++Index) {
      const Item &Other = In.Items[Index];
      const bool Uses = !Moving.Variable->usesIn(Other).empty();
      if (const auto Found = Movable.find(Index); Found != Movable.end()) {
        if (Uses)
          Limit = std::min(Limit, Found->second.Limit);
        continue;
      }
      if (Uses)
        return Index;
      if (const StringRef Why = obstacleIn(Other, Moving, Code); !Why.empty()) {
        At.refuse(*Moving.Variable, Other.Begin, "cannot move past " + Why);
        return Index;
      }
    }
    return Limit;
  }

  Site &At;
  const FunctionView &Function;
  const SourceText &Source;
  EditBuilder &Edits;
  DenseSet<const Expr *> LocalWrites;
  DenseMap<const Item *, bool> StopsLoads;
};

} // namespace

void proposeSink(Site &At) {
  if (At.refuseIfUnstructured())
    return;
  EditBuilder Edits(At.Function);
  Sinker Mover(At, Edits);
  size_t Moved = 0;
  for (const Block &Each : At.Function.Blocks.blocks())
    if (!Each.HasLabels)
      Moved += Mover.sinkIn(Each);
  At.propose("all", counted(Moved, "definition") + " moved down", Edits,
             {.IsDefault = true});
}

} // namespace regtrim
