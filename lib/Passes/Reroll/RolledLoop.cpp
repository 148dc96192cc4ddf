// A number that counts up by one becomes the loop's counter, and the others go
// into a table. Names come from the chunks' own variables and titles.
#include "RolledLoop.h"

#include "../ConstantArray.h"
#include "regtrim/Analysis/Lifetimes.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

StringRef titleOf(const Repeat &Run, size_t Chunk, const SourceText &Source) {
  const unsigned Begin = Run.span(Chunk).Begin;
  return Source
      .text({Source.pastTrailingComment(Source.tokenBefore(Begin).End), Begin})
      .trim();
}

namespace {

bool countsUp(const Column &Numbers) {
  return Numbers.Values.back() < std::numeric_limits<int>::max() &&
         all_of(
             enumerate(Numbers.Values),
             [&](const auto &Each) {
               return Each.value() - static_cast<int64_t>(Each.index()) ==
                      Numbers.Values.front();
             });
}

class LoopWriter {
public:
  LoopWriter(const Repeat &Run, const PassContext &Ctx, EditBuilder &Edits)
      : Run(Run), Ctx(Ctx), Function(Ctx.Function), Source(Function.source()),
        Edits(Edits), Body(Run.items(0)), Noun(nounOfTitles()) {}

  void write(ArrayRef<Column> Columns) {
    const Column *Counting = find_if(Columns, countsUp);
    const std::string Head =
        Counting == Columns.end() ? countFromZero() : countWith(*Counting);
    for (const Column &Each : Columns)
      if (Body.front().Begin <= modelOf(Each).Begin)
        replaceNumber(Each);

    // With no table for them, the titles of the other chunks stay together.
    const StringRef Title = titleOf(Run, 0, Source);
    const bool MovesTitle = !Title.empty() && !Title.contains('\n') &&
                            !titleOf(Run, 1, Source).empty();
    if (MovesTitle && !Tabled.empty()) {
      const unsigned Begin = Title.data() - Source.text().data();
      Edits.replace({Source.lineStart(Begin), Source.nextLine(Begin)}, "");
    }
    const Item &First = Run.items(0).front();
    for (size_t Chunk = 1; Chunk < Run.count() && Tabled.empty(); ++Chunk)
      if (const StringRef Own = titleOf(Run, Chunk, Source); !Own.empty())
        Edits.insertBefore(First, Own);
    // A host compiler warns of the pragma.
    Edits.insertBefore(
        First,
        (LoopComment + (Ctx.mayRunOnHost()
                            ? "\n#ifdef __CUDA_ARCH__\n#pragma unroll 1\n#endif"
                            : "\n#pragma unroll 1"))
            .str());
    Edits.enclose(First, Body.back(), Head);
    if (!Tabled.empty())
      defineTable(MovesTitle);
    if (&First != &Body.front())
      Edits.remove(First);
    Edits.replace({Source.nextLine(Source.pastTrailingComment(Body.back().End)),
                   Source.nextLine(Run.span().End)},
                  "");
  }

private:
  struct TableColumn {
    std::string Name;
    std::vector<int> Values;
  };

  /// "edge", if the titles are "// Edge 1", "// Edge 2" and so on.
  std::string nounOfTitles() const {
    std::set<std::string> Nouns;
    for (size_t Chunk = 0; Chunk < Run.count(); ++Chunk) {
      const auto [Word, Rest] =
          titleOf(Run, Chunk, Source).ltrim("/* \t").split(' ');
      const bool IsNumbered =
          all_of(Word, isAlpha) && !Rest.empty() && isDigit(Rest.front());
      Nouns.insert(IsNumbered ? Word.lower() : "");
    }
    return Nouns.size() == 1 && !Nouns.begin()->empty() ? *Nouns.begin()
                                                        : "chunk";
  }

  const NumberSite &siteOf(const Column &Numbers) const {
    return Run.Numbers.front()[Numbers.Position];
  }

  /// The text that a variable replaces in the first chunk.
  Span modelOf(const Column &Numbers) const {
    const NumberSite &Site = siteOf(Numbers);
    const RawToken &Last = Site.Literal ? *Site.Literal : *Site.Name;
    return {Numbers.IsOffset ? Site.Name->Begin : Last.Begin, Last.End};
  }

  std::string nameFor(const Column &Numbers, const Twine &Otherwise) {
    const NumberSite &Site = siteOf(Numbers);
    if (Site.Name)
      return Edits.freshName(Numbers.IsOffset
                                 ? "d" + Site.Name->Text
                                 : Site.Name->Text.rtrim('_') + "_offset");
    const RawToken &Before = Source.tokenBefore(Site.Literal->Begin);
    const RawToken &Target = Source.tokenBefore(Before.Begin);
    if (Target.isWord() && is_contained({"=", "["}, Before.Text))
      return Edits.freshName(Target.Text.rtrim('_') +
                             (Before.Text == "=" ? "_value" : "_index"));
    return Edits.freshName(Otherwise);
  }

