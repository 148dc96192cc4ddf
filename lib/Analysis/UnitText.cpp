#include "regtrim/Analysis/UnitText.h"

#include "regtrim/Support/Files.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

bool UnitText::File::isInactive(unsigned Offset) const {
  const auto Next =
      partition_point(Inactive, [&](Span Part) { return Part.End <= Offset; });
  return Next != Inactive.end() && Next->contains(Offset);
}

UnitText::UnitText(const Preprocessor &PP,
                   const std::set<std::string> &UserFiles,
                   ArrayRef<FileID> Entered, ArrayRef<SourceRange> Skipped)
    : PP(PP) {
  const SourceManager &SM = PP.getSourceManager();
  for (const FileID Id : Entered)
    if (const auto Entry = SM.getFileEntryRefForID(Id))
      if (std::string Path = realPath(Entry->getName());
          UserFiles.contains(Path))
        Files.emplace(
            Id, File{{std::move(Path), SM.getBufferData(Id), PP.getLangOpts()},
                     {}});
  for (const SourceRange Range : Skipped) {
    const auto [Id, Begin] = SM.getDecomposedLoc(Range.getBegin());
    if (const auto Found = Files.find(Id); Found != Files.end())
      Found->second.Inactive.push_back(
          {Begin, SM.getFileOffset(Range.getEnd())});
  }

  // A header that its include guard skips is no other version of itself.
  StringSet<> Seen;
  std::erase_if(Files, [&](const auto &Entry) {
    const File &Each = Entry.second;
    return !Seen.insert(Each.Source.path()).second &&
           all_of(Each.Source.tokens(), [&](const RawToken &Token) {
             return Token.isDirective() || Each.isInactive(Token.Begin);
           });
  });

  for (const auto &[Id, Each] : Files)
    readDirectives(Each);
  for (const auto &[Id, Each] : Files)
    readNames(Each);
}

void UnitText::readNames(const File &Each) {
  const ArrayRef<RawToken> Tokens = Each.Source.tokens();
  for (const auto [Index, Token] : enumerate(Tokens)) {
    if (!Token.isWord())
      continue;
    AllNames.insert(Token.Text);
    if (!Each.isInactive(Token.Begin))
      continue;
    addExpansions(Token.Text, InactiveNames);
    const RawToken &Before = Tokens[Index - 1];
    const StringRef After = Each.Source.tokenAt(Token.End).Text;
    const bool FollowsType =
        Before.isWord() &&
        !is_contained({"return", "else", "case"}, Before.Text);
    const bool IsKeyword =
        PP.getIdentifierInfo(Token.Text)->isKeyword(PP.getLangOpts());
    if (!IsKeyword &&
        ((FollowsType && is_contained({";", "{", "(", "[", ","}, After)) ||
         After == "="))
      InactiveDeclarations.insert(Token.Text);
    if (FollowsType &&
        any_of(leadingCall(Tokens.drop_front(Index)), [](const RawToken &Part) {
          return Part.Text == "&" && (&Part)[-1].isWord();
        }))
      InactiveByReference.insert(Token.Text);
  }
}

void UnitText::readDirectives(const File &Each) {
  for (const RawToken &Line : Each.Source.tokens()) {
    ArrayRef<RawToken> Parts = Line.Parts;
    for (const RawToken &Part : Parts) {
      AllNames.insert(Part.Text);
      if (Line.Is == Directive::If && Parts.front().Text == "ifndef")
        TestedNames.insert(Part.Text);
      if (Line.Is == Directive::If && Line.Text.contains("!defined"))
        TestedNames.insert(Part.Text);
    }
    if (Parts.size() < 2 || Parts.consume_front().Text != "define")
      continue;
    const RawToken &Name = Parts.consume_front();
    Definition Read;
    Read.Inactive = Each.isInactive(Line.Begin);
    Read.FunctionLike =
        !Parts.empty() && Parts[0].Text == "(" && Parts[0].Begin == Name.End;
    StringSet<> Parameters;
    while (Read.FunctionLike && !Parts.empty()) {
      const RawToken &Part = Parts.consume_front();
      if (Part.Text == ")")
        break;
      if (Part.isWord())
        Parameters.insert(Part.Text);
    }
    for (const RawToken &Part : Parts)
      Read.Body.push_back(Parameters.contains(Part.Text) ? "" : Part.Text);
    Macros[Name.Text].push_back(std::move(Read));
  }
}

const UnitText::File *UnitText::fileOf(FileID Id) const {
  const auto Found = Files.find(Id);
  return Found == Files.end() ? nullptr : &Found->second;
}

ArrayRef<UnitText::Definition> UnitText::definitionsOf(StringRef Name) const {
  const auto Found = Macros.find(Name);
  if (Found == Macros.end())
    return {};
  return Found->second;
}

void UnitText::addExpansions(StringRef Word, NameSet &Names) const {
  if (Names.insert(Word).second)
    for (const Definition &Each : definitionsOf(Word))
      for (const StringRef Part : Each.Body)
        addExpansions(Part, Names);
}

