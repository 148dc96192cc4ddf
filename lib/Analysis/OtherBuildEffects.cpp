#include "regtrim/Analysis/OtherBuildEffects.h"

#include "ReviewedEffects.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/SourceManager.h"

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

OtherBuildEffects::OtherBuildEffects(const UnitText &Unit,
                                     const ASTContext &Context,
                                     ArrayRef<const FunctionDecl *> Defined)
    : Unit(Unit), Context(Context) {
  for (const FunctionDecl *Each : Defined)
    if (!isToolkits(*Each))
      Functions[tokenNaming(*Each)].push_back(Each);
  for (const UnitText::File &File : make_second_range(Unit.files()))
    index(File);
}

static bool onlyChoosesSide(const RawToken &Line) {
  return all_of(Line.Parts, [](const RawToken &Part) {
    return is_contained({"if", "ifdef", "ifndef", "else", "defined", "!", "(",
                         ")", "__CUDA_ARCH__"},
                        Part.Text);
  });
}

/// The braces that follow a function's name and parameters; empty if none do.
static ArrayRef<RawToken> bodyAfter(ArrayRef<RawToken> Name) {
  const ArrayRef<RawToken> Rest =
      Name.drop_front(std::min(leadingCall(Name).size() + 1, Name.size()))
          .drop_until([](const RawToken &Each) {
            return is_contained({"{", ";", ")", "}"}, Each.Text);
          });
  if (Rest.empty() || Rest.front().Text != "{")
    return {};
  int Depth = 0;
  return Rest.take_while([&](const RawToken &Each) {
    return (Depth += (Each.Text == "{") - (Each.Text == "}")) > 0;
  });
}

void OtherBuildEffects::index(const UnitText::File &File) {
  const Tokens All = File.Source.tokens();
  std::vector<bool> ChoosesSide;
  for (const auto [Index, Token] : enumerate(All)) {
    if (Token.Is == Directive::If)
      ChoosesSide.push_back(true);
    if (!ChoosesSide.empty() &&
        is_contained({Directive::If, Directive::Else}, Token.Is)) {
      ChoosesSide.back() = ChoosesSide.back() && onlyChoosesSide(Token);
      if (ChoosesSide.back())
        OtherSide.emplace(&File, Token.Begin);
    }
    if (Token.Is == Directive::Endif && !ChoosesSide.empty())
      ChoosesSide.pop_back();
    if (Token.Parts.size() > 2 && Token.Parts[0].Text == "define") {
      const Tokens Macro = Tokens(Token.Parts).drop_front();
      const bool HasParameters = Macro[0].End == Macro[1].Begin;
      MacroBodies[Macro[0].Text].push_back(Macro.drop_front(
          HasParameters ? std::min(leadingCall(Macro).size() + 1, Macro.size())
                        : 1));
    }

    const Tokens Rest = All.drop_front(Index);
    if (Token.Text == "__shared__" && Index &&
        (All[Index - 1].Text == "extern" ||
         (Rest.size() > 1 && Rest[1].Text == "extern")))
      for (const RawToken *At = Rest.begin();
           At + 1 != Rest.end() && At->Text != ";"; ++At)
        if (At[1].Text == "[")
          DynamicSharedArrays.insert(At->Text);
    if (Token.isWord() && Rest.size() > 1 && Rest[1].Text == "(" &&
        isInOtherBuild(File, Token.Begin) &&
        Unit.isDeclaredInInactiveCode(Token.Text))
      if (const Tokens Body = bodyAfter(Rest); !Body.empty())
        FunctionBodies[Token.Text].push_back(Body);
  }
}

bool OtherBuildEffects::isInOtherBuild(const UnitText::File &File,
                                       unsigned Offset) const {
  const auto Branch = partition_point(
      File.Inactive, [&](Span Part) { return Part.End <= Offset; });
  return Branch != File.Inactive.end() && Branch->contains(Offset) &&
         !OtherSide.contains({&File, Branch->Begin});
}

bool OtherBuildEffects::leadsToOtherText(StringRef Word) {
  const auto [Entry, IsNew] = LeadsToOtherText.try_emplace(Word);
  if (IsNew) {
    NameSet Reached;
    Unit.addExpansions(Word, Reached);
    Entry->second = any_of(Reached.keys(), [&](StringRef Name) {
      return Unit.variesByBuild(Name) || Name == "assert" ||
             FunctionBodies.contains(Name);
    });
  }
  return Entry->second;
}

