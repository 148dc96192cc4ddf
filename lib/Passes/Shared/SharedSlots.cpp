// Sizes the slots of `shared` and `shared-dynamic`, and writes them.
#include "SharedSlots.h"

#include "regtrim/Analysis/FixedValues.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

constexpr StringRef SlotComment = "// Values kept in shared memory to save "
                                  "registers; volatile keeps them there.";

Legality checkFitForSlots(const PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  if (Ctx.mayRunOnHost())
    return refused(
        "it may also be compiled for the host, which has no shared memory");
  if (Function.Text.bodyHolds(SlotComment))
    return refused("it already keeps values in shared memory");
  if (Function.Blocks.unstructuredAt())
    return Function.Blocks.checkStructured();
  if (Function.Variables.isDeclaredIn("threadIdx", Function.Text.whole()) ||
      Function.Variables.isDeclaredIn("blockDim", Function.Text.whole()))
    return refused("it declares its own threadIdx or blockDim");
  return legal();
}

/// The index describes the launches as they were before any edit.
static bool gainedDynamicShared(const PassContext &Ctx) {
  Origins Values(Ctx.Function);
  return none_of(Ctx.Info.Kernels,
                 [&](const FunctionId &Id) {
                   return Ctx.Index.Kernels.at(Id).Does.UsesDynamicShared;
                 }) &&
         any_of(Values.inlinedTogether(), [&](const FunctionDecl *Each) {
           return Ctx.Function.Calls.effectsOf(*Each).UsesDynamicShared;
         });
}

/// Whether the body can use \p Bound, from the head of a kernel. A helper can
/// use a name only if it is a macro, which has no scope.
static bool canSpell(StringRef Bound, bool IsOwn,
                     const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  const NameSet Names = Unit.expansionsIn(Bound);
  return all_of(Names.keys(), [&](StringRef Name) {
    return !Unit.isRedefined(Name) &&
           !Function.Variables.isDeclaredIn(Name, Function.Text.whole()) &&
           (IsOwn || wordsIn(Name).empty() ||
            Unit.isFixedMacro(Name, Function.Decl.getLocation()));
  });
}

static Legality checkFixedSize(const Local &Variable,
                               const FunctionView &Function) {
  FixedValues Fixed(Function.Text.unit(), Function.Context);
  for (auto Level = Variable.Decl->getTypeSourceInfo()
                        ->getTypeLoc()
                        .getAsAdjusted<ArrayTypeLoc>();
       Level; Level = Level.getElementLoc().getAsAdjusted<ArrayTypeLoc>())
    if (Level.getSizeExpr() && !Fixed.isFixed(*Level.getSizeExpr()))
      return refused("may be larger in another build");
  return legal();
}

void dropResizable(std::vector<SharedValue> &Values, PassContext &Ctx) {
  erase_if(Values, [&](const SharedValue &Each) {
    return !Ctx.accepts(*Each.Variable,
                        checkFixedSize(*Each.Variable, Ctx.Function));
  });
}

