// Writes an index macro anew, as the centre of the stencil plus an offset.
//
//   #define AT(i, j) ((i) + nx * (j))
//   becomes
//   #define AT(i_, j_) ((i + 1LL * nx * j) + 1LL * nx * ((j_) - j) + ((i_) -
//   i))
//
// The compiler folds `(j + 1) - j`, and computes the centre once. Legal because
// at each use the new body is the polynomial of the real expansion, in wider
// arithmetic, and names only what that use named.
#include "RedefineMacros.h"

#include "MacroAlgebra.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr llvm::StringLiteral MacroComment =
    "// In this function, indices count from the centre of the stencil.";
constexpr llvm::StringLiteral MacroCommentEnd =
    "\n// They are the same elements, but their addresses share registers.";

using Uses = std::vector<const IndexSite *>;

/// One macro, and what it becomes.
class Redefinition {
public:
  Redefinition(StringRef Name, const IndexExpansion &Expansion,
               const FunctionView &Function)
      : Name(Name), Expansion(Expansion), Function(Function),
        Algebra(Function.Text.unit(), Function.Context,
                Function.Decl.getBody()->getBeginLoc()) {}

  /// The new `#define`, or nothing.
  std::string write(const Uses &Sites, const EditBuilder &Edits) {
    const std::optional<MacroText> Found = Algebra.definitionOf(Name);
    if (!Found)
      return "";
    Macro = *Found;
    Arguments.resize(Macro.Parameters.size());
    if (!findIndex(*Sites.front()) ||
        !all_of(Sites, [&](const IndexSite *Each) { return matches(*Each); }))
      return "";
    return define(Sites, Edits);
  }

private:
  /// The body is the index, or else it ends with that as a subscript.
  bool findIndex(const IndexSite &Model) {
    Index = Macro.Body;
    if (Model.Access != Model.Text)
      return true;
    while (Index.size() > 2 && Index.front() == "(" && Index.back() == ")")
      Index = Index.drop_front().drop_back();
    Array = Index.take_until([](StringRef Each) { return Each == "["; });
    Index = Index.drop_front(Array.size());
    if (Array.empty() || Index.size() < 3 || Index.back() != "]" ||
        count(Array, "(") != count(Array, ")"))
      return false;
    Index = Index.drop_front().drop_back();
    return true;
  }

  /// Whether the body, as it is read here, is what \p Site expands to.
  bool matches(const IndexSite &Site) {
    const auto Call =
        map_to_vector(Function.source().tokens(Site.Text),
                      [](const RawToken &Each) { return Each.Text.str(); });
    const std::vector<Words> Written = argumentsOf(Call);
    if (!Site.Array || Written.size() != Arguments.size() || Written.empty() ||
        Written.back().end() + 1 != Call.end() ||
        Site.Index->getType().getCanonicalType().getUnqualifiedType() !=
            Function.Context.IntTy ||
        !Site.IsBuiltIn)
      return false;
    MacroAlgebra::Bindings Values;
    for (const auto [Parameter, Code, Seen] :
         zip(Macro.Parameters, Written, Arguments)) {
      const bool IsPrimary =
          Code.size() > 1 && (Code[1] == "[" || Code[1] == "(");
      const std::string Text = join(Code, "");
      Seen.push_back(
          Values[Parameter] = Algebra.read(Code, {}).value_or(
              Algebra.unknownFor(IsPrimary ? Text : "(" + Text + ")")));
    }
    Polynomial Real;
    for (const auto &[Term, Coefficient] : Site.Expanded.Value) {
      Monomial Renamed;
      for (const unsigned Each : Term) {
        // The centre and the offset are taken apart in int.
        if (!Expansion[Each].Type->isSignedIntegerType())
          return false;
        Renamed.push_back(
            Algebra.unknownFor(Expansion[Each].Text).begin()->first.front());
      }
      sort(Renamed);
      addTo(Real, {{Renamed, Coefficient}});
    }
    return Algebra.read(Index, Values) == Real;
  }