  /// The variable, if each chunk starts by setting it to \p Numbers, and no
  /// other statement sets it or sees its last value.
  const Local *ownCounter(const Column &Numbers) const {
    const Item &First = Body.front();
    const ArrayRef<RawToken> Tokens = Source.tokens(First);
    const auto *Assignment = First.only<BinaryOperator>();
    const Local *Variable =
        Assignment ? Function.Variables.find(variableIn(*Assignment->getLHS()))
                   : nullptr;
    if (!Variable || Body.size() < 2 || Tokens.size() != 4 ||
        &Tokens[2] != siteOf(Numbers).Literal ||
        !asDefinition(Assignment, *Variable, Function) ||
        !Source.endsLine(First.End) || !Variable->Scope ||
        !Variable->isTracked() || Function.Blocks.unstructuredAt() ||
        Variable->Decl->getType() != Function.Context.IntTy ||
        Variable->isWrittenIn({First.End, Body.back().End}))
      return nullptr;
    return all_of(lifetimesOf(*Variable, Function),
                  [&](const Lifetime &Life) {
                    return !Life.span().overlaps(Run.span()) ||
                           Run.span().contains(Life.span());
                  })
               ? Variable
               : nullptr;
  }

  std::string countFromZero() {
    Row = Edits.freshName(Noun);
    return formatv("for (int {0} = 0; {0} < {1}; ++{0}) ", Row, Run.count());
  }

  std::string countWith(const Column &Numbers) {
    const Local *Own = ownCounter(Numbers);
    const std::string Name = Own ? Own->name().str() : nameFor(Numbers, Noun);
    Body = Body.drop_front(Own != nullptr);
    Names[Numbers.Values] = Name;
    const int First = Numbers.Values.front();
    Row = !First ? Name
                 : formatv("{0} {1} {2}", Name, First < 0 ? '+' : '-',
                           std::abs(First));
    return formatv("for ({0}{1} = {2}; {1} <= {3}; ++{1}) ", Own ? "" : "int ",
                   Name, First, Numbers.Values.back());
  }

  /// Spaced as the first chunk that has a sign there spaces it.
  StringRef plusFor(const Column &Numbers) const {
    for (const std::vector<NumberSite> &Sites : Run.Numbers)
      if (const NumberSite &Site = Sites[Numbers.Position]; Site.Sign)
        return Site.Sign->Begin == Site.Name->End ? "+" : " + ";
    return " + ";
  }

  void replaceNumber(const Column &Numbers) {
    std::string &Name = Names[Numbers.Values];
    if (Name.empty()) {
      Name = nameFor(Numbers, "index");
      Tabled.push_back({Name, Numbers.Values});
    }
    Edits.replace(modelOf(Numbers),
                  Numbers.IsOffset
                      ? (siteOf(Numbers).Name->Text + plusFor(Numbers)).str() +
                            Name
                      : Name);
  }

  /// Each chunk's title goes beside its row.
  void defineTable(bool MovesFirstTitle) {
    const std::string Table =
        Edits.freshGlobalName(Ctx.stem() + "_" + Noun + "s");
    SmallVector<std::string> Heads, Loads;
    for (const auto [Number, Each] : enumerate(Tabled)) {
      Heads.push_back(Each.Name);
      Loads.push_back(formatv("const int {0} = {1}[{2}][{3}];", Each.Name,
                              Table, Row, Number));
    }
    std::string Text =
        formatv("// For each {0} in {1}: {2}.\n"
                "{3} {4}[{5}][{6}] = {{\n",
                Noun, Ctx.Info.Name, join(Heads, ", "), specifiersOfTable(Ctx),
                Table, Run.count(), Tabled.size());
    for (size_t Chunk = 0; Chunk < Run.count(); ++Chunk) {
      const auto Numbers = map_range(Tabled, [&](const TableColumn &Each) {
        return itostr(Each.Values[Chunk]);
      });
      Text += (Edits.indentStep() + "{" + join(Numbers, ", ") + "},").str();
      if (const StringRef Title = titleOf(Run, Chunk, Source);
          !Title.empty() && (Chunk || MovesFirstTitle))
        Text += (" " + Title).str();
      Text += "\n";
    }
    Edits.insertAtFileScope(Text + "};");
    Edits.insertBefore(Run.items(0).front(), join(Loads, "\n"));
  }

  const Repeat &Run;
  const PassContext &Ctx;
  const FunctionView &Function;
  const SourceText &Source;
  EditBuilder &Edits;
  /// The first chunk, less a statement that the loop's head takes over.
  ArrayRef<Item> Body;
  const std::string Noun;
  std::string Row; ///< The index into the table.
  std::map<std::vector<int>, std::string> Names;
  std::vector<TableColumn> Tabled;
};

} // namespace

void writeLoop(const Repeat &Run, ArrayRef<Column> Columns,
               const PassContext &Ctx, EditBuilder &Edits) {
  LoopWriter(Run, Ctx, Edits).write(Columns);
}

} // namespace regtrim