NameSet UnitText::namesIn(SourceRange Range, bool Inactive) const {
  NameSet Names;
  if (Range.isInvalid())
    return Names;
  const SourceManager &SM = PP.getSourceManager();
  const CharSourceRange Text = SM.getExpansionRange(Range);
  const auto [Id, Begin] = SM.getDecomposedLoc(Text.getBegin());
  const File *Home = fileOf(Id);
  if (!Home || (Inactive && Home->Inactive.empty()))
    return Names;
  for (const RawToken &Token :
       Home->Source.tokens({Begin, SM.getFileOffset(Text.getEnd()) + 1}))
    if (Token.isWord() && Home->isInactive(Token.Begin) == Inactive)
      addExpansions(Token.Text, Names);
  return Names;
}

NameSet UnitText::inactiveNamesIn(SourceRange Range) const {
  return namesIn(Range, true);
}

NameSet UnitText::activeNamesIn(SourceRange Range) const {
  return namesIn(Range, false);
}

static const IdentifierInfo *lookUp(const Preprocessor &PP, StringRef Name) {
  const IdentifierTable &Table = PP.getIdentifierTable();
  const auto Found = Table.find(Name);
  if (Found != Table.end())
    return Found->getValue();
  IdentifierInfoLookup *Precompiled = Table.getExternalIdentifierLookup();
  return Precompiled ? Precompiled->get(Name) : nullptr;
}

bool UnitText::isMacro(StringRef Name) const {
  const IdentifierInfo *Known = lookUp(PP, Name);
  return Macros.contains(Name) || (Known && Known->hadMacroDefinition());
}

bool UnitText::isObjectLikeMacro(StringRef Name) const {
  return any_of(definitionsOf(Name),
                [](const Definition &Each) { return !Each.FunctionLike; });
}

bool UnitText::variesByBuild(StringRef Name) const {
  const ArrayRef<Definition> All = definitionsOf(Name);
  return any_of(All, [&](const Definition &Unused) {
    return Unused.Inactive && none_of(All, [&](const Definition &Used) {
             return !Used.Inactive && Used.Body == Unused.Body &&
                    !is_contained(Used.Body, "");
           });
  });
}

bool UnitText::isConfigurable(StringRef Name) const {
  if (variesByBuild(Name) || TestedNames.contains(Name))
    return true;
  const IdentifierInfo *Known = lookUp(PP, Name);
  const MacroInfo *Macro = Known ? PP.getMacroInfo(Known) : nullptr;
  return Macro && PP.getSourceManager().isWrittenInCommandLineFile(
                      Macro->getDefinitionLoc());
}

bool UnitText::isRedefined(StringRef Name) const {
  return !all_equal(
      map_range(definitionsOf(Name), std::mem_fn(&Definition::Body)));
}

bool UnitText::isSameMacroAt(StringRef Name, SourceLocation First,
                             SourceLocation Second) const {
  const IdentifierInfo *Known = lookUp(PP, Name);
  const MacroDirective *History =
      Known ? PP.getLocalMacroDirectiveHistory(Known) : nullptr;
  if (!History)
    return false;
  const SourceManager &SM = PP.getSourceManager();
  auto InForceAt = [&](SourceLocation Loc) {
    return History->findDirectiveAtLoc(SM.getExpansionLoc(Loc), SM)
        .getMacroInfo();
  };
  return InForceAt(First) && InForceAt(First) == InForceAt(Second);
}

bool UnitText::mayActAsStatement(StringRef Name) const {
  auto Acts = [](StringRef Part) {
    return is_contained({";", "{", "}", "if", "for", "while", "return", "break",
                         "continue", "goto", "asm", "_Pragma"},
                        Part) ||
           Part.contains("sync");
  };
  return any_of(definitionsOf(Name), [&](const Definition &Each) {
    return Each.Body.empty() || any_of(Each.Body, Acts);
  });
}

bool UnitText::usesSpelling(StringRef Name) const {
  return any_of(definitionsOf(Name), [](const Definition &Each) {
    return is_contained(Each.Body, "#") || is_contained(Each.Body, "##");
  });
}

bool UnitText::mayDiffer(StringRef Code) const {
  NameSet Names;
  for (const StringRef Word : wordsIn(Code))
    addExpansions(Word, Names);
  return any_of(Names.keys(), [&](StringRef Name) {
    return isConfigurable(Name) || isDeclaredInInactiveCode(Name);
  });
}

bool UnitText::mayGainTerms(SourceRange Range) const {
  const SourceManager &SM = PP.getSourceManager();
  const CharSourceRange Text = SM.getExpansionRange(Range);
  const auto [Id, Begin] = SM.getDecomposedLoc(Text.getBegin());
  const File *Home = fileOf(Id);
  if (!Home)
    return false;
  const SourceText &Source = Home->Source;
  const unsigned End = Source.tokenAt(SM.getFileOffset(Text.getEnd())).End;
  const RawToken &Before = Source.tokenBefore(Begin),
                 &After = Source.tokenAt(End);
  return isMacro(Before.Text) || isMacro(After.Text) ||
         any_of(Source.tokens({Before.Begin, After.End}),
                std::mem_fn(&RawToken::isDirective));
}

bool UnitText::occurs(StringRef Name) const {
  return AllNames.contains(Name) || lookUp(PP, Name);
}

} // namespace regtrim