std::optional<SharedSpace> findSharedSpace(PassContext &Ctx) {
  if (gainedDynamicShared(Ctx)) {
    Ctx.refuse("an earlier edit has given its kernel dynamic shared memory");
    return std::nullopt;
  }
  SharedSpace Found = {std::numeric_limits<int>::max()};
  Legality Slots = legal();
  std::set<std::string> Extents; ///< Empty for a number.
  if (!Ctx.Info.IsKernel && !Ctx.Info.CallersKnown)
    Slots = refused("kernels that this build does not show may call it");
  for (const FunctionId &Id : Ctx.Info.Kernels) {
    const KernelInfo &Kernel = Ctx.Index.Kernels.at(Id);
    const std::string &Name = Ctx.Index.Functions.at(Id).Name;
    const auto Facts = Ctx.Target.Kernels.find(Id);
    if (Kernel.Does.Recurses || Kernel.Does.CallsUnknown) {
      Ctx.refuse(Name + (Kernel.Does.Recurses
                             ? " makes calls that may be recursive"
                             : " calls into another file or through a pointer, "
                               "and such a call may be recursive"));
      return std::nullopt;
    }
    if (!Kernel.DynamicSharedIsKnown || Facts == Ctx.Target.Kernels.end()) {
      Ctx.refuse("how much shared memory " + Name + " uses is not known");
      return std::nullopt;
    }
    Found.Bytes = std::min(Found.Bytes, Facts->second.SpareShared);
    if (Kernel.Launch.WhyNoMoreShared)
      Found.MayGrow = refused("no more shared memory for " + Name + ": " +
                              *Kernel.Launch.WhyNoMoreShared);
    const BlockBound &Bound = Kernel.Bound;
    Found.Threads =
        std::max({Found.Threads, Bound.largest(), Kernel.BoundThreads});
    Extents.insert(Bound.isNumber() ? "" : Bound.Spelling);
    if (!Kernel.Launch.Block.known() && Bound.Exists.isRefused())
      Slots = refused("the block size of " + Name +
                      " is unknown: " + Kernel.Launch.Block.Basis);
    else if (Bound.Exists.isRefused())
      Slots = refused(Name + " can have no __launch_bounds__, as " +
                      Bound.Exists.reason());
    else if (!Kernel.CanBoundBlock ||
             (Kernel.Launch.SetsRegisterCount && !Kernel.BoundThreads))
      Slots = refused(Name + " cannot be given __launch_bounds__");
    else if (!Bound.IsFixed)
      Slots = refused("another build may give " + Name + " larger blocks");
    else if (Extents.size() > 1 ||
             !canSpell(Bound.Spelling, Id == Ctx.Id, Ctx.Function))
      Slots = refused("the constant that bounds " + Name +
                      " may not be visible here");
  }
  Found.Extent = Extents.empty() || Extents.begin()->empty()
                     ? itostr(Found.Threads)
                     : *Extents.begin();
  if (!Ctx.accepts(Slots, Ctx.Function.Text.whole().Begin,
                   "no slot for each thread: "))
    Found.Threads = 0;
  return Found;
}

static std::string typeOf(const Local &Variable) {
  return StringRef(*Variable.mutableType()).rtrim().str();
}

SlotWriter::SlotWriter(const FunctionView &Function, const SharedSpace &Space)
    : Edits(Function), Function(Function), Space(Space),
      Slot(Edits.freshName("slot")) {
  Edits.insertAtTop(
      formatv("{0}\nconst unsigned {1} =\n{2}{2}threadIdx.x + blockDim.x * "
              "(threadIdx.y + blockDim.y * threadIdx.z);\n",
              SlotComment, Slot, Edits.indentStep())
          .str());
}

void SlotWriter::move(const SharedValue &Value, bool NextIsUniform) {
  const Local &Variable = *Value.Variable;
  const std::string Type = typeOf(Variable);
  if (Value.Is == SharedValue::Kind::Array)
    moveArray(Variable, formatv("__shared__ volatile {0} {1}[{2}]", Type,
                                spell(Variable.Piece->Head), Space.Extent));
  else if (Value.Is == SharedValue::Kind::Scalar)
    moveScalar(Variable, Type);
  else
    moveUniform(Variable, Type, NextIsUniform);
  spellOutUpdates(Variable);
}

void SlotWriter::moveInto(const Local &Array, StringRef Buffer, int Offset,
                          int Bytes) {
  moveArray(Array,
            formatv("auto& {0} = *reinterpret_cast<volatile {1} (*){2}[{3}]>("
                    "{4}{5});\nstatic_assert(sizeof({0}) <= {6}, \"{0} has "
                    "outgrown its place\")",
                    Array.name(), typeOf(Array),
                    spell(Array.Piece->Head.drop_front()), Space.Extent, Buffer,
                    Offset ? " + " + itostr(Offset) : "", Bytes));
  spellOutUpdates(Array);
}

