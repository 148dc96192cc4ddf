// Turns a pass's changes into edits that follow the layout of the file.
#include "regtrim/Rewrite/EditBuilder.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

EditBuilder::EditBuilder(const FunctionView &Function)
    : Function(Function), Source(Function.source()), Step("  ") {
  const Block &Body = Function.Blocks.root();
  const StringRef Outer = Source.indentAt(Body.End - 1);
  for (const Item &Statement : Body.Items)
    if (StringRef Inner = indentOf(Statement);
        !Statement.Opaque && Inner.consume_front(Outer) && !Inner.empty()) {
      Step = Inner;
      break;
    }
}

StringRef EditBuilder::indentOf(const Item &Statement) const {
  for (const RawToken &Token : Source.tokens(Statement))
    if (!Token.isDirective())
      return Source.indentAt(Token.Begin);
  // Directives alone, which often start their lines.
  const RawToken *Next = &Source.tokenAt(Statement.End);
  while (Next->isDirective())
    ++Next;
  return Source.indentAt(Next->Text == "}" ? Statement.Begin : Next->Begin);
}

void EditBuilder::replace(Span Old, const Twine &Text) {
  assert(Old.Begin <= Old.End && Old.End <= Source.text().size() &&
         "an edit replaces a part of the file");
  Changes.push_back({Old, Text.str()});
}

void EditBuilder::insert(unsigned Offset, const Twine &Text) {
  replace({Offset, Offset}, Text);
}

void EditBuilder::remove(Span Old) {
  if (Source.startsLine(Old.Begin) && Source.endsLine(Old.End)) {
    replace({Source.lineStart(Old.Begin), Source.nextLine(Old.End)}, "");
    Changes.back().RemovesLines = true;
    return;
  }
  const StringRef After = Source.text().substr(Old.End);
  Old.End += static_cast<unsigned>(After.size() - After.ltrim(" \t").size());
  replace(Old, "");
}

static std::string indented(StringRef Lines, StringRef Indent) {
  std::string Text;
  for (const StringRef Line : split(Lines, '\n'))
    Text += ((Line.empty() || Line.front() == '#' ? "" : Indent) + Line + "\n")
                .str();
  return Text;
}

void EditBuilder::insertBefore(const Item &Statement, StringRef Lines) {
  const StringRef Indent = indentOf(Statement);
  const std::string Text = indented(Lines, Indent);
  if (Source.startsLine(Statement.Begin))
    insert(Source.lineStart(Statement.Begin), Text);
  else if (!Lines.contains('\n') && !Lines.contains("//"))
    insert(Statement.Begin, Lines + " ");
  else
    replace({static_cast<unsigned>(
                 Source.text({0, Statement.Begin}).rtrim().size()),
             Statement.Begin},
            "\n" + Text + Indent);
}

EditBuilder::Change &EditBuilder::addAbove(const Block &In, size_t Index,
                                           StringRef Lines, StringRef Indent) {
  const Item &Statement = In.Items[Index];
  if (!Statement.OpensParagraph || !Source.startsLine(Statement.Begin)) {
    insertBefore(Statement, Lines);
    return Changes.back();
  }
  const unsigned Previous = Index ? In.Items[Index - 1].End : In.Begin + 1;
  unsigned Start = Source.nextLine(Source.pastTrailingComment(Previous));
  while (Source.endsLine(Start))
    Start = Source.nextLine(Start);
  const auto [Entry, IsNew] = ParagraphAt.try_emplace(Start, Changes.size());
  if (IsNew)
    insert(Start, "\n");
  std::string &Text = Changes[Entry->second].Text;
  Text.insert(Text.size() - 1, indented(Lines, Indent));
  return Changes[Entry->second];
}

void EditBuilder::insertAbove(const Block &In, size_t Index, StringRef Lines) {
  addAbove(In, Index, Lines, indentOf(In.Items[Index]));
}

static bool isNextLine(Span Earlier, Span Later, const SourceText &Source) {
  return Source.nextLine(Earlier.End) == Source.lineStart(Later.Begin);
}

