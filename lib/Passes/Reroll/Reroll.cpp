// reroll: turns chunks that differ only in integer constants into one loop.
//
//                                  static __constant__ const int k_chunks[3][1]
//   e = 1; s += w[i - 1] * f[e];   #pragma unroll 1
//   e = 2; s += w[i + 2] * f[e];   for (e = 1; e <= 3; ++e) {
//   e = 3; s += w[i + 1] * f[e];     const int di = k_chunks[e - 1][0];
//                                    s += w[i + di] * f[e];
//                                  }
//
// Legal because the chunks have the same tokens and, with every macro expanded,
// the same tree of operations and types, but for the numbers in the table. Each
// of those is an operand of integer arithmetic that need not be a constant.
#include "../ConstantArray.h"
#include "../Split/Unsplit.h"
#include "RolledLoop.h"
#include "regtrim/Analysis/ElementAccess.h"
#include "regtrim/Analysis/FoldedMath.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

std::vector<Column> columnsOf(const Repeat &Run) {
  std::vector<Column> Found;
  for (const auto [Index, Model] : enumerate(Run.Numbers.front())) {
    Column Each = {Index};
    auto SignOf = [](const NumberSite &One) {
      return One.Sign ? One.Sign->Text : "";
    };
    for (const std::vector<NumberSite> &Row : Run.Numbers)
      Each.IsOffset |= SignOf(Row[Index]) != SignOf(Model);
    for (const std::vector<NumberSite> &Row : Run.Numbers)
      Each.Values.push_back(Each.IsOffset ? Row[Index].value()
                                          : Row[Index].Magnitude);
    if (Each.IsOffset || !all_equal(Each.Values))
      Found.push_back(std::move(Each));
  }
  return Found;
}

/// The tree of one chunk, without the numbers that go into the table.
class ChunkTree {
public:
  ChunkTree(const Repeat &Run, size_t Chunk, ArrayRef<Column> Columns,
            const FunctionView &Function, const FixedTypes &Types,
            const DenseSet<const Stmt *> &Evaluated)
      : Function(Function), Types(Types), Evaluated(Evaluated),
        Text(Run.span(Chunk)) {
    for (const Column &Each : Columns)
      if (const RawToken *Literal = Run.Numbers[Chunk][Each.Position].Literal)
        IsOffset[Literal] = Each.IsOffset;
    for (const Item &Each : Run.items(Chunk))
      for (const Stmt *Node : Each.Statements)
        add(Node);
    // The rest are in a type, or in an argument that a macro drops.
    NumbersCanVary &= Met.size() == IsOffset.size();
  }

  FoldingSetNodeID Tree;
  bool NumbersCanVary = true;

private:
  /// The token of \p Node, if it is a literal that goes into the table.
  const RawToken *tabled(const Stmt &Node) const {
    const RawToken *Token = isa<IntegerLiteral>(Node)
                                ? Function.Text.spelledToken(Node.getBeginLoc())
                                : nullptr;
    return IsOffset.contains(Token) ? Token : nullptr;
  }

  /// Whether a compiler accepts a conversion around \p Literal in silence only
  /// because its operand is a constant: in braces, or to compare as unsigned.
  bool convertsOnlyAsConstant(const Expr &Literal) const {
    for (const Expr *Node = &Literal;
         Node && Node->isEvaluatable(Function.Context);) {
      const auto *Parent =
          dyn_cast_or_null<Expr>(Function.Parents.getParent(Node));
      const auto *Test = dyn_cast_or_null<BinaryOperator>(Parent);
      const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(Parent);
      const bool Checked = isa_and_nonnull<InitListExpr>(Parent) ||
                           (Construct && Construct->isListInitialization()) ||
                           (Test && Test->isComparisonOp() &&
                            Node->getType()->isUnsignedIntegerType());
      if (Checked && !ASTContext::hasSameUnqualifiedType(
                         Node->getType(), Node->IgnoreImplicit()->getType()))
        return true;
      Node = Parent;
    }
    return false;
  }

