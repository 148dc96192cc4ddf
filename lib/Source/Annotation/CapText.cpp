// Expands the macros that lead to an annotation, and takes guards apart.
#include "CapText.h"

#include "regtrim/Core/CapGuard.h"
#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/Comments.h"
#include "regtrim/Source/Conditions.h"
#include "clang/Lex/MacroInfo.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

std::string Cap::text() const {
  if (!MacroCall.empty() || Is == Kind::None)
    return MacroCall;
  const std::string Keyword =
      Is == Kind::MaxNReg ? "__maxnreg__" : "__launch_bounds__";
  return (Macro.empty() ? Keyword : Macro) + "(" + join(Arguments, ", ") + ")";
}

bool isCapKeyword(StringRef Word) {
  return Word == "__launch_bounds__" || Word == "__maxnreg__";
}

TokenRange wholeCall(TokenRange Tokens) {
  const size_t Length = leadingCall(Tokens).size();
  return Tokens.take_front(Length > 1 ? Length + 1 : Length);
}

std::vector<TokenRange> argumentsOf(TokenRange Call) {
  if (Call.size() < 3)
    return {};
  const TokenRange Inside = Call.drop_front(2).drop_back();
  std::vector<TokenRange> Arguments;
  int Depth = 0;
  size_t Angles = 0;
  const RawToken *Start = Inside.begin();
  for (const RawToken &Token : Inside) {
    Depth += (Token.Text == "(") - (Token.Text == ")");
    // A `<` that a `>` follows opens template arguments, with commas of their
    // own.
    if (!Depth && Token.Text == "<" &&
        any_of(ArrayRef(&Token, Inside.end()), [](const RawToken &Later) {
          return Later.Text == ">" || Later.Text == ">>";
        }))
      ++Angles;
    if (!Depth && (Token.Text == ">" || Token.Text == ">>"))
      Angles -= std::min(Angles, Token.Text.size());
    if (!Depth && !Angles && Token.Text == ",")
      Arguments.emplace_back(std::exchange(Start, &Token + 1), &Token);
  }
  Arguments.emplace_back(Start, Inside.end());
  return Arguments;
}

CapReader::CapReader(const UnitText &Unit, const FunctionDecl &Kernel)
    : Unit(Unit), SM(Kernel.getASTContext().getSourceManager()),
      At(Kernel.getLocation()) {}

StringRef CapReader::textOf(const Token &Token) const {
  return {SM.getCharacterData(Token.getLocation()), Token.getLength()};
}

std::optional<std::string> CapReader::conditionOfGuard(StringRef Name) const {
  const std::vector<SourceLocation> Places = Unit.placesOfMacro(Name);
  if (Places.empty() || !Name.contains("IF_"))
    return std::nullopt;
  for (const CapGuard &Each :
       readGuards(Unit.textOf(Places.front()).first->Source.text()))
    if (is_contained(Each.Names, Name))
      return Each.Condition;
  return std::nullopt;
}

bool CapReader::mayGiveCap(StringRef Word) const {
  // UnitText has read only the user's macros.
  NameSet Names = Unit.expansionsOf(Word);
  for (size_t Known = 0; std::exchange(Known, Names.size()) < Names.size();)
    for (const StringRef Name : to_vector(Names.keys()))
      if (const MacroInfo *Macro = Unit.macroAt(Name, At))
        for (const Token &Each : Macro->tokens())
          if (const IdentifierInfo *Part = Each.getIdentifierInfo())
            Unit.addExpansions(Part->getName(), Names);
  return any_of(Names.keys(), isCapKeyword);
}

TokenRange CapReader::callAt(TokenRange Tokens) const {
  const MacroInfo *Macro = Unit.macroAt(Tokens.front().Text, At);
  return Macro && Macro->isObjectLike() ? Tokens.take_front()
                                        : wholeCall(Tokens);
}

/// The body of the macro that \p Call calls, with its arguments in place.
std::string CapReader::substitute(TokenRange Call) const {
  const MacroInfo &Macro = *Unit.macroAt(Call.front().Text, At);
  const std::vector<TokenRange> Arguments = argumentsOf(Call);
  std::string Text;
  for (const Token &Each : Macro.tokens()) {
    Text += Each.hasLeadingSpace() && !Text.empty() ? " " : "";
    const auto Number =
        static_cast<size_t>(Macro.getParameterNum(Each.getIdentifierInfo()));
    if (Number >= Macro.getNumParams())
      Text += textOf(Each);
    else if (Number >= Arguments.size())
      continue;
    else if (Macro.isVariadic() && Number + 1 == Macro.getNumParams())
      Text += spell({Arguments[Number].begin(), Arguments.back().end()});
    else
      Text += spell(Arguments[Number]);
  }
  return Text;
}

void CapReader::addConditions(StringRef Macro, Annotation &Into) const {
  const SourceLocation Where = Unit.macroAt(Macro, At)->getDefinitionLoc();
  if (Unit.isFixedMacro(Macro, At) && Unit.textOf(Where).first)
    return;
  Into.MayDiffer = true;
  // How a library defines it for other compilers cannot be seen.
  if (!Unit.textOf(Where).first)
    Into.Conditions.emplace_back("defined(__CUDACC__)");
  const std::vector<std::string> Terms = conditionsBetween(Where, At, Unit);
  append_range(Into.Conditions, Terms);
  if (SM.isInPredefinedFile(Where) || any_of(Terms, [&](StringRef Term) {
        return is_contained(wordsIn(Term), Macro);
      }))
    Into.Editable = refused("its annotation comes from " + Macro +
                            ", which the build can define");
}