void EditBuilder::moveAbove(const Block &In, size_t Index,
                            ArrayRef<Span> Texts) {
  SmallVector<StringRef> Lines;
  bool IsUnderHeading = false;
  for (const auto [Number, Text] : enumerate(Texts)) {
    // A heading must not come to stand over lines from elsewhere.
    if (IsUnderHeading && !isNextLine(Texts[Number - 1], Text, Source)) {
      Lines.emplace_back();
      IsUnderHeading = false;
    }
    IsUnderHeading |= Source.text(Text).starts_with("/");
    remove(Text);
    for (StringRef Line : split(Source.text(Text), '\n')) {
      Line.consume_front(Source.indentAt(Text.Begin));
      Lines.push_back(Line.rtrim('\r'));
    }
  }
  append_range(addAbove(In, Index, join(Lines, "\n"),
                        Source.indentAt(Texts.front().Begin))
                   .MovedFrom,
               Texts);
}

/// Past the brace and the floating-point pragmas, which must come first.
static unsigned topOf(const Block &Body, const SourceText &Source) {
  unsigned Top = Body.Begin + 1;
  int Depth = 0;
  bool Pending = false;
  for (const RawToken &Line :
       Source.tokens({Top, Body.End})
           .take_while(std::mem_fn(&RawToken::isDirective))) {
    Depth += Line.ifNesting();
    Pending |=
        Line.Is == Directive::Other &&
        any_of(Line.Parts, [](const RawToken &Part) {
          return is_contained({"STDC", "fp", "float_control"}, Part.Text);
        });
    if (!Depth && std::exchange(Pending, false))
      Top = Line.End;
  }
  return Top;
}

void EditBuilder::insertAtTop(StringRef Lines) {
  const Block &Body = Function.Blocks.root();
  assert(!Body.Items.empty() && "an empty body needs no edit");
  const unsigned Open = Source.pastTrailingComment(topOf(Body, Source));
  if (!Source.endsLine(Open))
    return insertBefore(Body.Items.front(), Lines);
  insert(Source.nextLine(Open),
         indented(Lines, (Source.indentAt(Body.End - 1) + Step).str()));
}

void EditBuilder::insertAssumption(const Twine &Sentence, StringRef Code) {
  constexpr size_t LongestLine = 76;
  const std::string Words = Sentence.str();
  SmallVector<std::string> Lines = {"//"};
  for (const StringRef Word : split(Words, ' ')) {
    if (Lines.back().size() + Word.size() >= LongestLine)
      Lines.push_back("//");
    Lines.back() += (" " + Word).str();
  }
  insertAtTop(join(Lines, "\n") + Code.str());
}

void EditBuilder::insertAtFileScope(const Twine &Lines) {
  const unsigned Offset = *Function.Text.fileScopeOffset();
  const StringRef Indent = Offset == Source.lineStart(Offset)
                               ? Source.indentAt(Source.tokenAt(Offset).Begin)
                               : "";
  insert(Offset, indented(Lines.str(), Indent) + "\n");
}

/// Past the statement's comment and blanks, if nothing else follows them.
unsigned EditBuilder::endOfLineAfter(const Item &Statement) const {
  const unsigned End = Source.pastTrailingComment(Statement.End);
  const StringRef Rest = Source.text({End, Source.nextLine(End)}).rtrim("\r\n");
  return Rest.trim().empty() ? End + static_cast<unsigned>(Rest.size()) : End;
}

void EditBuilder::insertAfter(const Item &Statement, StringRef Lines) {
  std::string Text = indented(Lines, indentOf(Statement));
  Text.pop_back();
  insert(endOfLineAfter(Statement), "\n" + Text);
}

void EditBuilder::enclose(const Item &First, const Item &Last,
                          StringRef Opener) {
  insertBefore(First, (Opener + "{").str());
  if (!Source.startsLine(First.Begin))
    return insert(Last.End, " }");
  Changes.back().IndentAfter = 1;
  insert(endOfLineAfter(Last), "\n" + indentOf(First) + "}");
  Changes.back().IndentBefore = -1;
}

