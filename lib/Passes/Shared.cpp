// shared: moves long-lived values from registers to shared memory.
//
//   float sum = 0;   ->   __shared__ float sum_slots[128];
//                         volatile float& sum = sum_slots[slot];
//                         sum = 0;
//
// The thread is the last index, so a warp touches each bank once. Legal because
// no other thread uses the slot, __launch_bounds__ refuses a block with more
// threads than slots, and the function is not recursive. A block-uniform value
// needs one slot, and a barrier that every thread reaches.
#include "SharedValues.h"
#include "llvm/ADT/StringExtras.h"

#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

using Kind = SharedValue::Kind;

constexpr StringRef SlotComment = "// Values kept in shared memory to save "
                                  "registers; volatile keeps them there.";

struct Room {
  int Bytes = 0;
  int Threads = 0;    ///< 0 if per-thread slots cannot be sized.
  std::string Extent; ///< Threads, as code.
};

/// What every kernel that runs the function can afford.
std::optional<Room> findRoom(Site &At) {
  Room Found = {std::numeric_limits<int>::max()};
  std::string NoSlots;
  if (!At.Info.IsKernel && !At.Info.CallersKnown)
    NoSlots = "kernels that this build does not show may call it";
  for (const FunctionId &Id : At.Info.Kernels) {
    const KernelInfo &Kernel = At.Index.Kernels.at(Id);
    const std::string &Name = At.Index.Functions.at(Id).Name;
    const auto Facts = At.Target.Kernels.find(Id);
    if (Kernel.Does.Recurses || Kernel.Does.CallsUnknown) {
      At.refuse(Name + " makes calls that may be recursive");
      return std::nullopt;
    }
    if (!Kernel.DynamicShared || Facts == At.Target.Kernels.end()) {
      At.refuse("how much shared memory " + Name + " uses is not known");
      return std::nullopt;
    }
    Found.Bytes = std::min(Found.Bytes, Facts->second.SpareShared);
    Found.Threads =
        std::max({Found.Threads, Kernel.Block.Threads, Kernel.BoundThreads});
    Found.Extent = Kernel.Block.Spelling;
    if (!Kernel.Block.known())
      NoSlots =
          "the block size of " + Name + " is unknown: " + Kernel.Block.Basis;
    else if (!Kernel.CanBoundBlock)
      NoSlots = Name + " cannot be given __launch_bounds__";
    else if (At.Function.Text.unit().mayDiffer(Kernel.Block.Spelling))
      NoSlots = "another build may give " + Name + " larger blocks";
    else if (!Kernel.Block.Spelling.empty() && Id != At.Id)
      NoSlots = "the constant that bounds " + Name + " may not be visible here";
  }
  if (Found.Extent.empty())
    Found.Extent = itostr(Found.Threads);
  if (!NoSlots.empty()) {
    At.refuse("no slot for each thread: " + NoSlots);
    Found.Threads = 0;
  }
  return Found;
}

class SlotWriter {
public:
  SlotWriter(const FunctionView &Function, const Room &Space)
      : Edits(Function), Function(Function), Space(Space),
        Slot(Edits.freshName("slot")) {
    Edits.insertAtTop(
        formatv("{0}\nconst unsigned {1} =\n{2}{2}threadIdx.x + blockDim.x * "
                "(threadIdx.y + blockDim.y * threadIdx.z);\n",
                SlotComment, Slot, Edits.indentStep())
            .str());
  }

  void move(const SharedValue &Value, bool NextIsUniform) {
    const Local &Variable = *Value.Variable;
    const std::string Type =
        StringRef(*Variable.Statement->mutableType(*Variable.Piece))
            .rtrim()
            .str();
    if (Value.Is == Kind::Array)
      moveArray(Variable, Type);
    else if (Value.Is == Kind::Scalar)
      moveScalar(Variable, Type);
    else
      moveUniform(Variable, Type, NextIsUniform);
    for (const Use &Each : Variable.Uses)
      if (Each.How == Access::Update)
        spellOut(Each, Value.Is == Kind::Array ? "[" + Slot + "]" : "");
  }