  /// Whether a variable of type int could stand where \p Literal does.
  bool takesVariable(const Expr &Literal) const {
    const Stmt *Parent = Function.Parents.getParent(&Literal);
    while (isa_and_nonnull<ParenExpr, ImplicitCastExpr>(Parent)) {
      if (!cast<Expr>(Parent)->getType()->isIntegerType())
        return false;
      Parent = Function.Parents.getParent(Parent);
    }
    const auto *Binary = dyn_cast_or_null<BinaryOperator>(Parent);
    if (!Evaluated.contains(&Literal) || convertsOnlyAsConstant(Literal))
      return false;
    if (asElementAccess(Parent))
      return true;
    if (isa_and_nonnull<ArraySubscriptExpr, UnaryOperator>(Parent) ||
        (Binary && !Binary->isCommaOp()))
      return Types.holdIn(*cast<Expr>(Parent));
    const auto *List = dyn_cast_or_null<DeclStmt>(Parent);
    return List && all_of(List->decls(), [&](const Decl *Each) {
             return isa<VarDecl>(Each) && Types.holdFor(*cast<VarDecl>(Each));
           });
  }

  void addName(const ValueDecl &Named) {
    // Each chunk has its own copy of what it declares.
    const Local *Own = Function.Variables.find(&Named);
    if (Own && Text.contains(Own->Offset))
      Tree.AddInteger(Declared.try_emplace(Own, Declared.size()).first->second);
    else
      Tree.AddPointer(Named.getCanonicalDecl());
  }

  void add(const Stmt *Node) {
    if (!Node)
      return Tree.AddInteger(0);
    if (const auto *Paren = dyn_cast<ParenExpr>(Node))
      return add(Paren->getSubExpr());
    // `x + 1` counts as `x`, where the 1 is all of the right operand.
    if (const auto *Sum = dyn_cast<BinaryOperator>(Node);
        Sum && Sum->isAdditiveOp()) {
      const Expr &Right = *Sum->getRHS()->IgnoreImpCasts();
      if (const RawToken *Token = tabled(Right); Token && IsOffset[Token]) {
        Met.insert(Token);
        NumbersCanVary &= takesVariable(Right);
        return add(Sum->getLHS());
      }
    }
    Tree.AddInteger(Node->getStmtClass());
    if (const auto *Value = dyn_cast<Expr>(Node)) {
      Tree.AddPointer(Value->getType().getCanonicalType().getAsOpaquePtr());
      Tree.AddInteger(Value->getValueKind());
    }
    if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
      Tree.AddInteger(Binary->getOpcode());
    if (const auto *Ref = dyn_cast<DeclRefExpr>(Node))
      addName(*Ref->getDecl());
    if (const auto *Member = dyn_cast<MemberExpr>(Node))
      addName(*Member->getMemberDecl());
    if (const RawToken *Token = tabled(*Node)) {
      Met.insert(Token);
      NumbersCanVary &= !IsOffset[Token] && takesVariable(*cast<Expr>(Node));
    } else if (const auto *Literal = dyn_cast<IntegerLiteral>(Node)) {
      Literal->getValue().Profile(Tree);
    }
    for (const Stmt *Child : Node->children())
      add(Child);
    Tree.AddInteger(-1);
  }

  const FunctionView &Function;
  const FixedTypes &Types;
  const DenseSet<const Stmt *> &Evaluated;
  const Span Text;
  DenseMap<const RawToken *, bool> IsOffset;
  DenseSet<const RawToken *> Met;
  std::map<const Local *, size_t> Declared;
};

/// Whether \p Node means more than its text: each copy of it is another thing.
bool hasIdentity(const Stmt &Node) {
  const auto *List = dyn_cast<DeclStmt>(&Node);
  return isa<LambdaExpr, AsmStmt, SourceLocExpr, CXXDefaultArgExpr>(Node) ||
         (List && any_of(List->decls(), [](const Decl *Each) {
            const auto *Variable = dyn_cast<VarDecl>(Each);
            return !Variable || !Variable->hasLocalStorage();
          }));
}

class RerollPass {
public:
  explicit RerollPass(PassContext &Ctx)
      : Ctx(Ctx), Function(Ctx.Function), Source(Function.source()),
        Types(Function), Edits(Function) {
    forEachExpression(Function, [&](const Expr &Node) {
      Evaluated.insert(&Node);
      return true;
    });
  }

