// collapse-index: one base and named strides for a family of index macros.
//
//                         const long long a_base = i + nx * (j + 1LL * ny * k);
//   a[AT(i, j + 1, k)] -> const long long stride_nx = nx;
//                         a[a_base + stride_nx]
//
// Legal because the new index is the same polynomial as the real expansion,
// computed in wider or wrapping arithmetic, and only values that stay the same
// up to the last use are moved. The variant `macro` is in RedefineMacros.cpp.
#include "RedefineMacros.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

enum class Form : char { Wide, Wrapping, Horner, Pointer };

/// A place between two items.
struct Point {
  const Block *In = nullptr;
  size_t Index = 0;
  unsigned offset() const { return In->Items[Index].Begin; }
};

/// A constant that the rewrite has declared.
struct NewConstant {
  std::string Name;
  Polynomial Value;
  Arithmetic In;
  Point At;
  bool IsStride = false;
};

std::set<unsigned> unknownsOf(const Polynomial &Value) {
  std::set<unsigned> All;
  for (const Monomial &Term : make_first_range(Value))
    All.insert(Term.begin(), Term.end());
  return All;
}

/// Rewrites one family, with the definitions that earlier ones left.
class FamilyWriter {
public:
  FamilyWriter(const IndexFamily &Sites, Form Style,
               const IndexExpansion &Algebra, const FunctionView &Function,
               std::vector<NewConstant> &Defined, EditBuilder &Edits)
      : Sites(Sites), Style(Style), Algebra(Algebra), Function(Function),
        Defined(Defined), Edits(Edits),
        Whole{Sites.front().Text.Begin, Sites.back().Text.End},
        IndexType(Sites.front().Index->getType().getCanonicalType()) {
    const Block *In = &Function.Blocks.innermostAround(Whole);
    while (In->HasLabels && In->Parent)
      In = In->Parent;
    Start = {In, In->indexAt(Whole.Begin)};
    chooseArithmetic();
    findStable();
  }

  /// Returns the sites that it left as they are.
  IndexFamily write() {
    if (Function.Text.branchAt(Start.In->Begin) !=
        Function.Text.branchAt(Whole.Begin))
      return Sites;
    const IndexSite *Anchor = Style == Form::Pointer ? findAnchor() : nullptr;
    Polynomial Base = Anchor ? Anchor->Expanded.Value : medianOfStableTerms();
    std::optional<NewConstant> Earlier =
        Anchor ? std::nullopt : findSimilarBase(Base);
    if (Earlier && none_of(Sites, [&](const IndexSite &Each) {
          return gainsFrom(Earlier->Value, Each);
        }))
      Earlier.reset();
    if (Earlier)
      Base = Earlier->Value;
    SmallVector<const IndexSite *> Shortened;
    IndexFamily Rest;
    for (const IndexSite &Each : Sites)
      if (gainsFrom(Base, Each))
        Shortened.push_back(&Each);
      else
        Rest.push_back(Each);
    if (unknownsOf(Base).empty() || Shortened.size() < (Earlier ? 1U : 2U))
      return Sites;

    const std::string Name =
        Earlier ? Earlier->Name : defineBase(Base, Anchor != nullptr);
    for (const IndexSite *Each : Shortened)
      if (Anchor)
        Edits.replace(Each->Access.value_or(Span()),
                      Name + "[" + print(offsetFrom(Base, *Each), "") + "]");
      else
        replaceIndex(*Each, print(offsetFrom(Base, *Each), Name));
    return Rest;
  }

private:
  void chooseArithmetic() {
    const ASTContext &Context = Function.Context;
    const bool Narrow = Context.getIntWidth(IndexType) <= 32;
    Widens = Narrow && IndexType->isSignedIntegerType() &&
             (Style == Form::Wide || Style == Form::Pointer);
    if (Widens)
      In = {"long long", "LL"};
    else if (Narrow)
      In = {"unsigned", "u"};
    else if (IndexType == Context.LongTy || IndexType == Context.UnsignedLongTy)
      In = {"unsigned long", "ul"};
    else
      In = {"unsigned long long", "ull"};
  }