void SlotWriter::moveScalar(const Local &Variable, StringRef Type) {
  const std::string Slots =
      Edits.freshName(Variable.name().rtrim('_') + "_slots");
  std::string Text =
      formatv("__shared__ {0} {1}[{2}];\nvolatile {0}& {3} = {1}[{4}]", Type,
              Slots, Space.Extent, Variable.name(), Slot);
  if (Variable.isInitialised())
    Text += (";\n" + Variable.name()).str();
  Edits.redeclare(Variable, {Text});
}

void SlotWriter::moveArray(const Local &Variable, std::string Text) {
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

std::string SlotWriter::zeroingLoops(const Local &Variable) {
  std::string Loops, Element = Variable.name().str();
  const RawToken *Open = nullptr;
  size_t Rank = 0;
  int Depth = 0;
  auto Level = Variable.Decl->getTypeSourceInfo()
                   ->getTypeLoc()
                   .getAsAdjusted<ArrayTypeLoc>();
  for (const RawToken &Token : Variable.Piece->Head) {
    if (Token.Text == "[" && Depth++ == 0)
      Open = &Token;
    if (Token.Text != "]" || --Depth > 0)
      continue;
    if (Rank == Counters.size())
      Counters.push_back(Edits.freshName("element"));
    const std::string Extent = spell({Open + 1, &Token});
    // Compilers warn of an int that is compared with an unsigned constant.
    const Expr *Size = Level ? Level.getSizeExpr() : nullptr;
    const QualType Type = Size ? Size->IgnoreImpCasts()->getType() : QualType();
    const bool IsUnsigned =
        Size && !Type->isEnumeralType() && Type->isUnsignedIntegerType();
    if (Level)
      Level = Level.getElementLoc().getAsAdjusted<ArrayTypeLoc>();
    Loops += formatv("for ({0} {1} = 0; {1} < {2}; ++{1}) ",
                     IsUnsigned ? "unsigned" : "int", Counters[Rank],
                     Open + 2 == &Token ? Extent : "(" + Extent + ")");
    Element += "[" + Counters[Rank++] + "]";
  }
  return formatv("{0}{1}[{2}] = 0", Loops, Element, Slot);
}

/// Neighbouring values are written by one thread, so they share a barrier.
void SlotWriter::moveUniform(const Local &Variable, StringRef Type,
                             bool NextIsUniform) {
  Edits.redeclare(Variable,
                  {formatv("__shared__ volatile {0} {1};\nif ({2} == 0) {1}",
                           Type, Variable.name(), Slot)});
  if (!NextIsUniform)
    Edits.insertAfter(Variable.Scope->itemAt(Variable.Offset),
                      "__syncthreads();");
}

void SlotWriter::spellOutUpdates(const Local &Variable) {
  const bool IsArray = Variable.Decl->getType()->isArrayType();
  for (const Use &Each : Variable.Uses)
    if (Each.How == Access::Update)
      spellOut(Each, IsArray ? "[" + Slot + "]" : "");
}

void SlotWriter::spellOut(const Use &Write, StringRef Subscript) {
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
  const Expr *Right = Compound->getRHS()->IgnoreUnlessSpelledInSource();
  const bool BindsTighter =
      isa<ParenExpr, DeclRefExpr, IntegerLiteral, FloatingLiteral,
          ArraySubscriptExpr, CXXNamedCastExpr, CXXFunctionalCastExpr, CallExpr,
          MemberExpr>(Right) &&
      (!isa<CXXOperatorCallExpr>(Right) ||
       is_contained({OO_Call, OO_Subscript},
                    cast<CXXOperatorCallExpr>(Right)->getOperator()));
  Edits.replace(Operator,
                formatv("= {0} {1}", Object, Operator.Text.drop_back()));
  if (BindsTighter && !Text.usesVaryingMacro({Operator.End, End}))
    return;
  Edits.insert(Source.tokenAt(Operator.End).Begin, "(");
  Edits.insert(End, ")");
}

} // namespace regtrim