  void run() {
    std::vector<Span> Done;
    size_t Chunks = 0;
    for (const Block &In : Function.Blocks.blocks()) {
      if (any_of(Done, [&](Span Each) { return Each.contains(In); }))
        continue;
      for (const Repeat &Run : findRepeats(In, Source)) {
        const std::vector<Column> Columns = columnsOf(Run);
        if (Columns.empty())
          continue;
        if (!Ctx.accepts(checkRollable(Run, Columns), Run.span().Begin,
                         counted(Run.count(), "chunk") + " stay apart: "))
          continue;
        writeLoop(Run, Columns, Ctx, Edits);
        Done.push_back(Run.span());
        Chunks += Run.count();
      }
    }
    Ctx.propose(
        "all", counted(Chunks, "chunk") + " in " + counted(Done.size(), "loop"),
        Edits);
  }

private:
  Legality checkChunk(const Repeat &Run, size_t Chunk) const {
    const Span Text = Run.span(Chunk);
    for (const Item &Each : Run.items(Chunk)) {
      if (Each.Jumps || Each.Labelled)
        return refused("they hold a jump or a label");
      if (Function.effectsOf(Each).Synchronises)
        return refused("they may synchronise");
      if (any_of(Each.Statements, [](const Stmt *Node) {
            return isa<DeclStmt>(Node) || anyNode(*Node, hasIdentity);
          }))
        return refused("they hold something of which each needs its own copy");
    }
    if (!Source.startsLine(Text.Begin) ||
        !Source.endsLine(Source.pastTrailingComment(Text.End)))
      return refused("they share a line with other code");
    if (Chunk && (Source.hasComment(Text) ||
                  titleOf(Run, Chunk, Source).contains('\n') ||
                  Source.pastTrailingComment(Text.End) != Text.End))
      return refused("a comment in them would be lost");
    return legal();
  }

  Legality checkRollable(const Repeat &Run, ArrayRef<Column> Columns) {
    const FunctionText &Text = Function.Text;
    const Span All = Run.span();
    if (Legality Table = checkConstantArray(Ctx); Table.isRefused())
      return Table;
    if (Text.branchAt(All.Begin) || Text.differsByBuild(All) ||
        Text.usesVaryingMacro(All) || hasDirective(Source.tokens(All)))
      return refused("they have a directive, or differ between builds");
    if (any_of(Source.tokens(All), [](const RawToken &Token) {
          return Token.Text.contains(ZeroSuffix) && (&Token)[1].Text == "[";
        }))
      return refused("split has guarded them");
    if (Text.spellingMatters() ||
        any_of(ArrayRef<StringRef>{"decltype", "__LINE__", "__COUNTER__"},
               [&](StringRef Name) { return Text.mentions(Name); }))
      return refused("a macro or decltype could see how they are written");
    std::optional<FoldingSetNodeID> Model;
    for (size_t Chunk = 0; Chunk < Run.count(); ++Chunk) {
      if (Legality Movable = checkChunk(Run, Chunk); Movable.isRefused())
        return Movable;
      const ChunkTree Own(Run, Chunk, Columns, Function, Types, Evaluated);
      if (!Own.NumbersCanVary)
        return refused(
            "a number in which they differ cannot become a variable");
      if (Model && *Model != Own.Tree)
        return refused("they look alike, but compute differently");
      Model = Own.Tree;
    }
    if (!FoldsMath)
      FoldsMath = mayFoldMath(Ctx.Function, Ctx.Target);
    if (*FoldsMath)
      return refused(
          "math that the compiler may fold would run on the GPU instead");
    return legal();
  }

  PassContext &Ctx;
  const FunctionView &Function;
  const SourceText &Source;
  const FixedTypes Types;
  EditBuilder Edits;
  DenseSet<const Stmt *> Evaluated;
  std::optional<bool> FoldsMath;
};

} // namespace

void proposeReroll(PassContext &Ctx) {
  // What a helper returns may be a constant that its callers fold.
  if (Ctx.isKernelBody() && !Ctx.Function.Text.bodyHolds(LoopComment))
    RerollPass(Ctx).run();
}

} // namespace regtrim