  /// Whether a value computed at \p From holds through the family's last site.
  bool holdsFrom(const Unknown &Part, Point From) const {
    const unsigned End = From.In->itemAt(Whole.End - 1).End;
    return isInvariant(Part.Value, *From.In, From.Index, End, Function) &&
           Function.readsTheSame(Part.Text, From.offset(), Whole.End);
  }

  /// The unknowns that can move to the start.
  void findStable() {
    std::map<unsigned, SmallVector<const Expr *>> Occurrences;
    for (const IndexSite &Each : Sites)
      for (const auto &[Number, Node] : Each.Expanded.Occurrences)
        Occurrences[Number].push_back(Node);
    auto IsSure = [&](const Expr *Node) {
      return Node->isIntegerConstantExpr(Function.Context) ||
             isAlwaysEvaluated(*Node, *Start.In, Start.Index, Function);
    };
    for (const auto &[Number, Nodes] : Occurrences) {
      const Unknown &Part = Algebra[Number];
      // Each periodic index is its own unknown, so none belongs in a base.
      if (Part.Text.find('%') == std::string::npos && holdsFrom(Part, Start) &&
          (!Part.Value.MayFail || any_of(Nodes, IsSure)))
        Stable.insert(Number);
    }
  }

  bool isStable(const Monomial &Term) const {
    return all_of(Term, [&](unsigned Each) { return Stable.contains(Each); });
  }

  bool isUsable(const NewConstant &Earlier) const {
    return Earlier.In == In && Earlier.At.In->contains(Whole) &&
           Earlier.At.offset() <= Start.offset() &&
           all_of(unknownsOf(Earlier.Value), [&](unsigned Each) {
             return Stable.contains(Each) &&
                    holdsFrom(Algebra[Each], Earlier.At);
           });
  }

  /// The median puts the base at the centre of a stencil.
  Polynomial medianOfStableTerms() const {
    std::map<Monomial, std::vector<int64_t>> Seen;
    for (const IndexSite &Each : Sites)
      for (const auto &[Term, Coefficient] : Each.Expanded.Value)
        if (isStable(Term))
          Seen[Term].push_back(Coefficient);
    Polynomial Base;
    for (auto &[Term, Coefficients] : Seen) {
      Coefficients.resize(Sites.size());
      sort(Coefficients);
      addTo(Base, {{Term, Coefficients[(Sites.size() - 1) / 2]}});
    }
    return Base;
  }

  /// An earlier base that is a constant and at most one stride away.
  std::optional<NewConstant> findSimilarBase(const Polynomial &Base) const {
    std::optional<NewConstant> Best;
    size_t Fewest = 2;
    for (const NewConstant &Earlier : Defined) {
      Polynomial Difference = Base;
      addTo(Difference, Earlier.Value, -1);
      Difference.erase(Monomial());
      if (!Earlier.IsStride && Difference.size() < Fewest &&
          isUsable(Earlier)) {
        Best = Earlier;
        Fewest = Difference.size();
      }
    }
    return Best;
  }

  /// A pointer may only be formed to an element that the program accesses.
  const IndexSite *findAnchor() const {
    const IndexSite &First = Sites.front();
    if (!Widens || !First.Array || !First.Access)
      return nullptr;
    const Unknown Array = {First.ArrayText, operandsOf(*First.Array, Function),
                           First.Array->getType()};
    const bool OneArray = all_of(Sites, [&](const IndexSite &Each) {
      return Each.Access && Each.ArrayText == First.ArrayText &&
             operandsOf(*Each.Array, Function).Variables ==
                 Array.Value.Variables;
    });
    if (!OneArray || Array.Value.MayFail || !holdsFrom(Array, Start) ||
        !First.IsPointer)
      return nullptr;
    const Polynomial Centre = medianOfStableTerms();
    const IndexSite *Best = nullptr;
    for (const IndexSite &Each : Sites)
      if (all_of(make_first_range(Each.Expanded.Value),
                 [&](const Monomial &Term) { return isStable(Term); }) &&
          (!Best || offsetFrom(Centre, Each).size() <
                        offsetFrom(Centre, *Best).size()) &&
          isAlwaysEvaluated(*Each.Index, *Start.In, Start.Index, Function))
        Best = &Each;
    return Best;
  }

