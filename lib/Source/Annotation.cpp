// Reads the annotation in a kernel's head, and the #ifs that regtrim put round
// it.
#include "regtrim/Source/Annotation.h"

#include "regtrim/Source/AstQueries.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

std::string Cap::text() const {
  if (Is == Kind::None)
    return "";
  return (Is == Kind::MaxNReg ? "__maxnreg__(" : "__launch_bounds__(") +
         join(Arguments, ", ") + ")";
}

bool Annotation::hasMaxNReg() const {
  return Original.Is == Cap::Kind::MaxNReg ||
         any_of(Tuned, [](const Branch &Each) {
           return Each.Chosen.Is == Cap::Kind::MaxNReg;
         });
}

std::optional<Span> linesWithComment(const SourceText &Source,
                                     StringRef Comment, Span Code) {
  const unsigned Gap = Source.tokenBefore(Code.Begin).End;
  const size_t At = Source.text({Gap, Code.Begin}).rfind(Comment);
  if (At == StringRef::npos || !Source.endsLine(Code.End))
    return std::nullopt;
  const unsigned End = Source.nextLine(Code.End);
  return Span{Source.lineStart(Gap + static_cast<unsigned>(At)),
              Source.endsLine(End) ? Source.nextLine(End) : End};
}

/// Reads `name(a, b)` from the front of \p Tokens, and returns where it ends.
static unsigned readCall(ArrayRef<RawToken> Tokens, Cap &Into) {
  Into.Is = Tokens.front().Text == "__maxnreg__" ? Cap::Kind::MaxNReg
                                                 : Cap::Kind::LaunchBounds;
  Into.Arguments.clear();
  int Depth = 0;
  size_t Angles = 0;
  const RawToken *Argument = Tokens.begin() + 2;
  for (const RawToken &Token : Tokens.drop_front()) {
    Depth += (Token.Text == "(") - (Token.Text == ")");
    // A `<` that a `>` follows opens template arguments, with commas of their
    // own.
    if (Token.Text == "<" && any_of(ArrayRef(&Token, leadingCall(Tokens).end()),
                                    [](const RawToken &Later) {
                                      return Later.Text.starts_with(">");
                                    }))
      ++Angles;
    if (Token.Text == ">" || Token.Text == ">>")
      Angles -= std::min(Angles, Token.Text.size());
    if (Depth == 0 || (Depth == 1 && !Angles && Token.Text == ",")) {
      Into.Arguments.push_back(spell({Argument, &Token}));
      Argument = &Token + 1;
    }
    if (Depth == 0)
      return Token.End;
  }
  return Tokens.back().End;
}

/// What an #if or an #elif tests, with its line breaks.
static std::string conditionOf(const RawToken &Line, const SourceText &Source) {
  std::string Text =
      Source.text({Line.Parts[1].Begin, Line.Parts.back().End}).str();
  erase(Text, '\r');
  return Text;
}

/// Reads the #if block that defines \p Macro, if it is as regtrim writes it.
static bool readDefinition(const RawToken &Macro, const SourceText &Source,
                           Annotation &Into) {
  auto Defines = [&](const RawToken &Line) {
    return Line.Parts.size() > 1 && Line.Parts[1].Text == Macro.Text;
  };
  ArrayRef<RawToken> Lines = Source.tokens({0, Macro.Begin});
  const RawToken *First = find_if(Lines, Defines);
  if (First == Lines.begin() || First == Lines.end() ||
      count_if(Source.tokens(),
               [&](auto &Each) { return Each.Text == Macro.Text; }) != 1)
    return false;

  Annotation Read;
  const RawToken *Line = First - 1;
  for (; Line + 1 < Lines.end() && Defines(Line[1]); Line += 2) {
    const ArrayRef<RawToken> Body = ArrayRef(Line[1].Parts).drop_front(2);
    Cap Chosen;
    if (!Body.empty() &&
        (Body.size() < 4 || Body[1].Text != "(" ||
         !is_contained({"__launch_bounds__", "__maxnreg__"}, Body[0].Text) ||
         readCall(Body, Chosen) != Body.back().End))
      return false;
    if (Line->Parts.size() == 1)
      Read.Original = std::move(Chosen);
    else if (!Line->Parts.empty() && Line->Parts[0].Text.ends_with("if"))
      Read.Tuned.push_back({conditionOf(*Line, Source), std::move(Chosen)});
    else
      return false;
  }
  Read.Definition =
      linesWithComment(Source, BoundsComment, {First[-1].Begin, Line->End});
  if (Line->Is != Directive::Endif || !Read.Definition || Read.Tuned.empty())
    return false;
  Read.Where = Macro;
  Into = std::move(Read);
  return true;
}

