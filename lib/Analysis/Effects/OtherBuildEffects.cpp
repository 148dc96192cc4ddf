// Reads the effects of inactive code from its tokens.
#include "regtrim/Analysis/OtherBuildEffects.h"

#include "ReviewedEffects.h"
#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/MacroText.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static StringRef tokenNaming(const FunctionDecl &Function) {
  if (const OverloadedOperatorKind Kind = Function.getOverloadedOperator())
    return Kind == OO_Subscript ? "[" : getOperatorSpelling(Kind);
  const NamedDecl *Named = &Function;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Named);
      Method && !Named->getIdentifier())
    Named = Method->getParent();
  return Named->getIdentifier() ? Named->getName() : "";
}

/// The toolkit's macros that drop their arguments in some builds.
static bool dropsArguments(StringRef Macro) {
  return is_contained(
      {"assert", "NV_IF_TARGET", "NV_IF_ELSE_TARGET", "NV_DISPATCH_TARGET"},
      Macro);
}

OtherBuildEffects::OtherBuildEffects(const UnitText &Unit,
                                     const ASTContext &Context,
                                     ArrayRef<const FunctionDecl *> Defined)
    : Unit(Unit), Context(Context) {
  for (const FunctionDecl *Each : Defined)
    if (!isFromToolkit(*Each))
      Functions[tokenNaming(*Each)].push_back(Each);
  for (const UnitText::File &File : make_second_range(Unit.files())) {
    findOtherBuilds(File);
    index(File);
  }
}

static bool onlyChoosesSide(const RawToken &Line) {
  return all_of(Line.Parts, [](const RawToken &Part) {
    return is_contained({"if", "ifdef", "ifndef", "else", "defined", "!", "(",
                         ")", "__CUDA_ARCH__"},
                        Part.Text);
  });
}

void OtherBuildEffects::findOtherBuilds(const UnitText::File &File) {
  struct OpenIf {
    bool ChoosesSide = true, IsInactive = false;
  };
  std::vector<OpenIf> Open;
  for (const RawToken &Token : File.Source.tokens()) {
    if (Token.Is == Directive::If)
      Open.emplace_back();
    if (!Open.empty() &&
        is_contained({Directive::If, Directive::Else}, Token.Is))
      Open.back() = {Open.back().ChoosesSide && onlyChoosesSide(Token),
                     File.isInactive(Token.End)};
    if (!Open.empty() && Token.Is == Directive::Endif)
      Open.pop_back();
    if (const auto Outermost = find_if(Open, std::mem_fn(&OpenIf::IsInactive));
        File.IsSkipped || (Outermost != Open.end() && !Outermost->ChoosesSide))
      InOtherBuilds.insert(&Token);
  }
}

/// What follows the parentheses after the first of \p Tokens.
static ArrayRef<RawToken> pastCall(ArrayRef<RawToken> Tokens) {
  return Tokens.drop_front(
      std::min(leadingCall(Tokens).size() + 1, Tokens.size()));
}

/// \p Name with its template arguments, if it has any, up to the `(` of a call
/// or a declaration; empty if there is none.
static ArrayRef<RawToken> calleeAt(ArrayRef<RawToken> Name) {
  if (Name.size() < 2 || !is_contained({"(", "<"}, Name[1].Text))
    return {};
  const ArrayRef<RawToken> Callee = Name.take_until([](const RawToken &Each) {
    return is_contained({"(", ";", "{", "}", ")"}, Each.Text);
  });
  return Callee.size() < Name.size() && Callee.end()->Text == "(" &&
                 (Callee.size() == 1 || Callee.back().Text.ends_with(">"))
             ? Callee
             : ArrayRef<RawToken>();
}