  EditBuilder Edits;

private:
  void moveScalar(const Local &Variable, StringRef Type) {
    const std::string Slots =
        Edits.freshName(Variable.name().rtrim('_') + "_slots");
    std::string Text =
        formatv("__shared__ {0} {1}[{2}];\nvolatile {0}& {3} = {1}[{4}]", Type,
                Slots, Space.Extent, Variable.name(), Slot);
    if (Variable.isInitialised())
      Text += (";\n" + Variable.name()).str();
    Edits.redeclare(Variable, {Text});
  }

  void moveArray(const Local &Variable, StringRef Type) {
    std::string Text = formatv("__shared__ volatile {0} {1}[{2}]", Type,
                               spell(Variable.Piece->Head), Space.Extent);
    if (Variable.isInitialised())
      Text += ";\n" + zeroingLoops(Variable);
    Edits.redeclare(Variable, {Text, /*KeepsInitialiser=*/false});
    SmallPtrSet<const RawToken *, 16> Done;
    for (const Use &Each : Variable.Uses)
      if (const RawToken *Bracket =
              Function.Text.spelledToken(Each.Object->getEndLoc());
          Done.insert(Bracket).second)
        Edits.replace(*Bracket, "][" + Slot + "]");
  }

  std::string zeroingLoops(const Local &Variable) {
    std::string Loops, Element = Variable.name().str();
    const RawToken *Open = nullptr;
    size_t Rank = 0;
    int Depth = 0;
    for (const RawToken &Token : Variable.Piece->Head) {
      if (Token.Text == "[" && Depth++ == 0)
        Open = &Token;
      if (Token.Text != "]" || --Depth > 0)
        continue;
      if (Rank == Counters.size())
        Counters.push_back(Edits.freshName("element"));
      const std::string Extent = spell({Open + 1, &Token});
      Loops += formatv("for (int {0} = 0; {0} < {1}; ++{0}) ", Counters[Rank],
                       Open + 2 == &Token ? Extent : "(" + Extent + ")");
      Element += "[" + Counters[Rank++] + "]";
    }
    return formatv("{0}{1}[{2}] = 0", Loops, Element, Slot);
  }

  /// Neighbouring values are written by one thread, so they share a barrier.
  void moveUniform(const Local &Variable, StringRef Type, bool NextIsUniform) {
    Edits.redeclare(Variable,
                    {formatv("__shared__ volatile {0} {1};\nif ({2} == 0) {1}",
                             Type, Variable.name(), Slot)});
    if (!NextIsUniform)
      Edits.insertAfter(Variable.Home->itemAt(Variable.Offset),
                        "__syncthreads();");
  }

  void spellOut(const Use &Write, StringRef Subscript) {
    const SourceText &Source = Function.source();
    const FunctionText &Text = Function.Text;
    const auto *Compound = dyn_cast<CompoundAssignOperator>(Write.Operation);
    const auto *Step = dyn_cast<UnaryOperator>(Write.Operation);
    if (!Compound && !Step)
      return;
    const std::string Object =
        spell(Source.tokens(Text.coverOf(Write.Object->getSourceRange()))) +
        Subscript.str();
    const RawToken &Operator =
        Source.tokenAt(Text.offsetOf(Write.Operation->getExprLoc()));
    const unsigned End = Text.coverOf(Write.Operation->getSourceRange()).End;
    if (Step) {
      Edits.replace(Operator, "");
      Edits.insert(End, formatv(" = {0} {1} 1", Object, Operator.Text.front()));
      return;
    }
    const Expr *Right = Compound->getRHS()->IgnoreImpCasts();
    const auto *Inner = dyn_cast<BinaryOperator>(Right);
    const bool Adds = is_contained({"+=", "-="}, Operator.Text);
    const bool BindsTighter =
        Inner ? Adds && Inner->isMultiplicativeOp() &&
                    Inner->getOperatorLoc().isFileID()
              : isa<ParenExpr, DeclRefExpr, IntegerLiteral, FloatingLiteral,
                    ArraySubscriptExpr, ExplicitCastExpr, CallExpr, MemberExpr>(
                    Right);
    Edits.replace(Operator,
                  formatv("= {0} {1}", Object, Operator.Text.drop_back()));
    if (BindsTighter && !Text.usesVaryingMacro({Operator.End, End}))
      return;
    Edits.insert(Source.tokenAt(Operator.End).Begin, "(");
    Edits.insert(End, ")");
  }

