// split: braces that the compiler cannot see through.
//
//   static __constant__ int kernel_zero[2];
//   if (kernel_zero[0] == 0) { first group }
//   if (kernel_zero[1] == 0) { second group }
//
// The compiler cannot know that a group runs, so it keeps nothing that one
// computes for the next. Legal because nothing writes the array, so every guard
// holds, and because what a group declares for later code is declared above it.
#include "../ConstantArray.h"
#include "SplitGroups.h"
#include "Unsplit.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// Clang warns of a scalar that only a guarded statement initialises.
static StringRef emptyValueFor(const Local &Variable,
                               const FunctionView &Function) {
  const QualType Type = Variable.Decl->getType();
  if (Type->isArrayType())
    return "";
  if (typeVariesByBuild(*Variable.Decl, Function) || Type->isEnumeralType())
    return Type->isScalarType() || Type->isAggregateType() ? " = {}" : "";
  if (!Type->isScalarType())
    return "";
  return Type->isArithmeticType() ? " = 0" : " = nullptr";
}

/// Declarations of \p Lifted, those of one plain type sharing a line.
static std::string
declareLifted(ArrayRef<const Local *> Lifted,
              function_ref<StringRef(const Local &)> InitialiserOf) {
  constexpr size_t LongestLine = 72;
  SmallVector<std::string> Lines;
  std::string OpenType;
  for (const Local *Variable : Lifted) {
    const Declarator &Piece = *Variable->Piece;
    const std::string Type = *Variable->Statement->mutableType(Piece);
    const std::string Rest =
        spell({Piece.Name, Piece.Head.end()}) + InitialiserOf(*Variable).str();
    if (Type == OpenType && !Piece.isIndirect() &&
        Lines.back().size() + Rest.size() < LongestLine)
      Lines.back() += ", " + Rest;
    else
      Lines.push_back(Type + Rest);
    OpenType = Type;
  }
  return join(Lines, ";\n") + ";";
}

namespace {

class GuardWriter {
public:
  explicit GuardWriter(PassContext &Ctx) : Ctx(Ctx), Function(Ctx.Function) {
    for (const Local &Variable : Function.Variables.all())
      if (Variable.Scope && Variable.isTracked() &&
          !Function.Blocks.unstructuredAt())
        Lives[&Variable] = lifetimesOf(Variable, Function);
  }

  /// Returns false if some build would not use the array.
  bool propose(const Twine &Variant, ArrayRef<Group> Groups, Candidate Traits) {
    if (all_of(Groups, [&](const Group &Each) {
          return Function.Text.branchAt(Each.span().Begin);
        }))
      return false;
    EditBuilder Edits(Function);
    writeGuards(Groups, Edits);
    initialiseOthers(Groups, Edits);
    Ctx.propose(Variant.str(), counted(Groups.size(), "guarded group"), Edits,
                std::move(Traits));
    return true;
  }

private:
  /// Whether a compiler that takes the guards for real conditions would see a
  /// path on which \p Variable is read but not set.
  bool mayLookUnset(const Local &Variable, ArrayRef<Group> Groups) const {
    auto SetsIn = [&](const Group &Each, Span Part) {
      const Span Both = {std::max(Part.Begin, Each.span().Begin),
                         std::min(Part.End, Each.span().End)};
      return Part.overlaps(Each.span()) &&
             (Variable.isWrittenIn(Both) ||
              (Both.contains(Variable.Offset) && Variable.isInitialised()));
    };
    const auto Known = Lives.find(&Variable);
    if (Known == Lives.end())
      return any_of(Groups, [&](const Group &Each) {
        return SetsIn(Each, *Variable.Scope) ||
               is_contained(Each.Lifted, &Variable);
      });
    return any_of(Known->second, [&](const Lifetime &Life) {
      const bool StartsSet =
          Life.first().Blocks.empty() &&
          flowThrough(Life.first(), Variable, Function).Overwrites;
      return any_of(Groups, [&](const Group &Each) {
        return !Each.span().contains(Life.span()) &&
               SetsIn(Each, StartsSet ? Span(Life.first()) : Life.span());
      });
    });
  }