CapReader::Expansion CapReader::expand(TokenRange Call,
                                       Annotation &Into) const {
  const StringRef Name = Call.front().Text;
  Expansion Result;
  if (isCapKeyword(Name)) {
    Result.Given = *capCalled(Name);
    for (const TokenRange Each : argumentsOf(Call))
      Result.Given.Arguments.push_back(spell(Each));
    return Result;
  }
  if (!Unit.macroAt(Name, At) || !mayGiveCap(Name))
    return {.HasOtherText = true};

  addConditions(Name, Into);
  const std::string Text = substitute(Call);
  const SourceText Body("", Text, languageOfText());
  for (TokenRange Rest = Body.tokens(); !Rest.empty();) {
    const TokenRange Inner =
        Rest.front().isWord() ? callAt(Rest) : Rest.take_front();
    Rest = Rest.drop_front(Inner.size());
    // A macro does not expand within itself.
    Expansion Part = Unit.expansionsOf(Inner.front().Text).contains(Name)
                         ? Expansion{.HasOtherText = true}
                         : expand(Inner, Into);
    Result.HasOtherText |= Part.HasOtherText;
    if (Part.Given.Is != Cap::Kind::None)
      Result.Given = std::move(Part.Given);
  }
  if (any_of(Result.Given.Arguments,
             [](StringRef Each) { return Each.contains('#'); }))
    Into.Editable = refused(Name + " pastes its annotation together");
  return Result;
}

std::optional<Cap> CapReader::capCalled(StringRef Name) const {
  if (isCapKeyword(Name))
    return Cap{Name == "__maxnreg__" ? Cap::Kind::MaxNReg
                                     : Cap::Kind::LaunchBounds};
  const MacroInfo *Macro = Unit.macroAt(Name, At);
  if (!Macro || Macro->params().empty() || Macro->tokens_empty())
    return std::nullopt;
  std::string Body, Parameters;
  for (const Token &Each : drop_begin(Macro->tokens()))
    if (!Each.isOneOf(tok::l_paren, tok::r_paren))
      Body += textOf(Each);
  for (const IdentifierInfo *Each : Macro->params())
    Parameters += (Parameters.empty() ? "" : ",") + Each->getName().str();
  const StringRef First = textOf(Macro->tokens().front());
  if (Body != Parameters || !isCapKeyword(First))
    return std::nullopt;
  return Cap{.Is = capCalled(First)->Is, .Macro = Name.str()};
}

void CapReader::readArguments(Cap Whole, ArrayRef<TokenRange> Arguments,
                              Annotation &Into) const {
  for (const TokenRange Each : Arguments)
    Whole.Arguments.push_back(spell(Each));
  const size_t Earlier = Into.Tuned.size();
  for (auto [Number, Rest] : enumerate(to_vector(Arguments)))
    while (!Rest.empty() && wholeCall(Rest).size() == Rest.size()) {
      const auto Condition = conditionOfGuard(Rest.front().Text);
      const std::vector<TokenRange> Choices = argumentsOf(Rest);
      if (!Condition || Choices.size() != 2)
        break;
      Whole.Arguments[Number] = spell(Choices.front());
      Into.Tuned.push_back({*Condition, Whole});
      Whole.Arguments[Number] = spell(Rest = Choices.back());
    }
  // A minimum of 0 stands for none.
  auto DropZero = [](Cap &Each) {
    if (Each.Macro.empty() && Each.Arguments.size() == 2 &&
        Each.Arguments.back() == "0")
      Each.Arguments.pop_back();
  };
  for (Annotation::Branch &Each : drop_begin(Into.Tuned, Earlier)) {
    DropZero(Each.Chosen);
    DropZero(Whole);
  }
  Into.Original = std::move(Whole);
}

void CapReader::read(TokenRange Call, Annotation &Into) const {
  const StringRef Name = Call.front().Text;
  const std::vector<TokenRange> Arguments = argumentsOf(Call);
  if (const auto Whole = capCalled(Name); Whole && !Arguments.empty()) {
    Into.MayDiffer |= !isCapKeyword(Name) && !Unit.isFixedMacro(Name, At);
    return readArguments(*Whole, Arguments, Into);
  }
  const auto Condition = conditionOfGuard(Name);
  if (!Condition || Arguments.empty() || Arguments.front().empty()) {
    Into.Original = expand(Call, Into).Given;
    Into.Original.MacroCall = spell(Call);
    return;
  }
  read(Arguments.front(), Into);
  Into.Tuned.push_back({*Condition, std::exchange(Into.Original, {})});
  if (Arguments.size() > 1 && !Arguments.back().empty())
    read(Arguments.back(), Into);
}

std::string boundsMacroOf(const UnitText::File &File,
                          const FunctionDecl &Kernel, const UnitText &Unit) {
  const CapReader Reader(Unit, Kernel);
  const auto AroundUse = Unit.branchesAround(Kernel.getLocation());
  const TokenRange Tokens = File.Source.tokens();
  for (const auto [Index, Token] : enumerate(Tokens))
    if (Token.isWord() && !isCapKeyword(Token.Text) &&
        Unit.expansionsOf(Token.Text).contains("__launch_bounds__") &&
        Reader.capCalled(Token.Text) &&
        argumentsOf(wholeCall(Tokens.drop_front(Index))).size() == 2 &&
        all_of(Unit.branchesAround(Unit.placesOfMacro(Token.Text).front()),
               [&](const UnitText::Branch *Each) {
                 // Every build must define it.
                 return Each->hasElse() || is_contained(AroundUse, Each);
               }))
      return Token.Text.str();
  return "";
}

} // namespace regtrim
