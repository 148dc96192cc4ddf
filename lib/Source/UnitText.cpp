// Reads the directives and the macros of the user's files in one unit.
#include "regtrim/Source/UnitText.h"

#include "regtrim/Source/MacroText.h"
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

/// Whether the file is `#ifndef X`, `#define X`, and the rest up to an #endif.
static bool isIncludeGuard(ArrayRef<RawToken> Tokens, const RawToken &If,
                           const RawToken &Endif) {
  auto IsPragma = [](const RawToken &Each) {
    return Each.Is == Directive::Other;
  };
  if (&If != Tokens.drop_while(IsPragma).begin() || &Endif != &Tokens.back())
    return false;
  const ArrayRef<RawToken> Define = (&If)[1].Parts;
  if (Define.size() < 2 || Define[0].Text != "define")
    return false;
  std::string Test;
  for (const RawToken &Part : If.Parts)
    if (Part.Text != "(" && Part.Text != ")")
      Test += Part.Text;
  const std::string Name = Define[1].Text.str();
  return (Test == "ifndef" + Name || Test == "if!defined" + Name) &&
         (Define.size() == 2 || (Define.size() == 3 && Define[2].Text == "1"));
}

static std::vector<UnitText::Branch> findBranches(ArrayRef<RawToken> Tokens) {
  std::vector<UnitText::Branch> Branches;
  // For each open group, its directives so far.
  std::vector<std::vector<const RawToken *>> Open;
  for (const RawToken &Token : Tokens) {
    if (Token.Is == Directive::If)
      Open.push_back({&Token});
    else if (Token.Is == Directive::Else && !Open.empty())
      Open.back().push_back(&Token);
    if (Token.Is != Directive::Endif || Open.empty())
      continue;
    const std::vector<const RawToken *> Group = std::move(Open.back());
    Open.pop_back();
    if (Group.size() == 1 && isIncludeGuard(Tokens, *Group.front(), Token))
      continue;
    for (const auto [Index, Start] : enumerate(Group))
      Branches.push_back(
          {{Start->End,
            (Index + 1 < Group.size() ? Group[Index + 1] : &Token)->Begin},
           Group});
  }
  return Branches;
}

UnitText::UnitText(const Preprocessor &PP,
                   const std::set<std::string> &UserFiles,
                   ArrayRef<FileID> Entered, ArrayRef<SourceRange> Skipped,
                   HeaderFinder Find)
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

  for (auto &[Id, Each] : Files)
    readDirectives(Id, Each);
  readSkippedHeaders(Find);
  for (const auto &[Id, Each] : Files)
    readNames(Each);
  readMacroDeclarations();
  findVaryingReferences();
}

/// Whether the #define of \p Name is a default or a setting, rather than a part
/// of some code that a build may leave out whole.
static bool isOptional(const RawToken &Name, const UnitText::File &InFile) {
  return any_of(InFile.Branches, [&](const UnitText::Branch &Around) {
    auto TestsName = [&](const RawToken *Test) {
      return is_contained(map_range(Test->Parts, std::mem_fn(&RawToken::Text)),
                          Name.Text);
    };
    return Around.contains(Name.Begin) &&
           (any_of(Around.Tests, TestsName) ||
            all_of(InFile.Source.tokens(Around),
                   std::mem_fn(&RawToken::isDirective)));
  });
}

void UnitText::readDirectives(FileID Id, File &Each) {
  Each.Branches = findBranches(Each.Source.tokens());
  for (const RawToken &Line : Each.Source.tokens()) {
    for (const RawToken &Part : Line.Parts) {
      AllNames.insert(Part.Text);
      if (Line.Is == Directive::If && (Line.Parts.front().Text == "ifndef" ||
                                       Line.Text.contains("!defined")))
        OptionalMacros.insert(Part.Text);
    }
    if (Line.Is != Directive::Define)
      continue;
    const MacroText Macro(Line);
    if (!Macro.Name)
      continue;
    if (isOptional(*Macro.Name, Each))
      OptionalMacros.insert(Macro.Name->Text);
    Definition &Read = Macros[Macro.Name->Text].emplace_back();
    Read.Where = PP.getSourceManager().getComposedLoc(Id, Line.Begin);
    Read.Inactive = Each.isInactive(Line.Begin);
    Read.FunctionLike = Macro.IsFunctionLike;
    for (const RawToken &Part : Macro.Body)
      Read.Body.push_back(Macro.Parameters.contains(Part.Text) ? ""
                                                               : Part.Text);
  }
}

void UnitText::noteError(SourceLocation Where) {
  const auto [Id, Offset] =
      PP.getSourceManager().getDecomposedExpansionLoc(Where);
  if (const auto Found = Files.find(Id); Found != Files.end())
    Found->second.Errors.push_back(Offset);
}