  /// Whether \p Base plus an offset has fewer operands than \p Site as written.
  bool gainsFrom(const Polynomial &Base, const IndexSite &Site) const {
    const Polynomial Offset = offsetFrom(Base, Site);
    size_t Before = 0, After = 1;
    for (const Monomial &Term : make_first_range(Site.Expanded.Value))
      Before += std::max<size_t>(Term.size(), 1);
    for (const Monomial &Term : make_first_range(Offset)) {
      const size_t Fixed =
          count_if(Term, [&](unsigned Each) { return Stable.contains(Each); });
      After += std::max<size_t>(Term.size() - Fixed + (Fixed ? 1 : 0), 1);
    }
    return After < Before;
  }

  static Polynomial offsetFrom(const Polynomial &Base, const IndexSite &Each) {
    Polynomial Offset = Each.Expanded.Value;
    addTo(Offset, Base, -1);
    return Offset;
  }

  Symbol symbolOf(unsigned Number) const {
    const Unknown &Part = Algebra[Number];
    return {Part.Text,
            IndexType->isUnsignedIntegerType() &&
                Function.Context.hasSameUnqualifiedType(Part.Type, IndexType)};
  }

  std::string spelled(const Polynomial &Value) const {
    return printNested(Value, In,
                       [&](unsigned Each) { return symbolOf(Each); });
  }

  std::string define(const Twine &Wanted, const Polynomial &Value,
                     bool IsStride) {
    std::string Name = Edits.freshName(Wanted);
    Edits.insertAbove(
        *Start.In, Start.Index,
        formatv("const {0} {1} = {2};", In.Type, Name, spelled(Value)).str());
    Defined.push_back({Name, Value, In, Start, IsStride});
    return Name;
  }

  std::string defineBase(const Polynomial &Base, bool AsPointer) {
    const std::string &Array = Sites.front().ArrayText;
    const std::vector<StringRef> Words = wordsIn(Array);
    const bool OneArray = !Words.empty() && Array == Sites.back().ArrayText;
    const StringRef Stem = OneArray ? Words.back().rtrim('_') : "index";
    if (!AsPointer)
      return define(Stem + "_base", Base, /*IsStride=*/false);
    std::string Name = Edits.freshName(Stem + "_here");
    Edits.insertAbove(
        *Start.In, Start.Index,
        formatv("auto* const {0} = &{1}[{2}];", Name, Array, spelled(Base))
            .str());
    return Name;
  }

  std::string strideFor(const Monomial &Factors) {
    const Polynomial Value = {{Factors, 1}};
    for (const NewConstant &Earlier : Defined)
      if (Earlier.IsStride && Earlier.Value == Value && isUsable(Earlier))
        return Earlier.Name;
    std::string Name = "stride";
    for (const unsigned Each : Factors)
      if (const auto Words = wordsIn(Algebra[Each].Text); !Words.empty())
        Name += ("_" + Words.back().trim('_')).str();
    return define(Name, Value, /*IsStride=*/true);
  }

  /// `Base + Offset`, with the stable factors of each term as a named stride.
  std::string print(const Polynomial &Offset, const std::string &Base) {
    // Numbered in the order in which they read best.
    std::vector<Symbol> Symbols = {{.Text = Base, .HasType = true}};
    auto Number = [&](Symbol Wanted) {
      const auto Found = find_if(Symbols, [&](const Symbol &Each) {
        return Each.Text == Wanted.Text;
      });
      const auto Index = static_cast<unsigned>(Found - Symbols.begin());
      if (Found == Symbols.end())
        Symbols.push_back(std::move(Wanted));
      return Index;
    };
    Polynomial Renamed;
    if (!Base.empty())
      Renamed[{0}] = 1;
    for (const auto &[Term, Coefficient] : Offset) {
      Monomial Fixed, Factors;
      for (const unsigned Each : Term)
        if (Style != Form::Horner && Stable.contains(Each))
          Fixed.push_back(Each);
        else
          Factors.push_back(Number(symbolOf(Each)));
      if (!Fixed.empty()) {
        std::string &Stride = Strides[Fixed];
        if (Stride.empty())
          Stride = strideFor(Fixed);
        Factors.push_back(Number({.Text = Stride, .HasType = true}));
      }
      sort(Factors);
      addTo(Renamed, {{Factors, Coefficient}});
    }
    return (Style == Form::Horner ? printNested : printFlat)(
        Renamed, In, [&](unsigned Each) { return Symbols[Each]; });
  }