void EditBuilder::unindent(Span Lines) {
  Changes.push_back({{Lines.Begin, Lines.Begin}, "", -1});
  Changes.push_back({{Lines.End, Lines.End}, "", 1});
}

void EditBuilder::redeclare(const Local &Variable, Redeclaration Change) {
  assert(Variable.Piece && "its declaration can be taken apart");
  Redeclared[Variable.Statement][Variable.Piece] = std::move(Change);
}

void EditBuilder::moveComment(const Declaration &Removed, const Item &To) {
  const StringRef Comment =
      Source.text({Removed.End, Source.pastTrailingComment(Removed.End)})
          .trim();
  if (!Comment.empty() && !Comment.contains('\n') &&
      Uncommented.insert(&Removed).second)
    insertBefore(To, Comment);
}

void EditBuilder::rewrite(const Declaration &Statement,
                          const Redeclarations &Wanted) {
  if (Wanted.size() == Statement.Declarators.size() &&
      all_of(Wanted, [](auto &Entry) { return Entry.second.Text.empty(); }))
    return remove(
        {Statement.Begin, Uncommented.contains(&Statement)
                              ? Source.pastTrailingComment(Statement.End)
                              : Statement.End});

  const std::string Break = ("\n" + Source.indentAt(Statement.Begin)).str();
  unsigned From = Statement.Begin;
  bool Started = false, SharesType = true;
  for (const Declarator &Piece : Statement.Declarators) {
    const auto Found = Wanted.find(&Piece);
    const std::string Separator = Started ? ";" + Break : "";
    if (Found == Wanted.end()) {
      if (!SharesType)
        replace({From, Piece.headEnd()},
                Separator + Statement.typeAndName(Piece));
      Started = SharesType = true;
    } else if (const Redeclaration &Change = Found->second;
               Change.Text.empty()) {
      replace({From, Piece.End}, "");
      SharesType &= Started;
    } else {
      replace({From, Change.KeepsInitialiser ? Piece.headEnd() : Piece.End},
              Separator + join(split(Change.Text, '\n'), Break));
      Started = true;
      SharesType = false;
    }
    From = Piece.End;
  }
}

std::string EditBuilder::freshName(const Twine &Wanted, bool Global) {
  const UnitText &Unit = Function.Text.unit();
  for (unsigned Number = 1;; ++Number) {
    std::string Name =
        (Number == 1 ? Wanted : Wanted + "_" + Twine(Number)).str();
    const bool Taken = Global
                           ? Unit.occurs(Name)
                           : Function.Text.mentions(Name) || Unit.isMacro(Name);
    // Not get(), which would enter the name and make it count as taken.
    const auto Known = Function.Context.Idents.find(Name);
    const bool IsKeyword =
        Known != Function.Context.Idents.end() &&
        Known->second->isKeyword(Function.Context.getLangOpts());
    if (!Taken && !IsKeyword && NewNames.insert(Name).second)
      return Name;
  }
}

/// Moves each line of \p Text by the levels that are open where it starts.
static std::string reindent(StringRef Text, std::map<size_t, int> Levels,
                            StringRef Step) {
  std::string Out;
  int Depth = 0;
  for (size_t Start = 0; Start < Text.size();) {
    for (; !Levels.empty() && Levels.begin()->first <= Start;
         Levels.erase(Levels.begin()))
      Depth += Levels.begin()->second;
    const size_t End = std::min(Text.find('\n', Start), Text.size() - 1) + 1;
    StringRef Line = Text.slice(Start, End);
    const bool Continues = Text.take_front(Start).rtrim("\r\n").ends_with("\\");
    if (!Line.trim().empty() && Line.front() != '#' && !Continues) {
      // Spaces go after any tabs, and tabs before any spaces.
      if (Step.front() == ' ') {
        const size_t Tabs = Line.take_while(isSpace).rfind('\t') + 1;
        Out += Line.take_front(Tabs);
        Line = Line.drop_front(Tabs);
      }
      for (int Level = 0; Level < Depth; ++Level)
        Out += Step;
      for (int Level = 0; Level > Depth; --Level)
        Line.consume_front(Step);
    }
    Out += Line;
    Start = End;
  }
  return Out;
}

