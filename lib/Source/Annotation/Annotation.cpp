// Finds the text that gives a kernel its annotation, or the place for one.
#include "regtrim/Source/Annotation.h"

#include "CapText.h"
#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/Conditions.h"
#include "regtrim/Source/FunctionText.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/MacroInfo.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// The prelude gives __maxnreg__ this form.
const Attr *capOf(const FunctionDecl &Function) {
  for (const auto *Note : Function.specific_attrs<AnnotateAttr>())
    if (Note->getAnnotation() == "maxnreg")
      return Note;
  return Function.getAttr<CUDALaunchBoundsAttr>();
}

bool mayEndDeclaration(const RawToken &Token, const UnitText &Unit) {
  return Token.Is == Directive::Define || Token.Is == Directive::Include ||
         any_of(Unit.expansionsOf(Token.Text).keys(), [](StringRef Text) {
           return is_contained({";", "{", "}"}, Text);
         });
}

/// The start of the #if group, the call or the token that ends with \p Last.
const RawToken *startOfPiece(const RawToken *Last, TokenRange All) {
  auto Nesting = [&](const RawToken &Token) {
    return Last->isDirective() ? Token.ifNesting()
                               : (Token.Text == "(") - (Token.Text == ")");
  };
  const RawToken *First = Last;
  for (int Depth = Nesting(*Last); Depth < 0 && First != All.begin();)
    Depth += Nesting(*--First);
  return First->Text == "(" && First != All.begin() ? First - 1 : First;
}

/// One declaration of a kernel, up to its body.
struct Head {
  const FunctionDecl *Decl = nullptr;
  const UnitText::File *File = nullptr;
  /// With what only other builds see, and what Clang leaves out of its range.
  Span Text;
  /// The calls that give an annotation in this build, and in others.
  std::vector<TokenRange> Active = {}, Inactive = {};
};

class AnnotationFinder {
public:
  AnnotationFinder(const FunctionDecl &Kernel, const UnitText &Unit,
                   AnnotationFiles Files)
      : Kernel(Kernel), Written(writtenAs(Kernel)), Unit(Unit), Files(Files),
        SM(Kernel.getASTContext().getSourceManager()), Reader(Unit, Written) {}

  Annotation run() {
    const Head Own = headOf(Written);
    if (!Own.File)
      return {.Editable = refused("it is not in the user's files")};
    std::vector<Head> Heads;
    for (const FunctionDecl *Each = Written.getMostRecentDecl(); Each;
         Each = Each->getPreviousDecl())
      if (Head Read = headOf(*Each); Read.File)
        Heads.push_back(std::move(Read));
    readTemplate();

    // nvcc goes by the last declaration that has one.
    const auto Last =
        find_if(Heads, [](const Head &Each) { return !Each.Active.empty(); });
    if (Last != Heads.end())
      readPresent(*Last, Heads);
    if (Found.Places.empty())
      addPlaceIn(Own);
    if (Last == Heads.end() && Found.Inherited.Is == Cap::Kind::None &&
        capOf(Written))
      refuse("its annotation is not in the user's files as __launch_bounds__ "
             "or __maxnreg__");
    for (const Head &Each : Heads)
      for (const TokenRange Other : Each.Inactive)
        keepClearOf(*Each.File, Other.front().Begin);
    keepClearOfSkippedPrototypes();
    for (const Annotation::Place &Each : Found.Places)
      if (Files.ReadOnly.contains(Each.File->Source.path()))
        refuse("its file may not be edited");
    return std::move(Found);
  }

private:
  void refuse(const Twine &Why) {
    if (Found.Editable.isLegal())
      Found.Editable = refused(Why);
  }

  unsigned offsetOf(SourceLocation Loc) const {
    return SM.getFileOffset(SM.getExpansionLoc(Loc));
  }

  Span spanOfHead(const FunctionDecl &Decl, const SourceText &Source) const {
    unsigned Begin = offsetOf(Decl.getBeginLoc());
    if (const auto *Template = Decl.getDescribedFunctionTemplate())
      Begin = std::min(Begin, offsetOf(Template->getBeginLoc()));
    while (!Source.tokenBefore(Begin).Text.empty()) {
      const RawToken &Last = Source.tokenBefore(Begin);
      const RawToken *First = startOfPiece(&Last, Source.tokens());
      if ((Last.isDirective() && Last.Is != Directive::Endif) ||
          Last.Text == ":" ||
          any_of(ArrayRef(First, &Last + 1), [&](const RawToken &Each) {
            return mayEndDeclaration(Each, Unit);
          }))
        break;
      Begin = First->Begin;
    }
    const unsigned Name = offsetOf(Decl.getLocation());
    if (Decl.doesThisDeclarationHaveABody() && Decl.getBody())
      return {Begin,
              std::max(Name + 1, offsetOf(Decl.getBody()->getBeginLoc()))};
    const RawToken *End = &Source.tokenAt(Name);
    while (End + 1 != Source.tokens().end() && !mayEndDeclaration(*End, Unit))
      ++End;
    return {Begin, End->End};
  }