/// The body of the function whose definition \p Name is in; empty if none.
static ArrayRef<RawToken> bodyAfter(ArrayRef<RawToken> Name) {
  const size_t Length = calleeAt(Name).size();
  if (!Length)
    return {};
  const ArrayRef<RawToken> Rest =
      pastCall(Name.drop_front(Length - 1))
          .drop_while([](const RawToken &Each) {
            return Each.isWord() ||
                   is_contained({"->", "::", "*", "&"}, Each.Text);
          });
  if (Rest.empty() || !is_contained({"{", ":"}, Rest.front().Text))
    return {};
  int Depth = 0;
  return Rest.take_while([&](const RawToken &Each) {
    Depth += Each.Braces;
    return Depth > 0 || (Each.Text != "}" && Each.Text != ";");
  });
}

/// The first name that the declaration which \p Start is in declares.
static StringRef declaredName(ArrayRef<RawToken> Start) {
  const ArrayRef<RawToken> Head = Start.take_until([](const RawToken &Each) {
    return is_contained({"[", ";", ",", ")", "(", "=", "{"}, Each.Text);
  });
  return Head.size() > 1 && Head.back().isWord() ? Head.back().Text : "";
}

void OtherBuildEffects::index(const UnitText::File &File) {
  const Tokens All = File.Source.tokens();
  for (const auto [Index, Token] : enumerate(All)) {
    if (Token.Is == Directive::Define)
      if (const MacroText Macro(Token);
          Macro.IsFunctionLike || !Macro.Body.empty())
        MacroBodies[Macro.Name->Text].push_back(Macro.Body);
    const Tokens Rest = All.drop_front(Index);
    const StringRef Before = Index ? All[Index - 1].Text : "";
    if (Token.Text == "__shared__" &&
        (Before == "extern" || (Rest.size() > 1 && Rest[1].Text == "extern")))
      for (const RawToken *At = Rest.begin();
           At + 1 != Rest.end() && At->Text != ";"; ++At)
        if (At[1].Text == "[")
          DynamicSharedArrays.insert(At->Text);
    if (Token.Text == "volatile" && !Before.contains("asm"))
      VolatileNames.insert(declaredName(Rest));
    const bool FollowsType =
        Index && (All[Index - 1].isWord() ||
                  is_contained({"*", "&", ">", "::"}, Before));
    if (Token.isWord() && FollowsType && !isKeyword(Token.Text))
      if (const Tokens Body = bodyAfter(Rest); !Body.empty()) {
        if (InOtherBuilds.contains(&Token))
          InactiveBodies[Token.Text].push_back(Body);
        else if (!File.isInactive(Token.Begin))
          ActiveBodies[Token.Text].push_back(Body);
      }
  }
}

bool OtherBuildEffects::leadsToOtherText(StringRef Word) {
  const auto [Entry, IsNew] = LeadsToOtherText.try_emplace(Word);
  if (IsNew) {
    const NameSet Reached = Unit.expansionsOf(Word);
    Entry->second = any_of(Reached.keys(), [&](StringRef Name) {
      return Unit.variesByBuild(Name) || dropsArguments(Name) ||
             InactiveBodies.contains(Name);
    });
  }
  return Entry->second;
}

/// As in `Policy::step(x)` and `step<Setting>(x)`.
bool OtherBuildEffects::mayChooseOtherCallee(Tokens From) const {
  const Tokens Callee = calleeAt(From);
  const RawToken *First = From.begin();
  if (Callee.empty() || !ActiveBodies.contains(First->Text))
    return false;
  return (First[-1].Text == "::" &&
          (!First[-2].isWord() || Unit.mayDiffer(First[-2].Text))) ||
         Unit.mayDiffer(spell(Callee.drop_front()));
}

/// The `if constexpr` statement that \p From starts with, and perhaps more.
static ArrayRef<RawToken> constantIfAt(ArrayRef<RawToken> From) {
  if (From.size() < 3 || From[0].Text != "if" || From[1].Text != "constexpr")
    return {};
  int Depth = 0;
  return From.take_while([&](const RawToken &Each) {
    Depth += Each.Braces;
    return Depth > 0 || !is_contained({";", "}"}, Each.Text) ||
           (&Each)[1].Text == "else";
  });
}