  const FunctionView &Function;
  const Room &Space;
  const std::string Slot;
  std::vector<std::string> Counters;
};

struct Variant {
  StringRef Name;
  bool Arrays, Uniforms;
  size_t Scalars;
};

/// Takes uniform values first, as they cost the least, then arrays.
std::vector<SharedValue> choose(ArrayRef<SharedValue> Values,
                                const Variant &Wanted, Room &Left, Site &At) {
  std::vector<SharedValue> Chosen;
  size_t Scalars = 0;
  for (const Kind Next : {Kind::Uniform, Kind::Array, Kind::Scalar})
    for (const SharedValue &Value : Values) {
      const bool IsWanted = Next == Kind::Uniform ? Wanted.Uniforms
                            : Next == Kind::Array ? Wanted.Arrays
                                                  : Scalars < Wanted.Scalars;
      const int Copies = Next == Kind::Uniform ? 1 : Left.Threads;
      if (Value.Is != Next || !IsWanted || !Copies ||
          any_of(Chosen, [&](const SharedValue &Earlier) {
            return Earlier.Variable == Value.Variable;
          }))
        continue;
      const auto Bytes = static_cast<int>(alignTo(Value.Bytes * Copies, 8));
      if (Bytes > Left.Bytes) {
        At.refuse(Value.Variable->Offset,
                  "'" + Value.Variable->name() +
                      "' needs more shared memory than the block can spare");
        continue;
      }
      Left.Bytes -= Bytes;
      Scalars += Next == Kind::Scalar;
      Chosen.push_back(Value);
    }
  sort(Chosen, [](const SharedValue &A, const SharedValue &B) {
    return A.Variable->Offset < B.Variable->Offset;
  });
  return Chosen;
}

bool followsDirectly(const SharedValue &First, const SharedValue &Second) {
  const Block &Home = *First.Variable->Home;
  return Second.Is == Kind::Uniform &&
         Home.indexAt(Second.Variable->Offset) ==
             Home.indexAt(First.Variable->Offset) + 1;
}

} // namespace

void proposeShared(Site &At) {
  const FunctionView &Function = At.Function;
  if (At.Info.RunsOnHost)
    return At.refuse("it also runs on the host, which has no shared memory");
  if (Function.source().text(Function.Text.body()).contains(SlotComment))
    return At.refuse("it already keeps values in shared memory");
  if (At.refuseIfUnstructured())
    return;
  if (Function.Variables.isDeclaredIn("threadIdx", Function.Text.whole()) ||
      Function.Variables.isDeclaredIn("blockDim", Function.Text.whole()))
    return At.refuse("it declares its own threadIdx or blockDim");
  const std::vector<SharedValue> Values = findSharedValues(At);
  const std::optional<Room> Space =
      Values.empty() ? std::nullopt : findRoom(At);
  if (!Space)
    return;

  for (const Variant &Each :
       {Variant{"all", true, true, 4}, Variant{"arrays", true, false, 0},
        Variant{"uniform", false, true, 0},
        Variant{"scalars", false, false, 16}}) {
    Room Left = *Space;
    const std::vector<SharedValue> Chosen = choose(Values, Each, Left, At);
    if (Chosen.empty())
      continue;
    SlotWriter Writer(Function, *Space);
    SmallVector<StringRef> Names;
    bool PerThread = false;
    for (const auto [Index, Value] : enumerate(Chosen)) {
      Writer.move(Value, Index + 1 < Chosen.size() &&
                             followsDirectly(Value, Chosen[Index + 1]));
      Names.push_back(Value.Variable->name());
      PerThread |= Value.Is != Kind::Uniform;
    }
    At.propose(Each.Name,
               (Names.size() > 4 ? counted(Names.size(), "variable")
                                 : join(Names, ", ")) +
                   " in shared memory",
               Writer.Edits,
               {.IsDefault = true,
                .NeedsBoundedBlock = PerThread,
                .SharedBytes = Space->Bytes - Left.Bytes});
  }
}

} // namespace regtrim
