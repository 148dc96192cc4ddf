// Sizes the slots of `shared` and `shared-dynamic`, and writes them.
#include "SharedSlots.h"

#include "regtrim/Analysis/FixedValues.h"
#include "regtrim/Analysis/Origins.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

using Kind = SharedValue::Kind;

constexpr StringRef SlotComment = "// Values kept in shared memory to save "
                                  "registers; volatile keeps them there.";

bool refuseIfUnfitForSlots(Site &At) {
  const FunctionView &Function = At.Function;
  auto Refuse = [&](StringRef Why) {
    At.refuse(Why);
    return true;
  };
  if (At.mayRunOnHost())
    return Refuse("it also runs on the host, which has no shared memory");
  if (Function.source().text(Function.Text.body()).contains(SlotComment))
    return Refuse("it already keeps values in shared memory");
  if (At.refuseIfUnstructured())
    return true;
  if (Function.Variables.isDeclaredIn("threadIdx", Function.Text.whole()) ||
      Function.Variables.isDeclaredIn("blockDim", Function.Text.whole()))
    return Refuse("it declares its own threadIdx or blockDim");
  return false;
}

/// The index describes the launches as they were before any edit.
static bool gainedDynamicShared(const Site &At) {
  Origins Values(At.Function);
  return none_of(At.Info.Kernels,
                 [&](const FunctionId &Id) {
                   return At.Index.Kernels.at(Id).Does.UsesDynamicShared;
                 }) &&
         any_of(Values.inlinedTogether(), [&](const FunctionDecl *Each) {
           return At.Function.Calls.effectsOf(*Each).UsesDynamicShared;
         });
}

/// Whether \p Bound, from the head of the function, may mean otherwise inside.
static bool mayBeHidden(StringRef Bound, const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  NameSet Names;
  for (const StringRef Word : wordsIn(Bound))
    Unit.addExpansions(Word, Names);
  return any_of(Names.keys(), [&](StringRef Name) {
    return Unit.isRedefined(Name) ||
           Function.Variables.isDeclaredIn(Name, Function.Text.whole());
  });
}

/// A helper can use a name only if it is a macro, which has no scope.
static bool canSpell(StringRef Bound, bool IsOwn,
                     const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  NameSet Names;
  for (const StringRef Word : wordsIn(Bound))
    Unit.addExpansions(Word, Names);
  return !mayBeHidden(Bound, Function) &&
         (IsOwn || all_of(Names.keys(), [&](StringRef Name) {
            return wordsIn(Name).empty() ||
                   Unit.isFixedMacro(Name, Function.Decl.getLocation());
          }));
}

bool refuseIfResizable(const Local &Variable, Site &At) {
  FixedValues Fixed(At.Function.Text.unit(), At.Function.Context);
  for (auto Level = Variable.Decl->getTypeSourceInfo()
                        ->getTypeLoc()
                        .getAsAdjusted<ArrayTypeLoc>();
       Level; Level = Level.getElementLoc().getAsAdjusted<ArrayTypeLoc>())
    if (Level.getSizeExpr() && !Fixed.isFixed(*Level.getSizeExpr())) {
      At.refuse(Variable, Variable.Offset, "may be larger in another build");
      return true;
    }
  return false;
}

std::optional<Room> findRoom(Site &At) {
  if (gainedDynamicShared(At)) {
    At.refuse("an earlier edit has given its kernel dynamic shared memory");
    return std::nullopt;
  }
  Room Found = {std::numeric_limits<int>::max()};
  std::string NoSlots;
  std::set<std::string> Extents; ///< Empty for a number.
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
    if (!Kernel.DynamicSharedIsKnown || Facts == At.Target.Kernels.end()) {
      At.refuse("how much shared memory " + Name + " uses is not known");
      return std::nullopt;
    }
    Found.Bytes = std::min(Found.Bytes, Facts->second.SpareShared);
    if (Kernel.Launch.WhyNoMoreShared)
      Found.WhyNoBytes = "no more shared memory for " + Name + ": " +
                         *Kernel.Launch.WhyNoMoreShared;
    const BlockBound &Bound = Kernel.Bound;
    Found.Threads =
        std::max({Found.Threads, Bound.largest(), Kernel.BoundThreads});
    Extents.insert(Bound.isNumber() ? "" : Bound.Spelling);
    if (!Kernel.Launch.Block.known() && Bound.Obstacle)
      NoSlots = "the block size of " + Name +
                " is unknown: " + Kernel.Launch.Block.Basis;
    else if (Bound.Obstacle)
      NoSlots = Name + " can have no __launch_bounds__, as " + *Bound.Obstacle;
    else if (!Kernel.CanBoundBlock ||
             (Kernel.Launch.SetsRegisterCount && !Kernel.BoundThreads))
      NoSlots = Name + " cannot be given __launch_bounds__";
    else if (!Bound.IsFixed)
      NoSlots = "another build may give " + Name + " larger blocks";
    else if (Extents.size() > 1 ||
             !canSpell(Bound.Spelling, Id == At.Id, At.Function))
      NoSlots = "the constant that bounds " + Name + " may not be visible here";
  }
  Found.Extent = Extents.empty() || Extents.begin()->empty()
                     ? itostr(Found.Threads)
                     : *Extents.begin();
  if (!NoSlots.empty()) {
    At.refuse("no slot for each thread: " + NoSlots);
    Found.Threads = 0;
  }
  return Found;
}

static std::string typeOf(const Local &Variable) {
  return StringRef(*Variable.Statement->mutableType(*Variable.Piece))
      .rtrim()
      .str();
}

SlotWriter::SlotWriter(const FunctionView &Function, const Room &Space)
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
  if (Value.Is == Kind::Array)
    moveArray(Variable, formatv("__shared__ volatile {0} {1}[{2}]", Type,
                                spell(Variable.Piece->Head), Space.Extent));
  else if (Value.Is == Kind::Scalar)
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
    Edits.insertAfter(Variable.Home->itemAt(Variable.Offset),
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