OwnEffects OtherBuildEffects::of(SourceRange Range) {
  const auto [File, Text] = Unit.textOf(Range);
  if (!File)
    return {};
  Query State;
  Tokens Rest = File->Source.tokens({Text.Begin, Text.End + 1});
  // Clang drops some of what it rejects, so its tree shows no build in full.
  if (Unit.hasErrorIn(Range)) {
    State.Found.Does = Context.getLangOpts().GPURelocatableDeviceCode
                           ? Effects::unknownCall()
                           : Effects::unlisted();
    read(Rest.drop_until([](const RawToken &Each) { return Each.Text == "{"; }),
         State);
  }
  while (!Rest.empty()) {
    Tokens Part = Rest.take_while(
        [&](const RawToken &Each) { return InOtherBuilds.contains(&Each); });
    const RawToken &First = Rest.front();
    if (Part.empty() && First.isWord() && !File->isInactive(First.Begin)) {
      if (const Tokens If = constantIfAt(Rest);
          !If.empty() && Unit.mayDiffer(spell(leadingCall(If.drop_front()))))
        Part = If;
      else if (Unit.isMacro(First.Text) && leadsToOtherText(First.Text))
        Part = leadingCall(Rest);
      readBodies(InactiveBodies, First.Text, State);
      if (mayChooseOtherCallee(Rest))
        readBodies(ActiveBodies, First.Text, State);
    }
    read(Part, State);
    Rest = Rest.drop_front(std::max<size_t>(Part.size(), 1));
  }
  return std::move(State.Found);
}

static Effects effectsOfToken(StringRef Text) {
  if (is_contained({"asm", "__asm", "__asm__"}, Text)) {
    Effects Does = Effects::unlisted();
    Does.RunsAsm = true;
    return Does;
  }
  const bool Asserts = Text == "assert";
  return {
      .Exits = Asserts,
      .Communicates = Text == "volatile",
      .Prints = Asserts || Text == "new" || Text == "delete",
      .SetsRegisterCount = Text.contains("setmaxnreg"),
      .WritesMemory = is_contained({"=", "+=", "-=", "*=", "/=", "%=", "&=",
                                    "|=", "^=", "<<=", ">>=", "++", "--"},
                                   Text),
      .ReadsThread = Text == "threadIdx",
      .ReadsLaunch = is_contained(
          {"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"}, Text),
      .DefeatsConst = is_contained({"const_cast", "reinterpret_cast"}, Text)};
}

bool OtherBuildEffects::isKeyword(StringRef Word) const {
  return Context.Idents.get(Word).isKeyword(Context.getLangOpts());
}

bool OtherBuildEffects::isTypeName(const RawToken &Token) const {
  return Token.isWord() && (isKeyword(Token.Text) || Unit.isMacro(Token.Text) ||
                            any_of(Context.getTranslationUnitDecl()->lookup(
                                       &Context.Idents.get(Token.Text)),
                                   IsaPred<TypeDecl>));
}

/// Whether a `(` after \p Before calls a template, or through a pointer.
bool OtherBuildEffects::callsWithoutName(Tokens Before) const {
  const StringRef Close = Before.empty() ? "" : Before.back().Text;
  if (!is_contained({")", ">"}, Close))
    return Close == "]";
  const StringRef Open = Close == ")" ? "(" : "<";
  int Depth = 0;
  const RawToken *At = Before.end();
  do {
    // With no `<` in its operand, the `>` compares.
    if (At == Before.begin() ||
        (Close == ">" &&
         is_contained({"(", ")", ";", "&&", "||", "?"}, At[-1].Text)))
      return Close == ")";
    --At;
    Depth += (At->Text == Close) - (At->Text == Open);
  } while (Depth);
  const StringRef Leader = At == Before.begin() ? "" : At[-1].Text;
  if (Close == ">")
    return !Leader.ends_with("_cast");
  return !is_contained({"if", "for", "while", "constexpr"}, Leader) &&
         !isTypeName(At[1]);
}

