// block: launches the same threads in smaller blocks.
//
//   step<<<blocks, THREADS>>>(data);   ->   step<<<blocks * 4, THREADS /
//   4>>>(data);
//
// A large block leaves few register counts that fill a multiprocessor. Legal
// because the kernel sees only a thread's place in the whole grid, which stays,
// and because its threads share nothing. Each warp keeps its threads.
#include "IndependentThreads.h"
#include "IndexUse.h"
#include "regtrim/Analysis/LaunchShape.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr StringRef BlockComment =
    "Its results do not depend on the size of its blocks.";
/// Smaller blocks would run into the limit on resident blocks.
constexpr int FewestThreads = 64;

using Shape = std::array<int, 3>;

/// The one shape that all launches have, in every build.
std::optional<Shape> shapeOfBlocks(const KernelInfo &Kernel) {
  std::set<Shape> Shapes;
  for (const LaunchModel &Instance :
       make_second_range(Kernel.LaunchOfInstance)) {
    if (Instance.Block.From != BlockSize::Source::Launches)
      return std::nullopt;
    for (const LaunchRequest &Each : Instance.Requests)
      Shapes.insert({static_cast<int>(Each.Block.X.value_or(0)),
                     static_cast<int>(Each.Block.Y.value_or(0)),
                     static_cast<int>(Each.Block.Z.value_or(0))});
  }
  if (Shapes.size() != 1 || is_contained(*Shapes.begin(), 0) ||
      any_of(make_second_range(Kernel.LaunchOfInstance),
             [&](const LaunchModel &Each) {
               return Each.Requests.size() < Kernel.Launches.Places;
             }))
    return std::nullopt;
  return *Shapes.begin();
}

/// Halves \p Block that many \p Times, each time along the first of \p Axes
/// that allows it.
std::optional<BlockCut> halve(Shape Block, int Times, ArrayRef<size_t> Axes,
                              const IndexUse &Use) {
  Shape Pieces = {1, 1, 1};
  auto Allows = [&](size_t Axis) {
    int Threads = 1; // In one piece, up to this axis.
    for (const size_t Each : seq(Axis + 1))
      Threads *= Block[Each];
    return Use.IgnoresBlocks[Axis].isLegal() && Block[Axis] % 2 == 0 &&
           Threads % (2 * WarpSize) == 0;
  };
  for (; Times; --Times) {
    const size_t *Axis = find_if(Axes, Allows);
    if (Axis == Axes.end() ||
        Block[0] * Block[1] * Block[2] < 2 * FewestThreads)
      return std::nullopt;
    Block[*Axis] /= 2;
    Pieces[*Axis] *= 2;
  }
  return BlockCut{Pieces[0], Pieces[1], Pieces[2]};
}

/// Writes one of a launch's two sizes anew, in the terms that it has.
class SizeWriter {
public:
  SizeWriter(const EditableLaunch &Launch, const FunctionView &Kernel,
             BlockCut Cut, char Operator)
      : Launch(Launch), Kernel(Kernel), Context(Kernel.Context),
        Pieces(Cut.byAxis()), Operator(Operator) {}

  std::optional<Edit> rewrite(const Expr &Size) const {
    const Expr *Node = Size.IgnoreUnlessSpelledInSource();
    const std::optional<Span> Where = Launch.spanOf(*Node, Context);
    const auto Extents =
        Where && hasFixedTypes(*Node, *Where) ? extentsOf(*Node) : std::nullopt;
    if (!Extents)
      return std::nullopt;
    const bool IsNumber = Extents->size() == 1 && !isDim3(Node->getType());
    return Edit{Launch.Source->path(), Where->Begin, Where->End,
                IsNumber ? Extents->front()
                         : "dim3(" + join(*Extents, ", ") + ")"};
  }

private:
  /// No build, and no instantiation of the caller, makes a dim3 or a float of
  /// it.
  bool hasFixedTypes(const Expr &Node, Span Text) const {
    const UnitText &Unit = Kernel.Text.unit();
    const NameSet Words = Unit.expansionsIn(Launch.Source->text(Text));
    return none_of(Words.keys(),
                   [&](StringRef Word) { return Unit.variesByBuild(Word); }) &&
           FixedTypes(Kernel).holdBelow(Node);
  }

  std::optional<std::string> scaled(const Expr &Written, int By) const {
    const Expr *Node = Written.IgnoreImpCasts();
    const std::optional<Span> Where = Launch.spanOf(*Node, Context);
    if (!Where || (By > 1 && !Node->getType()->isIntegerType()))
      return std::nullopt;
    std::string Text = spell(Launch.Source->tokens(*Where));
    if (By == 1)
      return Text;
    if (int64_t Value = 0; to_integer(Text, Value))
      return itostr(Operator == '*' ? Value * By : Value / By);
    // A macro that a build can set may stand for a sum there.
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    const bool Binds =
        (Binary
             ? Binary->isMultiplicativeOp()
             : isa<DeclRefExpr, MemberExpr, ParenExpr, IntegerLiteral>(Node) ||
                   Node->getStmtClass() == Stmt::CallExprClass) &&
        !Kernel.Text.unit().mayDiffer(Text);
    return formatv(Binds ? "{0} {1} {2}" : "({0}) {1} {2}", Text, Operator, By);
  }