  void replaceIndex(const IndexSite &Each, std::string Text) {
    // A wide subscript is exact as it is; anything else gets its type back.
    // `T x(int(name));` would declare a function.
    if (IndexType->isSignedIntegerType() && !(Widens && Each.IsBuiltIn))
      Text = formatv(IndexType == Function.Context.IntTy &&
                             (Each.Array || Text.find(' ') != std::string::npos)
                         ? "{0}({1})"
                         : "static_cast<{0}>({1})",
                     IndexType.getUnqualifiedType().getAsString(), Text);
    else if (!Each.Array &&
             (Function.source().tokenBefore(Each.Text.Begin).Text != "=" ||
              Function.source().tokenAt(Each.Text.End).Text != ";"))
      Text = "(" + Text + ")";
    Edits.replace(Each.Text, Each.Access == Each.Text
                                 ? Each.ArrayText + "[" + Text + "]"
                                 : Text);
  }

  const IndexFamily &Sites;
  const Form Style;
  const IndexExpansion &Algebra;
  const FunctionView &Function;
  std::vector<NewConstant> &Defined;
  EditBuilder &Edits;
  const Span Whole;
  const QualType IndexType;
  Point Start;
  Arithmetic In;
  bool Widens = false;
  std::set<unsigned> Stable;
  std::map<Monomial, std::string> Strides;
};

} // namespace

void proposeCollapseIndex(PassContext &Ctx) {
  if (hasRedefinedMacros(Ctx.Function))
    return;
  IndexExpansion Algebra(Ctx.Function);
  const std::vector<IndexFamily> Families = findIndexFamilies(Ctx, Algebra);
  if (Families.empty() || Ctx.refuseIfUnstructured())
    return;

  size_t Sites = 0;
  for (const IndexFamily &Family : Families)
    Sites += Family.size();
  EditBuilder Macros(Ctx.Function);
  const size_t Served = redefineMacros(Families, Algebra, Ctx.Function, Macros);
  Ctx.propose("macro",
              counted(Served, "index", "indices") +
                  " as offsets, by redefining their macros",
              Macros, {.IsDefault = 2 * Served > Sites});

  struct Variant {
    StringRef Name;
    Form Style;
    StringRef Summary;
  };
  static constexpr Variant Variants[] = {
      {.Name = "offset", .Style = Form::Wide, .Summary = "a base and offsets"},
      {.Name = "wrap",
       .Style = Form::Wrapping,
       .Summary = "a wrapping base and offsets"},
      {.Name = "horner",
       .Style = Form::Horner,
       .Summary = "a base and Horner forms"},
      {.Name = "pointer",
       .Style = Form::Pointer,
       .Summary = "offsets from a pointer"}};
  for (const Variant &Each : Variants) {
    EditBuilder Edits(Ctx.Function);
    std::vector<NewConstant> Defined;
    size_t Total = 0;
    for (const IndexFamily &Family : Families) {
      // Those that are far from one base may share another.
      IndexFamily Rest = Family;
      for (size_t Before = 0; !Rest.empty() && Rest.size() != Before;) {
        Before = Rest.size();
        Rest = FamilyWriter(Rest, Each.Style, Algebra, Ctx.Function, Defined,
                            Edits)
                   .write();
      }
      const size_t Rewritten = Family.size() - Rest.size();
      if (!Rewritten && Each.Style == Form::Wide)
        Ctx.refuse(Family.front().Text.Begin,
                   "the index shares too little that is fixed with another");
      Total += Rewritten;
    }
    Ctx.propose(Each.Name,
                counted(Total, "index", "indices") + " as " +
                    Each.Summary.str(),
                Edits, {.IsDefault = true, .Repeats = true});
  }
}

} // namespace regtrim