void OtherBuildEffects::readBodies(const Bodies &Table, StringRef Name,
                                   Query &Into) const {
  if (const auto Found = Table.find(Name); Found != Table.end())
    for (const Tokens Body : Found->second)
      if (Into.BodiesRead.insert(Body.begin()).second)
        read(Body, Into);
}

void OtherBuildEffects::read(Tokens Text, Query &Into) const {
  Effects &Does = Into.Found.Does;
  // Before the first token, the index wraps around to one past the last.
  auto At = [&](size_t Index) {
    return Index < Text.size() ? Text[Index].Text : "";
  };
  for (const auto [Index, Token] : enumerate(Text)) {
    const StringRef Name = Token.Text, Before = At(Index - 1),
                    After = At(Index + 1);
    Does |= effectsOfToken(Name);
    Does.Communicates |= Token.isWord() && VolatileNames.contains(Name);
    Does.UsesDynamicShared |=
        DynamicSharedArrays.contains(Name) ||
        (Name == "__shared__" && (Before == "extern" || After == "extern"));
    // A cast to a pointer or a reference, or to a name that may stand for one.
    Does.DefeatsConst |= (is_contained({"*", "&"}, Name) && After == ")") ||
                         (Before == "(" && After == ")" && !isKeyword(Name) &&
                          Index + 2 < Text.size() &&
                          (Text[Index + 2].isWord() ||
                           is_contained({"(", "&"}, At(Index + 2))) &&
                          isTypeName(Token));

    if (const auto Own = Functions.find(Name); Own != Functions.end())
      Into.Found.Callees.insert_range(Own->second);
    readBodies(MacroBodies, Name, Into);
    readBodies(InactiveBodies, Name, Into);
    const bool IsQualified = is_contained({".", "->"}, Before) ||
                             (Before == "::" && At(Index - 2) != "std");
    if (Name == "(" ? callsWithoutName(Text.take_front(Index))
                    : Token.isWord() && After == "(" &&
                          !readCall(Name, IsQualified, Into.Found))
      Does |= Effects::unlisted();
  }
}

bool OtherBuildEffects::readLibraryCall(StringRef Name,
                                        OwnEffects &Into) const {
  if (const std::optional<Effects> Listed = reviewedEffectsOf(Name)) {
    Into.Does |= *Listed;
    return true;
  }
  bool Found = false;
  for (const NamedDecl *Each :
       Context.getTranslationUnitDecl()->lookup(&Context.Idents.get(Name))) {
    const auto *Function = dyn_cast<FunctionDecl>(Each->getUnderlyingDecl());
    const bool OnDevice = Function && Function->hasAttr<CUDADeviceAttr>();
    if (OnDevice)
      Into.addCallee(Function);
    Found |= OnDevice || isa<TypeDecl>(Each);
  }
  return Found;
}

/// Returns whether it is known what the name calls.
bool OtherBuildEffects::readCall(StringRef Name, bool IsQualified,
                                 OwnEffects &Into) const {
  if (isKeyword(Name) || dropsArguments(Name) ||
      is_contained({"__launch_bounds__", "__maxnreg__"}, Name))
    return true;
  // An object-like macro stands for the name that each definition ends in.
  if (const auto Macro = MacroBodies.find(Name); Macro != MacroBodies.end())
    return !Unit.isObjectLikeMacro(Name) ||
           all_of(Macro->second, [&](Tokens Body) {
             return !Body.empty() && Body.back().isWord() &&
                    !MacroBodies.contains(Body.back().Text) &&
                    readCall(Body.back().Text, /*IsQualified=*/false, Into);
           });
  return (!IsQualified && readLibraryCall(Name, Into)) ||
         Functions.contains(Name) || InactiveBodies.contains(Name);
}

} // namespace regtrim
