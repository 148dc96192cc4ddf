// The part of UnitText that tells what a macro seems to declare in another
// build. It goes by tokens, and errs towards finding too much.
#include "DeclaratorShapes.h"
#include "regtrim/Source/MacroText.h"

using namespace llvm;

namespace regtrim {
namespace {

struct DeclaringMacro : MacroText {
  using MacroText::MacroText;

  bool holdsAny(ArrayRef<StringRef> Words) const {
    return any_of(Body, [&](const RawToken &Each) {
      return is_contained(Words, Each.Text);
    });
  }

  /// For each token of the body, whether later code can see a name declared
  /// there.
  std::vector<bool> outerTokens() const {
    const bool BracesHide = !holdsAny({"enum", "namespace", "union", "extern"});
    const bool BracketsHide = !holdsAny({"for", "if", "while"});
    std::vector<bool> IsOuter;
    int Depth = 0;
    for (const RawToken &Each : Body) {
      Depth += BracesHide * ((Each.Text == "{") - (Each.Text == "}")) +
               BracketsHide * ((Each.Text == "(") - (Each.Text == ")"));
      IsOuter.push_back(Depth <= 0);
    }
    return IsOuter;
  }

  /// As `constexpr int name = value` does.
  bool declaresAnArgument() const {
    const std::vector<bool> IsOuter = outerTokens();
    const bool NamesAnywhere = holdsAny({"using", "enum"});
    for (size_t At = 1; At < Body.size(); ++At)
      if (IsOuter[At] && Parameters.contains(Body[At].Text) &&
          (NamesAnywhere ||
           (endsInType(Body.take_front(At)) && At + 1 < Body.size() &&
            is_contained({"=", ";", "{", "[", "(", ",", ":"},
                         Body[At + 1].Text))))
        return true;
    return false;
  }
};

} // namespace

/// Another build may define a macro otherwise, or use it in more places.
void UnitText::readMacroDeclarations() {
  std::vector<DeclaringMacro> InOtherBuilds;
  NameSet Declarers;
  for (const File &Each : make_second_range(Files))
    for (const RawToken &Line : Each.Source.tokens())
      if (DeclaringMacro Macro(Line); !Macro.Body.empty()) {
        const StringRef Name = Macro.Name->Text;
        if (Macro.declaresAnArgument())
          Declarers.insert(Name);
        if (occursInOtherBuilds(Name) ||
            (Each.isInactive(Line.Begin) && variesByBuild(Name)))
          InOtherBuilds.push_back(std::move(Macro));
      }

  auto ReadCall = [&](ArrayRef<RawToken> From, bool IsInactive) {
    if (Declarers.empty() || !Macros.contains(From.front().Text))
      return;
    const NameSet Reached = expansionsOf(From.front().Text);
    const ArrayRef<RawToken> Call =
        From.take_front(leadingCall(From).size() + 1);
    if (any_of(Reached.keys(), [&](StringRef Name) {
          return Declarers.contains(Name) &&
                 (IsInactive || variesByBuild(Name));
        }))
      for (const RawToken &Each : Call)
        if (Each.isWord() && isWholeArgument(Each, Call) &&
            !isKeyword(Each.Text))
          InactiveDeclarations.insert(Each.Text);
  };
  for (const File &Each : make_second_range(Files))
    for (ArrayRef<RawToken> Rest = Each.Source.tokens(); !Rest.empty();
         Rest.consume_front())
      if (Rest.front().isWord())
        ReadCall(Rest, Each.isInactive(Rest.front().Begin));

  for (const DeclaringMacro &Macro : InOtherBuilds) {
    const std::vector<bool> IsOuter = Macro.outerTokens();
    readDeclarations(Macro.Body, [&](size_t At) {
      return IsOuter[At] && !Macro.Parameters.contains(Macro.Body[At].Text);
    });
    for (size_t At = 0; At < Macro.Body.size(); ++At)
      if (IsOuter[At])
        ReadCall(Macro.Body.drop_front(At), /*IsInactive=*/true);
    RedirectsNamespaces |=
        Macro.holdsAny({"namespace"}) && !Macro.holdsAny({"{"});
  }
}

} // namespace regtrim