  /// The variable from which each of \p Values is a constant away, or nothing.
  std::string centreOf(ArrayRef<Polynomial> Values) const {
    auto Variable = [](Polynomial Value) {
      Value.erase(Monomial());
      return Value;
    };
    const Polynomial First = Variable(Values.front());
    if (all_equal(Values) || !all_equal(map_range(Values, Variable)) ||
        First.size() != 1 || First.begin()->second != 1 ||
        First.begin()->first.size() != 1)
      return "";
    const std::string &Text = Algebra.textOf(First.begin()->first.front());
    return wordsIn(Text) == std::vector<StringRef>{Text} ? Text : "";
  }

  /// Whether two uses with one array differ in these \p Values.
  static bool variesInAnArray(ArrayRef<Polynomial> Values, const Uses &Sites) {
    StringMap<const Polynomial *> First;
    return any_of(zip(Sites, Values), [&](const auto &Each) {
      const auto &[Site, Value] = Each;
      return *First.try_emplace(Site->ArrayText, &Value).first->second != Value;
    });
  }

  std::string textOf(unsigned Unknown) const {
    return Texts.contains(Unknown) ? Texts.at(Unknown)
                                   : Algebra.textOf(Unknown);
  }

  /// Each term is a stride times a distance. The one with no stride is last,
  /// where it becomes part of the instruction.
  std::string printOffset(const Polynomial &Offset) const {
    std::vector<std::pair<Monomial, int64_t>> Terms(Offset.begin(),
                                                    Offset.end());
    stable_sort(Terms, [](const auto &A, const auto &B) {
      return std::pair(A.first.size() == 1, A.first.size()) <
             std::pair(B.first.size() == 1, B.first.size());
    });
    std::string Text;
    for (auto &[Factors, Coefficient] : Terms) {
      std::ranges::stable_partition(
          Factors, [&](unsigned Each) { return !Varying.contains(Each); });
      Text += Coefficient < 0 ? " - " : " + ";
      if (Factors.size() > 1 || std::abs(Coefficient) > 1)
        Text += utostr(std::abs(Coefficient)) + "LL * ";
      Text +=
          join(map_range(Factors, [&](unsigned Each) { return textOf(Each); }),
               " * ");
    }
    return Text.substr(1);
  }

  std::string spellRenamed(Words Code, StringRef Gap) const {
    return join(map_range(Code,
                          [&](const std::string &Each) {
                            return Renamed.contains(Each) ? Renamed.at(Each)
                                                          : Each;
                          }),
                Gap);
  }

  /// The words that the new body has besides its parameters. Some may come from
  /// an inner macro, where no parameter of this one could hide them.
  NameSet freeNames(ArrayRef<std::string> Centres) {
    MacroAlgebra::Bindings Values;
    for (const std::string &Each : Macro.Parameters)
      Values[Each] = Algebra.unknownFor("#" + Each);
    NameSet Found;
    Found.insert_range(Centres);
    for (const auto &[Term, Coefficient] :
         Algebra.read(Index, Values).value_or(Polynomial()))
      for (const unsigned Each : Term)
        if (Algebra.textOf(Each).front() != '#')
          Found.insert_range(wordsIn(Algebra.textOf(Each)));
    return Found;
  }

  std::string define(const Uses &Sites, EditBuilder Names) {
    const auto Centres = map_to_vector(
        Arguments, [&](const auto &Values) { return centreOf(Values); });
    if (all_of(Centres, std::mem_fn(&std::string::empty)))
      return "";
    const NameSet Free = freeNames(Centres);
    MacroAlgebra::Bindings Values;
    for (const auto [Old, Centre, Seen] :
         zip(Macro.Parameters, Centres, Arguments)) {
      const std::string &New = Renamed[Old] =
          Free.contains(Old) ? Names.freshName(Old + "_") : Old;
      Polynomial &Value = Values[Old] = Algebra.unknownFor("#" + Old);
      const unsigned Number = Value.begin()->first.front();
      Texts[Number] = Centre.empty()
                          ? "(" + New + ")"
                          : formatv("(({0}) - {1})", New, Centre).str();
      if (!Centre.empty() || variesInAnArray(Seen, Sites))
        Varying.insert(Number);
      if (!Centre.empty())
        addTo(Value, Algebra.unknownFor(Centre));
    }
    Polynomial Base, Offset;
    for (const auto &[Term, Coefficient] :
         Algebra.read(Index, Values).value_or(Polynomial()))
      (any_of(Term, [&](unsigned Each) { return Varying.contains(Each); })
           ? Offset
           : Base)[Term] = Coefficient;
    // A lone name would leave the first addition in int.
    if (Base.size() < 2 || Offset.empty())
      return "";
    const std::string Opening =
        Array.empty() ? "(" : spellRenamed(Array, "") + "[";
    return formatv(
        "#define {0}({1}) \\\n{2}{3}({4}) \\\n{2}{5}{6}{7}", Name,
        spellRenamed(Macro.Parameters, ", "), Names.indentStep(), Opening,
        printNested(Base, {"long long", "LL"},
                    [&](unsigned Each) { return Symbol{textOf(Each)}; }),
        std::string(Opening.size(), ' '), printOffset(Offset),
        Array.empty() ? ")" : "]");
  }

