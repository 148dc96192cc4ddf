// Cuts the body of a function into blocks and items.
#include "regtrim/Source/BlockTree.h"

#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/Comments.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

size_t Block::indexAt(unsigned Offset) const {
  return partition_point(Items,
                         [&](const Item &Each) { return Each.End <= Offset; }) -
         Items.begin();
}

/// What lies between an item and a node inside it.
struct BlockTree::Nesting {
  bool Loop = false;
  bool Switch = false;
  bool Anything = false;
  /// Blocks here are another block's, or none at all.
  bool SkipBlocks = false;
};

BlockTree::BlockTree(const FunctionDecl &Function, const FunctionText &Text)
    : Text(Text) {
  addBlock(*cast<CompoundStmt>(Function.getBody()), nullptr, /*Repeats=*/false);
}

/// A block may start in a branch of an #if.
static int ifsEndingIn(ArrayRef<RawToken> Tokens) {
  int Depth = 0, Least = 0;
  for (const RawToken &Token : Tokens)
    Least = std::min(Least, Depth += Token.ifNesting());
  return -Least;
}

void BlockTree::cutIntoItems(Block &Into) const {
  const SourceText &Source = Text.source();
  ArrayRef<Stmt *> Pending(Into.Braces->body_begin(), Into.Braces->body_end());
  Item Current;
  const ArrayRef<RawToken> Tokens =
      Source.tokens({Into.Begin + 1, Into.End - 1});
  int OpenIfs = ifsEndingIn(Tokens);
  unsigned StatementEnd = 0;
  bool Complete = true; // No statement is under way.
  bool IsUnfinished =
      false; // A branch has left one for the next token to finish.
  bool NeedsSemicolon = false;

  for (const RawToken &Token : Tokens) {
    if (!Current.Tokens++)
      Current.Begin = Token.Begin;
    Current.End = Token.End;
    for (; !Pending.empty(); Pending.consume_front()) {
      const Span Cover = Text.coverOf(Pending.front()->getSourceRange());
      if (Cover.Begin >= Token.End)
        break;
      Current.Statements.push_back(Pending.front());
      StatementEnd = std::max(StatementEnd, Cover.End);
    }
    const bool InStatement = Token.Begin < StatementEnd;
    OpenIfs += Token.ifNesting();
    if (Token.Is == Directive::Else || Token.Is == Directive::Endif) {
      IsUnfinished |= !Complete;
      Complete = true;
    } else if (Token.Is == Directive::Unroll || Token.Is == Directive::Other) {
      // A pragma belongs to the next statement.
      Complete = false;
    } else if (!Token.isDirective()) {
      NeedsSemicolon =
          Token.End == StatementEnd && Token.Text != ";" &&
          (Source.tokenAt(Token.End).Text == ";" ||
           (Source.tokenAt(Token.End).isDirective() && Token.Text != "}"));
      Complete = Token.Text == ";" || Token.Text == "}" ||
                 (Token.End == StatementEnd && !NeedsSemicolon);
      Current.Opaque |= !InStatement && Token.Text != ";";
      IsUnfinished &= OpenIfs > 0;
    }
    if (Token.End >= StatementEnd && !OpenIfs && Complete && !IsUnfinished &&
        !NeedsSemicolon && none_of(Text.leadsToOtherElse(), [&](Span Each) {
          return Each.contains(Token.Begin);
        }))
      Into.Items.push_back(std::exchange(Current, {}));
  }
  if (Current.Tokens) {
    Current.Opaque = true;
    Into.Items.push_back(std::move(Current));
  }
}