  Head headOf(const FunctionDecl &Decl) const {
    // Clang makes up a first declaration for a specialisation.
    if (Decl.getPrimaryTemplate() && !Decl.getNumTemplateParameterLists())
      return {};
    Head Read = {&Decl, Unit.textOf(Decl.getLocation()).first};
    if (!Read.File || Unit.textOf(Decl.getBeginLoc()).first != Read.File)
      return {};
    const SourceText &Source = Read.File->Source;
    Read.Text = spanOfHead(Decl, Source);
    for (const RawToken *At = Source.tokens(Read.Text).begin();
         At < Source.tokens(Read.Text).end(); ++At) {
      if (!At->isWord() ||
          (!Reader.mayGiveCap(At->Text) && !Reader.isGuard(At->Text)))
        continue;
      const TokenRange Call = Reader.callAt({At, Source.tokens().end()});
      (Read.File->isInactive(At->Begin) ? Read.Inactive : Read.Active)
          .push_back(Call);
      At = &Call.back();
    }
    return Read;
  }

  /// nvcc gives an explicit specialisation the annotation of its template.
  void readTemplate() {
    const FunctionTemplateDecl *Template = Kernel.getPrimaryTemplate();
    if (!Template)
      return;
    auto IsExplicit = [](const FunctionDecl *Each) {
      return Each->getTemplateSpecializationKind() ==
             TSK_ExplicitSpecialization;
    };
    if (!IsExplicit(&Kernel)) {
      Found.MayDiffer = any_of(Template->specializations(), IsExplicit);
      return;
    }
    const Annotation Primary =
        AnnotationFinder(*Template->getTemplatedDecl(), Unit, Files).run();
    Found.Inherited =
        Primary.Tuned.empty() ? Primary.untuned() : Primary.Tuned[0].Chosen;
    // They may name the template's parameters.
    Found.Inherited.Arguments.clear();
    Found.Conditions = Primary.Conditions;
    Found.MayDiffer =
        Found.Inherited.Is != Cap::Kind::None || Primary.MayDiffer;
  }

  /// The #define in force for \p Word, if this is its only use.
  const RawToken *definitionOnlyFor(const RawToken &Word,
                                    const UnitText::File &File) const {
    const MacroInfo *Macro = Unit.macroAt(Word.Text, Written.getLocation());
    if (!Macro || Macro->isFunctionLike() ||
        Files.Headers.contains(File.Source.path()))
      return nullptr;
    const auto [Home, Where] = Unit.textOf(Macro->getDefinitionLoc());
    auto IsUse = [&](const RawToken &Token) {
      const bool IsOwnLine =
          Token.Parts.size() == 2 ||
          (Token.Is == Directive::Define && Token.Parts[1].Text == Word.Text);
      return Token.Text == Word.Text ||
             (!IsOwnLine && any_of(Token.Parts, [&](const RawToken &Part) {
               return Part.Text == Word.Text;
             }));
    };
    size_t Uses = 0;
    for (const UnitText::File &Each : make_second_range(Unit.files()))
      Uses += count_if(Each.Source.tokens(), IsUse);
    return Home == &File && Uses == 1 ? &File.Source.tokenAt(Where.Begin)
                                      : nullptr;
  }

  Annotation::Place &addPlace(const Head &In, Span Where, unsigned Start) {
    const UnitText::File &File = *In.File;
    for (const UnitText::Branch &Each : File.Branches) {
      if (!Each.contains(Where.Begin) || Each.contains(In.Text.End))
        continue;
      Found.MayDiffer = true;
      Found.IsForOneArchitecture |=
          any_of(conditionsOf(Each), [](StringRef Term) {
            return Term.contains("__CUDA_ARCH__ == ") &&
                   !Term.starts_with("!") && !Term.contains("||");
          });
    }
    return Found.Places.emplace_back(
        Annotation::Place{.File = &File,
                          .Where = Where,
                          .GuardAt = lineAbove(File, Start, In.Text.End)});
  }