  std::optional<std::vector<std::string>> extentsOf(const Expr &Node) const {
    std::vector<std::string> Extents;
    if (isDim3(Node.getType()) && isa<DeclRefExpr, MemberExpr>(Node)) {
      if (Node.HasSideEffects(Context))
        return std::nullopt;
      for (const auto [Axis, By] : zip(StringRef("xyz"), Pieces))
        Extents.push_back(
            *scaled(Node, 1) + "." + Axis +
            (By == 1 ? "" : formatv(" {0} {1}", Operator, By).str()));
      return Extents;
    }
    SmallVector<const Expr *> Given = {&Node};
    if (isDim3(Node.getType())) {
      const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(&Node);
      const auto *Made =
          dyn_cast<CXXConstructExpr>(Cast ? Cast->getSubExpr() : &Node);
      if (!Made || Made->getNumArgs() != Pieces.size())
        return std::nullopt;
      Given.assign(Made->arg_begin(), Made->arg_end());
      erase_if(Given, IsaPred<CXXDefaultArgExpr>);
    }
    for (const auto [Axis, By] : enumerate(Pieces)) {
      const auto Text =
          Axis < Given.size() ? scaled(*Given[Axis], By) : itostr(By);
      if (!Text)
        return std::nullopt;
      Extents.push_back(*Text);
    }
    while (Extents.size() > std::max<size_t>(Given.size(), 1) &&
           Extents.back() == "1")
      Extents.pop_back();
    return Extents;
  }

  const EditableLaunch &Launch;
  const FunctionView &Kernel;
  const ASTContext &Context;
  const Shape Pieces;
  const char Operator;
};

void offer(StringRef Variant, BlockCut Cut, Shape Block, const IndexUse &Use,
           ArrayRef<EditableLaunch> Launches, PassContext &Ctx) {
  // A grid too long in x would repeat its 32-bit indices, and so race.
  const bool IsSafe = Cut.pieces() == Cut.X && Use.IsNarrow;
  Candidate Traits = {.IsDefault = true,
                      .Cut = Cut,
                      .Class = IsSafe ? Safety::Safe : Safety::Assumptions};
  for (const EditableLaunch &Each : Launches)
    for (const auto [Size, Operator] :
         zip(shapeOf(*Each.Call), StringRef("*/"))) {
      const auto Change =
          SizeWriter(Each, Ctx.Function, Cut, Operator).rewrite(*Size);
      if (!Change)
        return Ctx.refuse("the launch at " +
                          placeOf(*Each.Call, Ctx.Function.Context) +
                          " has a size that is not an integer or a plain dim3 "
                          "in every build");
      Traits.Edits.push_back(*Change);
    }
  EditBuilder Edits(Ctx.Function);
  Edits.insertAssumption(
      BlockComment + (IsSafe
                          ? ""
                          : formatv(" Assumes that a grid of {0} times as many "
                                    "blocks is still within CUDA's limits.",
                                    Cut.pieces())
                                .str()));
  const int Threads = Block[0] * Block[1] * Block[2];
  Ctx.propose(
      Variant,
      Block[0] == Threads
          ? formatv("blocks of {0} threads, not {1}", Threads / Cut.X, Threads)
                .str()
          : formatv("blocks of {0} x {1} x {2} threads, not {3} x {4} x {5}",
                    Block[0] / Cut.X, Block[1] / Cut.Y, Block[2] / Cut.Z,
                    Block[0], Block[1], Block[2])
                .str(),
      Edits, std::move(Traits));
}

} // namespace

void proposeBlock(PassContext &Ctx) {
  if (!Ctx.Info.IsKernel || Ctx.Function.Blocks.root().Items.empty() ||
      Ctx.kernel().Launch.Block.Threads < 2 * FewestThreads)
    return;
  if (Ctx.Function.Text.bodyHolds(BlockComment))
    return Ctx.refuse("its blocks have been made smaller already");
  const std::optional<Shape> Block = shapeOfBlocks(Ctx.kernel());
  if (!Block)
    return Ctx.refuse(
        "its launches do not all have one block that is fixed in every build");
  std::vector<EditableLaunch> Launches;
  if (!Ctx.accepts(checkIndependentThreads(Ctx, Launches)))
    return;
  const IndexUse Use = readIndexUse(Ctx.Function);
  if (!halve(*Block, 1, {2, 1, 0}, Use)) {
    for (const auto [Threads, Answer] : zip(*Block, Use.IgnoresBlocks))
      if (Threads > 1)
        Ctx.accepts(Answer);
    return;
  }
  for (const auto &[Variant, Times] :
       {std::pair("quarter", 2), {"half", 1}, {"eighth", 3}}) {
    const auto Flatter = halve(*Block, Times, {2, 1, 0}, Use),
               Narrower = halve(*Block, Times, {0, 1, 2}, Use);
    if (Flatter)
      offer(Variant, *Flatter, *Block, Use, Launches, Ctx);
    if (Narrower && Narrower != Flatter)
      offer(Variant + std::string("-x"), *Narrower, *Block, Use, Launches, Ctx);
  }
}

} // namespace regtrim