static std::vector<Annotation::Pragma> findSpilling(const FunctionText &Text) {
  const SourceText &Source = Text.source();
  const ArrayRef<RawToken> Body = Source.tokens(Text.body());
  std::vector<Annotation::Pragma> Found;
  // #if, then asm volatile ( "pragma" ) ; and #endif.
  for (size_t At = 4; At + 3 < Body.size(); ++At)
    if (Body[At].Text.contains("enable_smem_spilling") &&
        Body[At - 4].Is == Directive::If && Body[At + 3].Is == Directive::Endif)
      if (const auto Lines = linesWithComment(
              Source, SpillingComment, {Body[At - 4].Begin, Body[At + 3].End}))
        Found.push_back({conditionOf(Body[At - 4], Source), *Lines});
  return Found;
}

/// The prelude gives __maxnreg__ this form.
static const Attr *capOf(const FunctionDecl &Function) {
  for (const auto *Note : Function.specific_attrs<AnnotateAttr>())
    if (Note->getAnnotation() == "maxnreg")
      return Note;
  return Function.getAttr<CUDALaunchBoundsAttr>();
}

static bool sharesAnnotation(const FunctionDecl &Kernel) {
  const FunctionTemplateDecl *Template = Kernel.getPrimaryTemplate();
  auto IsExplicit = [](const FunctionDecl *Each) {
    return Each->getTemplateSpecializationKind() == TSK_ExplicitSpecialization;
  };
  return Template && (IsExplicit(&Kernel)
                          ? capOf(*Template->getTemplatedDecl()) != nullptr
                          : any_of(Template->specializations(), IsExplicit));
}

Annotation readAnnotation(const FunctionDecl &Kernel,
                          const FunctionText &Text) {
  const SourceText &Source = Text.source();
  const FunctionDecl &Written = writtenAs(Kernel);
  const std::optional<unsigned> Start = Text.fileScopeOffset();
  const unsigned Name = Text.offsetOf(
      Written.getQualifierLoc() ? Written.getQualifierLoc().getBeginLoc()
                                : Written.getLocation());
  const ArrayRef<RawToken> Head = Source.tokens(
      {isa<CXXMethodDecl>(Kernel) ? Text.whole().Begin
                                  : Start.value_or(Text.whole().Begin),
       Text.body().Begin});

  Annotation Found;
  Found.Where = {Name, Name};
  Found.BeforeName = Name;
  for (const auto [Index, Token] : enumerate(Head)) {
    if (Token.Text == "__launch_bounds__" || Token.Text == "__maxnreg__")
      Found.Where = {Token.Begin,
                     readCall(Head.drop_front(Index), Found.Original)};
    else if (Token.Text.contains(BoundsMacroSuffix))
      readDefinition(Token, Source, Found);
    else if (Token.Text == "__global__" &&
             Found.Where.Begin == Found.Where.End &&
             Source.startsLine(Token.Begin))
      Found.Where = {Token.Begin, Token.Begin};
  }
  Found.Spilling = findSpilling(Text);

  const bool OnPrototype = any_of(Written.redecls(), [&](const auto *Other) {
    const Attr *Cap = capOf(*Other);
    return Other != &Written && Cap && !Cap->isInherited();
  });
  const bool Unread =
      Found.Where.Begin == Found.Where.End &&
      (capOf(Kernel) || Text.hasUnknownUses("__launch_bounds__") ||
       Text.hasUnknownUses("__maxnreg__"));
  if (!Start || any_of(Head, [&](const RawToken &Token) {
        return Token.isDirective() && Token.Begin < Name;
      }))
    Found.Editable = refused("the kernel's head differs between builds");
  else if (OnPrototype)
    Found.Editable =
        refused("another declaration of the kernel carries its annotation");
  else if (sharesAnnotation(Kernel))
    Found.Editable = refused(
        "nvcc gives an explicit specialisation its template's annotation");
  else if (Unread)
    Found.Editable = refused("a macro holds the kernel's annotation");
  else if (Source.hasComment(Found.Where))
    Found.Editable = refused("a comment inside its annotation would be lost");
  else if (Found.Where.Begin == Name && Written.getLocation().isMacroID() &&
           !Text.exactSpanOf(Written.getLocation()))
    Found.Editable = refused("a macro declares the kernel");
  return Found;
}

} // namespace regtrim