std::string EditBuilder::renderBody(ArrayRef<Change> Inside) const {
  std::string Text;
  std::map<size_t, int> Levels;
  unsigned From = Function.Text.body().Begin;
  for (const auto [Index, Each] : enumerate(Inside)) {
    Text += Source.text({From, Each.Begin});
    Levels[Text.size()] += Each.IndentBefore;
    Text += Each.Text;
    Levels[Text.size()] += Each.IndentAfter;
    From = Each.End;

    // A paragraph that is gone takes its blank line along.
    const StringRef LastLine =
        StringRef(Text).drop_back().rsplit('\n').second.trim();
    const bool NextUntouched = Index + 1 == Inside.size() ||
                               Inside[Index + 1].Begin >= Source.nextLine(From);
    if (Each.RemovesLines && Source.endsLine(From) && NextUntouched &&
        (LastLine.empty() || LastLine.ends_with("{")))
      From = Source.nextLine(From);
  }
  Text += Source.text({From, Function.Text.body().End});
  return reindent(Text, std::move(Levels), Step);
}

/// Rendering changes only white space, so the other bytes can be counted off.
std::vector<KeptText> EditBuilder::traceBody(ArrayRef<Change> Inside,
                                             StringRef Rendered) const {
  const Span Body = Function.Text.body();
  std::vector<KeptText> Kept;
  unsigned New = 0;
  auto Advance = [&] {
    while (isSpace(Rendered[New]))
      ++New;
    return New++;
  };
  auto Keep = [&](Span Text, bool Moved) {
    bool Continues = false;
    for (unsigned At = Text.Begin; At < Text.End; ++At) {
      if (isSpace(Source.text()[At]))
        continue;
      const unsigned From = At - Body.Begin, To = Advance();
      assert(Rendered[To] == Source.text()[At] && "kept text has changed");
      if (!std::exchange(Continues, true) ||
          To - Kept.back().New != From - Kept.back().Old)
        Kept.push_back({.Old = From, .New = To, .Moved = Moved});
      Kept.back().Size = To + 1 - Kept.back().New;
    }
  };
  unsigned From = Body.Begin;
  for (const Change &Each : Inside) {
    Keep({From, Each.Begin}, /*Moved=*/false);
    for (const Span Text : Each.MovedFrom)
      Keep(Text, /*Moved=*/true);
    for (const char Byte : Each.Text)
      if (Each.MovedFrom.empty() && !isSpace(Byte))
        Advance();
    From = Each.End;
  }
  Keep({From, Body.End}, /*Moved=*/false);
  return Kept;
}

std::optional<EditBuilder::Result> EditBuilder::finish() const {
  EditBuilder Complete = *this;
  for (const auto &[Statement, Wanted] : Redeclared)
    Complete.rewrite(*Statement, Wanted);
  std::vector<Change> &All = Complete.Changes;
  stable_sort(All, [](const Span &A, const Span &B) { return A < B; });

  const Span Body = Function.Text.body();
  std::vector<Edit> Edits;
  std::vector<Change> Inside;
  unsigned Reached = 0;
  for (Change &Each : All) {
    if (Each.Begin < std::exchange(Reached, Each.End))
      return std::nullopt;
    Each.Text = join(split(Each.Text, '\n'), Source.newlineAt(Each.Begin));
    if (Each.Begin > Body.Begin)
      Inside.push_back(Each);
    else if (Each.Text != Source.text(Each))
      Edits.push_back({Source.path(), Each.Begin, Each.End, Each.Text});
  }
  std::string Text = renderBody(Inside);
  std::vector<KeptText> Kept = traceBody(Inside, Text);
  if (Text != Source.text(Body))
    Edits.push_back({Source.path(), Body.Begin, Body.End, std::move(Text)});
  return Result{std::move(Edits), std::move(Kept)};
}

} // namespace regtrim