OwnEffects OtherBuildEffects::of(SourceRange Range) {
  OwnEffects Found;
  if (Range.isInvalid())
    return Found;
  const SourceManager &SM = Context.getSourceManager();
  const CharSourceRange Text = SM.getExpansionRange(Range);
  const auto [Id, Begin] = SM.getDecomposedLoc(Text.getBegin());
  const UnitText::File *File = Unit.fileOf(Id);
  if (!File)
    return Found;
  NameSet Seen;
  Tokens Rest =
      File->Source.tokens({Begin, SM.getFileOffset(Text.getEnd()) + 1});
  while (!Rest.empty()) {
    Tokens Part = Rest.take_while([&](const RawToken &Each) {
      return isInOtherBuild(*File, Each.Begin);
    });
    const RawToken &First = Rest.front();
    if (Part.empty() && First.isWord() && !File->isInactive(First.Begin) &&
        leadsToOtherText(First.Text))
      Part = Unit.isMacro(First.Text) ? leadingCall(Rest) : Rest.take_front();
    read(Part, Seen, Found);
    Rest = Rest.drop_front(std::max<size_t>(Part.size(), 1));
  }
  return Found;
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
      .SetsRegisterCount =
          Text.starts_with("\"") && Text.contains("setmaxnreg"),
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

void OtherBuildEffects::read(Tokens Text, NameSet &Seen,
                             OwnEffects &Into) const {
  // Before the first token, the index wraps around to one past the last.
  auto At = [&](size_t Index) {
    return Index < Text.size() ? Text[Index].Text : "";
  };
  for (const auto [Index, Token] : enumerate(Text)) {
    const StringRef Name = Token.Text, Before = At(Index - 1),
                    After = At(Index + 1);
    Into.Does |= effectsOfToken(Name);
    Into.Does.UsesDynamicShared |=
        DynamicSharedArrays.contains(Name) ||
        (Name == "__shared__" && (Before == "extern" || After == "extern"));
    // A cast to a pointer or a reference, or to a name that may stand for one.
    Into.Does.DefeatsConst |=
        (is_contained({"*", "&"}, Name) && After == ")") ||
        (Token.isWord() && !isKeyword(Name) && Before == "(" && After == ")" &&
         Index + 2 < Text.size() && !(Index > 1 && Text[Index - 2].isWord()) &&
         (Text[Index + 2].isWord() || is_contained({"(", "&"}, At(Index + 2))));

    const auto Own = Functions.find(Name);
    if (Own != Functions.end())
      Into.Callees.insert_range(Own->second);
    bool IsKnown = Own != Functions.end() || Name == "assert";
    const bool IsNew = Token.isWord() && Seen.insert(Name).second;
    for (const auto *Table : {&MacroBodies, &FunctionBodies})
      if (const auto Bodies = Table->find(Name); Bodies != Table->end()) {
        IsKnown |= Table == &FunctionBodies || !Unit.isObjectLikeMacro(Name);
        for (const Tokens Body :
             IsNew ? ArrayRef(Bodies->second) : ArrayRef<Tokens>())
          read(Body, Seen, Into);
      }
    const bool IsQualified = is_contained({".", "->"}, Before) ||
                             (Before == "::" && At(Index - 2) != "std");
    if (Token.isWord() && !IsKnown && !isKeyword(Name) && After == "(")
      readCall(Name, IsQualified, Into);
    // As in `f<int>(x)`, where the name is not next to its arguments.
    if (Name == ">" && After == "(" && Index && Text[Index - 1].isWord() &&
        is_contained({"<", ","}, At(Index - 2)) &&
        !At(Index - 3).ends_with("_cast"))
      Into.Does |= Effects::unlisted();
  }
}

void OtherBuildEffects::readCall(StringRef Name, bool IsQualified,
                                 OwnEffects &Into) const {
  // An object-like macro stands for the name that each definition ends in.
  if (const auto Bodies = MacroBodies.find(Name); Bodies != MacroBodies.end()) {
    for (const Tokens Body : Bodies->second)
      if (Body.empty() || !Body.back().isWord() ||
          MacroBodies.contains(Body.back().Text))
        Into.Does |= Effects::unlisted();
      else if (const StringRef Last = Body.back().Text;
               !Functions.contains(Last) && !isKeyword(Last))
        readCall(Last, /*IsQualified=*/false, Into);
    return;
  }
  if (const auto Listed = reviewedEffectsOf(Name); Listed && !IsQualified) {
    Into.Does |= *Listed;
    return;
  }
  bool Found = false;
  if (!IsQualified)
    for (const NamedDecl *Each :
         Context.getTranslationUnitDecl()->lookup(&Context.Idents.get(Name))) {
      const auto *Function = dyn_cast<FunctionDecl>(Each->getUnderlyingDecl());
      const bool OnDevice = Function && Function->hasAttr<CUDADeviceAttr>();
      if (OnDevice)
        Into.addCallee(Function);
      Found |= OnDevice || isa<TypeDecl>(Each);
    }
  if (!Found)
    Into.Does |= Effects::unlisted();
}

} // namespace regtrim
