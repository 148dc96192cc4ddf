// Finds unroll macros by their use before loops, and reads their definitions.
#include "UnrollMacros.h"

#include "clang/Lex/MacroInfo.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// Its header is often a system header, whose other definitions are not read.
constexpr StringRef AmrexMacro = "AMREX_UNROLL_LOOP";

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

bool isOnlyForDevice(const MacroInfo &Macro, const UnitText &Unit) {
  return any_of(Unit.branchesAround(Macro.getDefinitionLoc()),
                [](const UnitText::Branch *Each) {
                  return any_of(Each->Tests, [](const RawToken *Test) {
                    return Test->Text.contains("__CUDA_ARCH__");
                  });
                });
}

/// Whether \p From starts with a word, perhaps an argument, and a loop.
bool precedesLoop(ArrayRef<RawToken> From) {
  const size_t Length = From.size() > 4 && From[1].Text == "(" ? 4 : 1;
  return From.size() > Length && From.front().isWord() &&
         From[Length].Text == "for";
}

} // namespace

std::vector<UnrollMacro> findUnrollMacros(const PassContext &Ctx) {
  const UnitText &Unit = Ctx.Function.Text.unit();
  const SourceManager &SM = Ctx.Function.Context.getSourceManager();
  const SourceRange Body = Ctx.Function.Decl.getBody()->getSourceRange();
  auto Suits = [&](StringRef Name) {
    return Unit.isSameMacroAt(Name, Body.getBegin(), Body.getEnd()) &&
           (!Ctx.Info.RunsOnHost ||
            isOnlyForDevice(*Unit.macroAt(Name, Body.getBegin()), Unit));
  };

  std::vector<UnrollMacro> Found;
  for (const auto &[Id, File] : Unit.files())
    for (ArrayRef<RawToken> Rest = File.Source.tokens(); !Rest.empty();
         Rest.consume_front()) {
      const StringRef Name = Rest.front().Text;
      if (!precedesLoop(Rest) || !Unit.isMacro(Name) || !Suits(Name))
        continue;
      // A use that every build compiles shows that every build defines it.
      const SourceLocation Use = SM.getComposedLoc(Id, Rest.front().Begin);
      if (!Unit.isCompiledWith(Use, Body.getBegin()) ||
          !Unit.isSameMacroAt(Name, Use, Body.getBegin()) ||
          !onlyUnrolls(Name, Unit))
        continue;
      const MacroInfo &Macro = *Unit.macroAt(Name, Use);
      if (NameSet Seen;
          Macro.getNumParams() == Macro.isFunctionLike() &&
          StringRef(activeText(Name, Use, Unit, Seen)).trim('"') == "unroll")
        Found.push_back({Name, Macro.isFunctionLike(),
                         &File.Source == &Ctx.Function.source()});
    }
  stable_sort(Found, [](const UnrollMacro &A, const UnrollMacro &B) {
    return A.IsUsedInFile > B.IsUsedInFile;
  });
  if (Suits(AmrexMacro))
    Found.push_back({.Name = AmrexMacro, .TakesFactor = true});
  return Found;
}

} // namespace regtrim