  const StringRef Name;
  const IndexExpansion &Expansion;
  const FunctionView &Function;
  MacroAlgebra Algebra;
  MacroText Macro;
  Words Array, Index; ///< Parts of its body.
  /// For each parameter, its value at each use.
  std::vector<std::vector<Polynomial>> Arguments;
  std::map<std::string, std::string> Renamed; ///< The parameters.
  /// The unknowns that stand for parameters: their code, and those that belong
  /// in the offset.
  std::map<unsigned, std::string> Texts;
  std::set<unsigned> Varying;
};

/// Whether \p Sites are all that the function can expand the macro for.
bool areAllUses(StringRef Name, const Uses &Sites,
                const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  size_t Mentions = 0;
  NameSet Others;
  for (const RawToken &Token : Function.source().tokens(Function.Text.body()))
    if (Token.Text == Name)
      ++Mentions;
    else if (Token.isWord() && Others.insert(Token.Text).second &&
             Unit.expansionsOf(Token.Text).contains(Name))
      return false;
  return Mentions == Sites.size();
}

} // namespace

bool hasRedefinedMacros(const FunctionView &Function) {
  return Function.Text.bodyHolds(MacroComment);
}

size_t redefineMacros(ArrayRef<IndexFamily> Families,
                      const IndexExpansion &Expansion,
                      const FunctionView &Function, EditBuilder &Edits) {
  const SourceText &Source = Function.source();
  const Span Body = Function.Text.body();
  if (any_of(Source.tokens(Body), [](const RawToken &Token) {
        return Token.Is == Directive::Define ||
               Token.Is == Directive::Include ||
               Token.Text.contains("pop_macro");
      }))
    return 0;
  MapVector<StringRef, Uses> ByMacro;
  for (const IndexFamily &Family : Families)
    for (const IndexSite &Each : Family)
      ByMacro[Source.tokenAt(Each.Text.Begin).Text].push_back(&Each);

  // A macro takes six lines, which fewer uses do not repay.
  constexpr size_t FewestUses = 4;
  std::string Opening, Closing;
  size_t Count = 0;
  for (const auto &[Name, Sites] : ByMacro) {
    const std::string Definition =
        Sites.size() >= FewestUses && areAllUses(Name, Sites, Function)
            ? Redefinition(Name, Expansion, Function).write(Sites, Edits)
            : "";
    if (Definition.empty())
      continue;
    Opening += formatv("#pragma push_macro(\"{0}\")\n#undef {0}\n{1}\n", Name,
                       Definition);
    Closing += formatv("#pragma pop_macro(\"{0}\")\n", Name);
    // To the check of edits they are new text, as their meaning is.
    for (const IndexSite *Each : Sites)
      Edits.replace(Each->Text, join(split(Source.text(Each->Text), '\r'), ""));
    Count += Sites.size();
  }
  if (!Count)
    return 0;
  Edits.insertAtTop((MacroComment + MacroCommentEnd + "\n" + Opening).str());
  if (Source.startsLine(Body.End - 1))
    Edits.insert(Source.lineStart(Body.End - 1), Closing);
  else
    Edits.insert(Body.End - 1, "\n" + Closing);
  return Count;
}

} // namespace regtrim