  /// Reads \p Call, which gives only the annotation and stands in the head or
  /// in the directive that begins at \p Start.
  void readCall(const Head &In, TokenRange Call, unsigned Start) {
    Found.Tuned.clear();
    Reader.read(Call, Found);
    Annotation::Place &Place =
        addPlace(In, {Call.front().Begin, Call.back().End}, Start);
    std::vector<TokenRange> Arguments = argumentsOf(Call);
    const auto Whole = Reader.capCalled(Call.front().Text);
    if (!Whole || any_of(Arguments, std::mem_fn(&TokenRange::empty)))
      return;
    // The registers or the blocks may have a macro of their own.
    const size_t Amount = Whole->Is == Cap::Kind::LaunchBounds;
    if (Amount < Arguments.size() && Arguments[Amount].size() == 1) {
      const RawToken &Word = Arguments[Amount].front();
      const RawToken *Line = definitionOnlyFor(Word, *In.File);
      if (Line && Line->Parts.size() > 2) {
        Arguments[Amount] = ArrayRef(Line->Parts).drop_front(2);
        Place.GuardAt = std::min(Place.GuardAt,
                                 lineAbove(*In.File, Line->Begin, In.Text.End));
        Found.Tuned.clear();
        Reader.readArguments(*Whole, Arguments, Found);
      } else if (Word.isWord() && Unit.isConfigurable(Word.Text)) {
        refuse("its cap comes from " + Word.Text + ", which the build can set");
      }
    }
    for (const TokenRange Each : Arguments)
      Place.Arguments.push_back({Each.front().Begin, Each.back().End});
  }

  /// False unless \p Line itself spells the annotation, or is empty.
  bool readDefinition(const Head &In, const RawToken &Line) {
    const TokenRange Body = ArrayRef(Line.Parts).drop_front(2);
    const RawToken *Word = find_if(Body, [&](const RawToken &Each) {
      return Reader.capCalled(Each.Text) || Reader.isGuard(Each.Text);
    });
    const unsigned End = Line.Parts.back().End;
    if (Word != Body.end())
      readCall(In, wholeCall({Word, Body.end()}), Line.Begin);
    else if (Body.empty())
      addPlace(In, {End, End}, Line.Begin).Before = " ";
    Found.MayDiffer |= Unit.isConfigurable(Line.Parts[1].Text);
    return !Found.Places.empty();
  }

  void readPresent(const Head &Last, ArrayRef<Head> Heads) {
    auto MayEdit = [&](const Head &Each) {
      return Each.Decl == &Written ||
             !Files.ReadOnly.contains(Each.File->Source.path());
    };
    for (const TokenRange Call : Last.Active) {
      const RawToken &Word = Call.front();
      const bool IsLast = Call.data() == Last.Active.back().data();
      if (const RawToken *Line = definitionOnlyFor(Word, *Last.File);
          Line && IsLast && MayEdit(Last) && readDefinition(Last, *Line))
        return;
      Annotation Macros;
      const auto [Given, HasOtherText] = Reader.expand(Call, Macros);
      if (IsLast && MayEdit(Last) &&
          (!HasOtherText || Reader.isGuard(Word.Text))) {
        readCall(Last, Call, Last.Text.Begin);
        break;
      }
      Found.Inherited = Given;
      Found.MayDiffer = true;
      append_range(Found.Conditions, Macros.Conditions);
      if (Macros.Editable.isRefused())
        refuse(Macros.Editable.reason());
    }
    // The other declarations go on saying the same.
    for (const Head &Each : Heads)
      if (&Each != &Last && !Found.Places.empty() && !Each.Active.empty() &&
          MayEdit(Each) &&
          spell(Each.Active.back()) == spell(Last.Active.back()))
        readCall(Each, Each.Active.back(), Each.Text.Begin);
  }

  /// Puts the place beside an annotation that an #if in the head leaves out.
  bool addPlaceInGroup(const Head &In, unsigned Name) {
    const SourceText &Source = In.File->Source;
    const unsigned Other = In.Inactive.back().front().Begin;
    const auto Skipped = find_if(In.File->Branches, [&](const Span &Each) {
      return Each.contains(Other);
    });
    if (Skipped == In.File->Branches.end() ||
        Skipped->Tests.front()->Begin < In.Text.Begin)
      return false;
    unsigned End = 0;
    bool HasActive = false;
    for (const UnitText::Branch &Each : In.File->Branches)
      if (Each.Tests == Skipped->Tests && !HasActive) {
        End = Each.End;
        HasActive = !In.File->isInactive(Each.Begin + 1) &&
                    !In.File->isInactive(Each.End - 1);
      }
    if (Span{Skipped->Tests.front()->Begin, End}.contains(Name) ||
        (!HasActive && Skipped->hasElse()))
      return false;
    End = Source.lineStart(End);
    Annotation::Place &Place = addPlace(In, {End, End}, In.Text.Begin);
    if (!HasActive) {
      const RawToken &Endif = Source.tokenAt(End);
      Place.Before =
          Source.text({End, Endif.Parts.front().Begin}).str() + "else\n";
      Found.IsForOneArchitecture = false;
      OwnElse = Skipped->Tests.front();
    }
    Place.Before += Source.indentAt(Other);
    Place.After = "\n";
    return true;
  }