const Block &BlockTree::addBlock(const CompoundStmt &Braces,
                                 const Block *Parent, bool Repeats) {
  Block &Added = Blocks.emplace_back();
  static_cast<Span &>(Added) = Text.coverOf(Braces.getSourceRange());
  Added.Braces = &Braces;
  Added.Parent = Parent;
  Added.Repeats = Repeats;
  cutIntoItems(Added);

  unsigned Previous = Added.Begin + 1;
  for (Item &Each : Added.Items) {
    // `while (c) { ... };` is one statement to a reader.
    if (Each.Statements.size() > 1)
      erase_if(Each.Statements, IsaPred<NullStmt>);
    Each.Opaque |= Text.differsByBuild(Each);
    const StringRef Gap = Text.source().text(
        {std::min(Text.source().pastTrailingComment(Previous), Each.Begin),
         Each.Begin});
    Each.OpensParagraph = Gap.count('\n') > 1;
    Previous = Each.End;
    for (const Stmt *Node : Each.Statements)
      describe(*Node, Added, Each, {});
    Added.HasLabels |= Each.Labelled;
  }
  return Added;
}

void BlockTree::describe(const Stmt &Node, const Block &Scope, Item &Into,
                         Nesting Inside) {
  if (isa<LambdaExpr>(Node)) {
    Into.HoldsLambda |= Text.holdsOwnLambda(Node);
    return;
  }
  const auto *Braces = dyn_cast<CompoundStmt>(&Node);
  if (Braces && !Inside.SkipBlocks) {
    Inside.SkipBlocks = true;
    if (Braces->getLBracLoc().isFileID() && Braces->getRBracLoc().isFileID() &&
        !Text.isTargetSpecific(Text.offsetOf(Braces->getLBracLoc())))
      Into.Blocks.push_back(&addBlock(*Braces, &Scope, Inside.Loop));
  }

  const bool OpenCase = isa<SwitchCase>(Node) && !Inside.Switch;
  if (isa<GotoStmt, IndirectGotoStmt, LabelStmt>(Node) ||
      (OpenCase && Inside.Anything))
    Unstructured = Unstructured.value_or(Text.offsetOf(Node.getBeginLoc()));
  Into.Labelled |= OpenCase || isa<LabelStmt>(Node);
  Into.Jumps |= isa<ReturnStmt, GotoStmt, IndirectGotoStmt>(Node) ||
                (isa<ContinueStmt>(Node) && !Inside.Loop) ||
                (isa<BreakStmt>(Node) && !Inside.Loop && !Inside.Switch);

  Inside.Loop |= isLoop(Node);
  Inside.Switch |= isa<SwitchStmt>(Node);
  Inside.Anything |= !isa<SwitchCase>(Node);
  Inside.SkipBlocks |= isa<Expr>(Node);
  for (const Stmt *Child : Node.children())
    if (Child)
      describe(*Child, Scope, Into, Inside);
}

const Block &BlockTree::innermostAround(Span Part) const {
  const Block *Around = &root();
  while (true) {
    const size_t Index = Around->indexAt(Part.Begin);
    if (Index == Around->Items.size())
      return *Around;
    const std::vector<const Block *> &Inner = Around->Items[Index].Blocks;
    const auto Found = find_if(Inner, [&](const Block *Each) {
      return Each->Begin < Part.Begin && Part.End < Each->End;
    });
    if (Found == Inner.end())
      return *Around;
    Around = *Found;
  }
}

Legality BlockTree::checkStructured() const {
  if (!Unstructured)
    return legal();
  return refused("a goto or a nested case label could skip a new declaration",
                 Unstructured);
}

Item withHeading(Item Statement, const SourceText &Source) {
  const unsigned Gap = Source.nextLine(
      Source.pastTrailingComment(Source.tokenBefore(Statement.Begin).End));
  if (!Source.startsLine(Statement.Begin) || Gap >= Statement.Begin)
    return Statement;
  const std::vector<Span> Comments =
      commentsIn(Source.text({Gap, Statement.Begin}).str());
  unsigned Top = Statement.Begin;
  for (const Span Each : reverse(Comments)) {
    if (Source.text({Gap + Each.End, Top}).count('\n') > 1)
      break;
    Top = Gap + Each.Begin;
    if (Source.startsLine(Top))
      Statement.Begin = Top;
  }
  return Statement;
}

} // namespace regtrim