  void writeGuards(ArrayRef<Group> Groups, EditBuilder &Edits) const {
    const std::string Zero = Edits.freshGlobalName(Ctx.stem() + ZeroSuffix);
    Edits.insertAtFileScope(formatv(
        "{0}, unknown to the compiler, so that no guarded group holds "
        "registers\n// for the next. `regtrim fix --force --passes "
        "split=remove` undoes that.\n{1}",
        ZeroComment,
        declareHiddenZeros(Ctx, Zero + "[" + utostr(Groups.size()) + "]")));

    for (const auto [Number, Each] : enumerate(Groups)) {
      const Item &First = Each.In->Items[Each.Items.First];
      const Item &Last = Each.In->Items[Each.Items.Last];
      const Item Start = withHeading(First, Function.source());
      const std::string Guard = formatv("if ({0}[{1}] == 0) ", Zero, Number);
      if (!Each.Lifted.empty())
        Edits.insertBefore(
            Start, declareLifted(Each.Lifted, [&](const Local &Variable) {
              return mayLookUnset(Variable, Groups)
                         ? emptyValueFor(Variable, Function)
                         : "";
            }));
      if (&First == &Last && isBareBlock(First))
        Edits.insert(First.Begin, Guard);
      else
        Edits.enclose(Start, Last, Guard);
      for (const Local *Variable : Each.Lifted)
        Edits.redeclare(
            *Variable,
            {Variable->isInitialised() ? Variable->name().str() : ""});
    }
  }

  void initialiseOthers(ArrayRef<Group> Groups, EditBuilder &Edits) const {
    if (Function.Blocks.unstructuredAt())
      return;
    for (const Local &Variable : Function.Variables.all())
      if (Variable.Piece && !Variable.isInitialised() &&
          none_of(Groups,
                  [&](const Group &Each) {
                    return Each.span().contains(Variable.Offset);
                  }) &&
          Variable.Decl->hasLocalStorage() && !Variable.Scope->HasLabels &&
          Variable.Decl->getType()->isScalarType() &&
          mayLookUnset(Variable, Groups))
        Edits.insert(Variable.Piece->headEnd(),
                     emptyValueFor(Variable, Function));
  }

  PassContext &Ctx;
  const FunctionView &Function;
  std::map<const Local *, std::vector<Lifetime>> Lives;
};

} // namespace

/// The search tries these once the whole has won, and takes one that does as
/// well.
static void proposeParts(StringRef Whole, ArrayRef<Group> Groups,
                         GuardWriter &Writer) {
  // Each is a copy of the body, and so many groups are seldom in a patch.
  constexpr size_t MostGroups = 16;
  if (Groups.size() > MostGroups)
    return;
  const size_t Half = Groups.size() / 2;
  Writer.propose(Whole + ":first-half", Groups.take_front(Half), {});
  Writer.propose(Whole + ":last-half", Groups.take_back(Half), {});
  if (Groups.size() == 2)
    return;
  Writer.propose(Whole + ":but-first", Groups.drop_front(), {});
  Writer.propose(Whole + ":but-last", Groups.drop_back(), {});
  Writer.propose(Whole + ":middle", Groups.drop_front().drop_back(), {});
}

void proposeSplit(PassContext &Ctx) {
  if (proposeUnsplit(Ctx))
    return;
  if (!Ctx.accepts(checkConstantArray(Ctx)))
    return;

  GroupPlanner Planner(Ctx);
  bool Offered = false;
  GuardWriter Writer(Ctx);
  for (const unsigned Parts : {0, 4, 2, 8, 16, 32, 64}) {
    const std::vector<Group> Groups = Planner.plan(Parts);
    const std::string Variant = Parts ? "by-" + utostr(Parts) : "chunks";
    if (Groups.size() < 2 ||
        !Writer.propose(Variant, Groups, {.IsDefault = true}))
      continue;
    proposeParts(Variant, Groups, Writer);
    Offered = true;
  }
  if (!Offered)
    Ctx.refuse("it has no two groups of statements large enough to guard");
}

} // namespace regtrim