bool UnitText::hasErrorIn(SourceRange Range) const {
  const auto [InFile, Text] = textOf(Range);
  return InFile && any_of(InFile->Errors, [&](unsigned Offset) {
           return Text.Begin <= Offset && Offset <= Text.End;
         });
}

const UnitText::File *UnitText::fileOf(FileID Id) const {
  const auto Found = Files.find(Id);
  return Found == Files.end() ? nullptr : &Found->second;
}

std::pair<const UnitText::File *, Span>
UnitText::textOf(SourceRange Range) const {
  if (Range.isInvalid())
    return {};
  const SourceManager &SM = PP.getSourceManager();
  const CharSourceRange Text = SM.getExpansionRange(Range);
  const auto [Id, Begin] = SM.getDecomposedLoc(Text.getBegin());
  return {fileOf(Id), {Begin, SM.getFileOffset(Text.getEnd())}};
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

NameSet UnitText::expansionsOf(StringRef Word) const {
  NameSet Names;
  addExpansions(Word, Names);
  return Names;
}

NameSet UnitText::expansionsIn(StringRef Code) const {
  NameSet Names;
  for (const StringRef Word : wordsIn(Code))
    addExpansions(Word, Names);
  return Names;
}

NameSet UnitText::namesIn(SourceRange Range, bool Inactive) const {
  NameSet Names;
  const auto [InFile, Text] = textOf(Range);
  if (!InFile || (Inactive && InFile->Inactive.empty()))
    return Names;
  for (const RawToken &Token :
       InFile->Source.tokens({Text.Begin, Text.End + 1}))
    if (Token.isWord() && InFile->isInactive(Token.Begin) == Inactive)
      addExpansions(Token.Text, Names);
  return Names;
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

bool UnitText::variesInNesting(StringRef Name) const {
  return variesByBuild(Name) &&
         !all_equal(map_range(definitionsOf(Name), [](const Definition &Each) {
           return count(Each.Body, "{") - count(Each.Body, "}");
         }));
}

bool UnitText::isAnyConfigurable(const NameSet &Names) const {
  return any_of(Names.keys(),
                [&](StringRef Name) { return isConfigurable(Name); });
}

bool UnitText::isConfigurable(StringRef Name) const {
  if (variesByBuild(Name) || OptionalMacros.contains(Name))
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

const MacroInfo *UnitText::macroAt(StringRef Name, SourceLocation Loc) const {
  const IdentifierInfo *Known = lookUp(PP, Name);
  if (!Known || !Macros.contains(Name))
    return Known ? PP.getMacroInfo(Known) : nullptr;
  const MacroDirective *History = PP.getLocalMacroDirectiveHistory(Known);
  const SourceManager &SM = PP.getSourceManager();
  return History ? History->findDirectiveAtLoc(SM.getExpansionLoc(Loc), SM)
                       .getMacroInfo()
                 : nullptr;
}

bool UnitText::isSameMacroAt(StringRef Name, SourceLocation First,
                             SourceLocation Second) const {
  const MacroInfo *InForce = macroAt(Name, First);
  return InForce && InForce == macroAt(Name, Second);
}

std::vector<SourceLocation> UnitText::placesOfMacro(StringRef Name) const {
  const auto Places =
      map_range(definitionsOf(Name), std::mem_fn(&Definition::Where));
  return {Places.begin(), Places.end()};
}

bool UnitText::isFixedMacro(StringRef Name, SourceLocation Use) const {
  const MacroInfo *InForce = macroAt(Name, Use);
  if (!InForce)
    return false;
  const SourceLocation Where = InForce->getDefinitionLoc();
  if (!Macros.contains(Name))
    return InForce->isBuiltinMacro() ||
           !PP.getSourceManager().isInPredefinedFile(Where);
  return !isRedefined(Name) && !isConfigurable(Name) &&
         isCompiledWith(Where, Use);
}

std::vector<const UnitText::Branch *>
UnitText::branchesAround(SourceLocation Loc) const {
  const SourceManager &SM = PP.getSourceManager();
  std::vector<const Branch *> Around;
  for (Loc = SM.getExpansionLoc(Loc); Loc.isValid();
       Loc = SM.getExpansionLoc(SM.getIncludeLoc(SM.getFileID(Loc))))
    if (const File *InFile = fileOf(SM.getFileID(Loc)))
      for (const Branch &Each : InFile->Branches)
        if (Each.contains(SM.getFileOffset(Loc)))
          Around.push_back(&Each);
  return Around;
}

bool UnitText::isUnderTestOf(StringRef Text, SourceLocation Loc) const {
  return any_of(branchesAround(Loc), [&](const Branch *Each) {
    return any_of(Each->Tests, [&](const RawToken *Test) {
      return Test->Text.contains(Text);
    });
  });
}

bool UnitText::isCompiledWith(SourceLocation Definition,
                              SourceLocation Use) const {
  const SourceManager &SM = PP.getSourceManager();
  const FileID User = SM.getFileID(SM.getExpansionLoc(Use));
  // The command line or a macro may choose another header.
  for (FileID Id = SM.getFileID(SM.getExpansionLoc(Definition));
       Id != User && Id != SM.getMainFileID();) {
    const auto [Includer, Offset] =
        SM.getDecomposedExpansionLoc(SM.getIncludeLoc(Id));
    const File *InFile = fileOf(Includer);
    if (!fileOf(Id) || !InFile)
      return false;
    if (const ArrayRef<RawToken> Include = InFile->Source.tokenAt(Offset).Parts;
        Include.size() < 2 || Include[1].isWord())
      return false;
    Id = Includer;
  }
  const std::vector<const Branch *> AroundUse = branchesAround(Use);
  return all_of(branchesAround(Definition), [&](const Branch *Each) {
    return is_contained(AroundUse, Each);
  });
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

std::vector<StringRef> UnitText::pastedPrefixes(StringRef Name) const {
  std::vector<StringRef> Prefixes;
  for (const Definition &Each : definitionsOf(Name))
    for (size_t Index = 1; Index < Each.Body.size(); ++Index)
      if (Each.Body[Index] == "##" &&
          (Index == 1 || Each.Body[Index - 2] != "##"))
        Prefixes.push_back(Each.Body[Index - 1]);
  return Prefixes;
}

bool UnitText::mayDiffer(StringRef Code) const {
  const NameSet Names = expansionsIn(Code);
  return any_of(Names.keys(), [&](StringRef Name) {
    return isConfigurable(Name) || isDeclaredInInactiveCode(Name);
  });
}

bool UnitText::areFixedMacros(const NameSet &Names, SourceLocation Use) const {
  return all_of(Names.keys(), [&](StringRef Name) {
    const bool MayBeMacro = macroAt(Name, Use) || Macros.contains(Name);
    return !MayBeMacro || isFixedMacro(Name, Use);
  });
}

bool UnitText::areFixedNames(const NameSet &Names, SourceLocation Use) const {
  return areFixedMacros(Names, Use) &&
         none_of(Names.keys(),
                 std::bind_front(&UnitText::isDeclaredInInactiveCode, this));
}

bool UnitText::textMayDiffer(SourceRange Range) const {
  return Range.isValid() &&
         (mayHoldDirective(Range) ||
          !areFixedNames(activeNamesIn(Range), Range.getBegin()));
}

bool UnitText::tokensMayDiffer(SourceRange Range) const {
  return Range.isValid() &&
         (mayHoldDirective(Range) ||
          !areFixedMacros(activeNamesIn(Range), Range.getBegin()));
}

bool UnitText::mayHoldDirective(SourceRange Range) const {
  const SourceManager &SM = PP.getSourceManager();
  const CharSourceRange Text = SM.getExpansionRange(Range);
  const auto [Id, Begin] = SM.getDecomposedLoc(Text.getBegin());
  const File *InFile = fileOf(Id);
  return !InFile || SM.getFileID(Text.getEnd()) != Id ||
         hasDirective(
             InFile->Source.tokens({Begin, SM.getFileOffset(Text.getEnd())}));
}

bool UnitText::occursInOtherBuilds(StringRef Name) const {
  return occursInInactiveCode(Name) || any_of(Macros, [&](const auto &Macro) {
           return any_of(Macro.second, [&](const Definition &Each) {
             return Each.Inactive && is_contained(Each.Body, Name);
           });
         });
}

bool UnitText::mayGainTerms(SourceRange Range) const {
  const auto [InFile, Text] = textOf(Range);
  if (!InFile)
    return false;
  const SourceText &Source = InFile->Source;
  const unsigned End = Source.tokenAt(Text.End).End;
  const RawToken &Before = Source.tokenBefore(Text.Begin),
                 &After = Source.tokenAt(End);
  // Clang's own headers make `dim3` a macro for a moment.
  auto MayBeMacro = [&](const RawToken &Token) {
    return Macros.contains(Token.Text) || macroAt(Token.Text, Range.getBegin());
  };
  return MayBeMacro(Before) || MayBeMacro(After) ||
         hasDirective(Source.tokens({Before.Begin, After.End}));
}

bool UnitText::occurs(StringRef Name) const {
  return AllNames.contains(Name) || lookUp(PP, Name);
}

} // namespace regtrim
