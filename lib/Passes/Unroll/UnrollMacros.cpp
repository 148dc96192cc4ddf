// Finds unroll macros by their use before loops, and reads their definitions.
#include "UnrollMacros.h"

#include "clang/Lex/MacroInfo.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// Another build may use the same macro for a pragma that is more than a hint,
/// such as `omp simd`.
bool onlyUnrolls(StringRef Macro, const UnitText &Unit) {
  const NameSet Reached = Unit.expansionsOf(Macro);
  return Reached.contains("_Pragma") &&
         all_of(Reached.keys(), [&](StringRef Token) {
           return !Token.contains(';') &&
                  all_of(wordsIn(Token), [&](StringRef Word) {
                    return (Word == Token &&
                            !Unit.placesOfMacro(Word).empty()) ||
                           is_contained({"_Pragma", "__pragma", "unroll", "GCC",
                                         "__VA_ARGS__"},
                                        Word);
                  });
         });
}

/// The text of the definitions that are in force at \p Loc.
std::string activeText(StringRef Name, SourceLocation Loc, const UnitText &Unit,
                       NameSet &Seen) {
  const MacroInfo *Macro = Unit.macroAt(Name, Loc);
  if (!Macro || !Seen.insert(Name).second)
    return "";
  std::string Text;
  for (const Token &Each : Macro->tokens())
    if (Each.isLiteral() && Each.getLiteralData())
      Text.append(Each.getLiteralData(), Each.getLength());
    else if (const IdentifierInfo *Word = Each.getIdentifierInfo())
      Text += Word->getName() == "unroll"
                  ? "unroll"
                  : activeText(Word->getName(), Loc, Unit, Seen);
  return Text;
}

/// Whether \p From starts with a word, perhaps an argument, and a loop.
bool precedesLoop(ArrayRef<RawToken> From) {
  const size_t Length = From.size() > 4 && From[1].Text == "(" ? 4 : 1;
  return From.size() > Length && From.front().isWord() &&
         From[Length].Text == "for";
}

/// Whether it is the plain pragma here, with its one argument if it has any.
bool isPlainPragma(StringRef Name, SourceLocation Use, const UnitText &Unit) {
  const MacroInfo &Macro = *Unit.macroAt(Name, Use);
  NameSet Seen;
  return StringRef(activeText(Name, Use, Unit, Seen)).trim('"') == "unroll" &&
         (Macro.isObjectLike() ||
          (Macro.getNumParams() == 1 &&
           is_contained(map_range(Macro.tokens(),
                                  std::mem_fn(&Token::getIdentifierInfo)),
                        Macro.params().front())));
}

/// Whether a directive in \p Between may define or undefine what \p Macro
/// needs.
bool mayChange(StringRef Macro, ArrayRef<RawToken> Between,
               const UnitText &Unit) {
  const NameSet Needed = Unit.expansionsOf(Macro);
  return any_of(Between, [&](const RawToken &Each) {
    return Each.Is == Directive::Include ||
           (Each.Is == Directive::Define && Each.Parts.size() > 1 &&
            Needed.contains(Each.Parts[1].Text));
  });
}

/// Whether every build of \p Function includes the header that has \p Macro.
bool isAlwaysIncluded(const MacroInfo &Macro, const FunctionView &Function) {
  const SourceManager &SM = Function.Context.getSourceManager();
  // Another file may include a header without what this one includes first.
  return SM.isInMainFile(Function.Decl.getBody()->getBeginLoc()) &&
         Function.Text.unit()
             .branchesAround(
                 SM.getIncludeLoc(SM.getFileID(Macro.getDefinitionLoc())))
             .empty();
}

} // namespace

std::vector<UnrollMacro> findUnrollMacros(const PassContext &Ctx) {
  const UnitText &Unit = Ctx.Function.Text.unit();
  const SourceManager &SM = Ctx.Function.Context.getSourceManager();
  const SourceRange Body = Ctx.Function.Decl.getBody()->getSourceRange();
  const Span BodyText = Unit.textOf(Body).second;
  auto InForce = [&](StringRef Name) {
    const MacroInfo *Macro = Unit.macroAt(Name, Body.getBegin());
    return Unit.isSameMacroAt(Name, Body.getBegin(), Body.getEnd()) &&
                   (!Ctx.Info.RunsOnHost ||
                    Unit.isUnderTestOf("__CUDA_ARCH__",
                                       Macro->getDefinitionLoc()))
               ? Macro
               : nullptr;
  };

  std::vector<UnrollMacro> Found;
  for (ArrayRef<RawToken> Rest = Ctx.Function.source().tokens(); !Rest.empty();
       Rest.consume_front()) {
    const StringRef Name = Rest.front().Text;
    const MacroInfo *Macro = precedesLoop(Rest) ? InForce(Name) : nullptr;
    if (!Macro) {
      // Another build may drop the arguments of a macro.
      if (Rest.front().isWord() && Unit.isMacro(Name))
        Rest = Rest.drop_front(leadingCall(Rest).size() - 1);
      continue;
    }
    if (is_contained(map_range(Found, std::mem_fn(&UnrollMacro::Name)), Name))
      continue;
    // A use that every build compiles shows that every build defines it.
    const Span Between = {std::min(Rest.front().Begin, BodyText.Begin),
                          std::max(Rest.front().End, BodyText.End)};
    const SourceLocation Use =
        SM.getComposedLoc(SM.getFileID(Body.getBegin()), Rest.front().Begin);
    if (Unit.isCompiledWith(Use, Body.getBegin()) &&
        Unit.macroAt(Name, Use) == Macro && onlyUnrolls(Name, Unit) &&
        isPlainPragma(Name, Use, Unit) &&
        !mayChange(Name, Ctx.Function.source().tokens(Between), Unit))
      Found.push_back({.Name = Name,
                       .TakesFactor = Macro->isFunctionLike(),
                       .IsUsedInFile = true});
  }
  // Its header is often a system header, whose other definitions are not read.
  constexpr StringRef OfAmrex = "AMREX_UNROLL_LOOP";
  if (const MacroInfo *Macro = InForce(OfAmrex);
      Macro && isAlwaysIncluded(*Macro, Ctx.Function))
    Found.push_back({.Name = OfAmrex, .TakesFactor = true});
  return Found;
}

} // namespace regtrim