  /// Whether an attribute can stand before the macro that declares the kernel.
  bool mayPrecedeMacro(const RawToken &Macro) const {
    const NameSet Words = Unit.expansionsOf(Macro.Text);
    return !Reader.mayGiveCap(Macro.Text) && !Words.contains("template") &&
           !Words.contains("extern") && !Words.contains("namespace") &&
           Unit.isFixedMacro(Macro.Text, Written.getLocation()) &&
           (!Written.getBeginLoc().isMacroID() ||
            Lexer::isAtStartOfMacroExpansion(Written.getBeginLoc(), SM,
                                             Written.getLangOpts()));
  }

  void addPlaceIn(const Head &In) {
    const SourceText &Source = In.File->Source;
    const SourceLocation Loc = Written.getQualifierLoc()
                                   ? Written.getQualifierLoc().getBeginLoc()
                                   : Written.getLocation();
    const unsigned Name = offsetOf(Loc);
    if (Loc.isMacroID() &&
        !Lexer::isAtStartOfMacroExpansion(Loc, SM, Written.getLangOpts()) &&
        !mayPrecedeMacro(Source.tokenAt(Name)))
      refuse("a macro declares the kernel");
    if (!In.Inactive.empty() && In.Active.empty() && addPlaceInGroup(In, Name))
      return;

    // A line of its own leaves the layout of a long head as it is.
    constexpr unsigned ShortHead = 56;
    unsigned At = Name;
    const TokenRange Line = Source.tokens({Source.lineStart(Name), Name});
    if (!Line.empty() && In.Active.empty() &&
        is_contained({"__global__", "static", "inline"}, Line.front().Text) &&
        (Source.tokenBefore(In.Text.End).End - Line.front().Begin > ShortHead ||
         Source.lineStart(Source.tokenBefore(In.Text.End).Begin) > Name))
      At = Line.front().Begin;
    addPlace(In, {At, At}, In.Text.Begin).After =
        Source.startsLine(At) ? ("\n" + Source.indentAt(At)).str() : " ";
  }

  /// Sees to it that no build gets both a new cap and the one at \p Other.
  void keepClearOf(const UnitText::File &File, unsigned Other) {
    Found.MayDiffer = true;
    const Annotation::Place &Own = Found.Places.front();
    if (File.IsSkipped)
      return refuse(
          "a header that only another build includes declares it with a cap");
    std::vector<std::string> Terms;
    for (const UnitText::Branch &Each : File.Branches) {
      if (!Each.contains(Other))
        continue;
      auto HoldsPlace = [&](const UnitText::Branch &Sibling) {
        return Sibling.Tests == Each.Tests && Own.File == &File &&
               Sibling.contains(Own.Where.Begin - 1);
      };
      if (Each.Tests.front() == OwnElse ||
          (!HoldsPlace(Each) && any_of(File.Branches, HoldsPlace)))
        return;
      if (!HoldsPlace(Each))
        append_range(Terms, conditionsOf(Each));
    }
    Found.Conditions.push_back(negationOf(Terms));
  }

  void keepClearOfSkippedPrototypes() {
    if (!Unit.occursInInactiveCode(Written.getName()))
      return;
    for (const UnitText::File &File : make_second_range(Unit.files())) {
      const RawToken *Name = nullptr;
      bool HasCap = false;
      for (const RawToken &Token : File.Source.tokens()) {
        if (Token.isWord() && File.isInactive(Token.Begin)) {
          HasCap |= any_of(Unit.expansionsOf(Token.Text).keys(), isCapKeyword);
          Name = Token.Text == Written.getName() ? &Token : Name;
        }
        if (Token.Text == ";" && Name && HasCap)
          keepClearOf(File, Name->Begin);
        if (is_contained({";", "{", "}"}, Token.Text)) {
          Name = nullptr;
          HasCap = false;
        }
      }
    }
  }

  const FunctionDecl &Kernel, &Written;
  const UnitText &Unit;
  const AnnotationFiles Files;
  const SourceManager &SM;
  const CapReader Reader;
  Annotation Found;
  /// The #if to which a new annotation adds an #else.
  const RawToken *OwnElse = nullptr;
};

} // namespace

bool Annotation::hasMaxNReg() const {
  return untuned().Is == Cap::Kind::MaxNReg ||
         any_of(Tuned, [](const Branch &Each) {
           return Each.Chosen.Is == Cap::Kind::MaxNReg;
         });
}

Annotation readAnnotation(const FunctionDecl &Kernel, const UnitText &Unit,
                          AnnotationFiles Files) {
  return AnnotationFinder(Kernel, Unit, Files).run();
}

} // namespace regtrim
