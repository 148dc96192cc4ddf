// The part of UnitText that tells what inactive branches seem to declare. With
// no tree for them, it goes by tokens, and errs towards finding too much.
#include "DeclaratorShapes.h"
#include "regtrim/Source/UnitText.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/Sequence.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// As in `float &x`, `const float *&p` and `float (&row)[4]`.
static bool mayDeclareReference(ArrayRef<RawToken> Call) {
  return any_of(Call.drop_front(std::min<size_t>(Call.size(), 3)),
                [](const RawToken &Part) {
                  return (Part.Text == "&" || Part.Text == "&&") &&
                         (&Part)[-1].Text != ",";
                });
}

/// For each token, whether it belongs to a parameter, as in `template <class
/// T>`, of a template that is inactive as a whole. No active code sees that
/// name.
static std::vector<bool> findUnseenParameters(const UnitText::File &File) {
  const ArrayRef<RawToken> Tokens = File.Source.tokens();
  std::vector<bool> IsUnseen(Tokens.size());
  // From the token to the end of its inactive stretch.
  const RawToken *Last = nullptr;
  int Depth = 0;
  for (const size_t At : reverse(seq(Tokens.size()))) {
    const RawToken &Each = Tokens[At];
    if (Each.isDirective())
      continue;
    if (!File.isInactive(Each.Begin)) {
      Last = nullptr;
      Depth = 0;
      continue;
    }
    Last = Last ? Last : &Each;
    Depth += (Each.Text == "{") - (Each.Text == "}");
    if (is_contained({"class", "typename"}, Each.Text) && At &&
        At + 2 < Tokens.size() &&
        is_contained({"<", ","}, Tokens[At - 1].Text) &&
        is_contained({">", ",", "="}, Tokens[At + 2].Text) && Depth <= 0 &&
        is_contained({";", "}"}, Last->Text))
      IsUnseen[At] = IsUnseen[At + 1] = true;
  }
  return IsUnseen;
}

void UnitText::readAlias(ArrayRef<RawToken> Start) {
  const ArrayRef<RawToken> Statement =
      Start.take_until([](const RawToken &Each) {
        return Each.Text == ";" || Each.Text == "{";
      });
  if (Statement.size() < 2)
    return;
  const bool IsTypedef = Statement.front().Text == "typedef";
  const RawToken &Name = IsTypedef ? Statement.back() : Statement[1];
  for (const RawToken &Each : Statement)
    if (&Each != &Name)
      InactiveAliases[Name.Text].push_back(Each.Text);
}

/// Only a keyword declares a type, but a macro or braces may hide it.
void UnitText::readTypeNames(const File &Each) {
  auto EndsStatement = [](const RawToken &Token) {
    return is_contained({";", "{", "}"}, Token.Text);
  };
  auto MayDeclare = [&](const RawToken &Token) {
    if (!Token.isWord())
      return false;
    const NameSet Words = expansionsOf(Token.Text);
    return any_of(ArrayRef<StringRef>{"typedef", "using", "struct", "class",
                                      "union", "enum", "typename"},
                  [&](StringRef Keyword) { return Words.contains(Keyword); });
  };
  bool FollowsBraces = false;
  for (ArrayRef<RawToken> Rest = Each.Source.tokens(); !Rest.empty();) {
    const ArrayRef<RawToken> Statement = Rest.take_until(EndsStatement);
    Rest = Rest.drop_front(Statement.size());
    const auto Inactive =
        make_filter_range(Statement, [&](const RawToken &Token) {
          return Token.isWord() && Each.isInactive(Token.Begin);
        });
    const bool Declares =
        !Inactive.empty() &&
        (any_of(Statement, MayDeclare) ||
         (FollowsBraces &&
          !is_contained(map_range(Statement, std::mem_fn(&RawToken::Text)),
                        "=")));
    for (const RawToken &Token : Inactive)
      if (Declares || isWholeArgument(Token, Statement))
        addExpansions(Token.Text, InactiveTypeNames);
    // A namespace's definition ends in a brace.
    RedirectsNamespaces |=
        !Rest.empty() && Rest.front().Text == ";" &&
        any_of(Inactive, [&](const RawToken &Token) {
          return expansionsOf(Token.Text).contains("namespace");
        });
    FollowsBraces = !Rest.empty() && Rest.consume_front().Text == "}";
  }
}

namespace {

/// Follows a file's tokens, to tell the commas between declarators from others.
class DeclaratorLists {
public:
  /// Whether the word that comes after \p Before declares a name, if a
  /// declarator may end there.
  bool declaresNext(ArrayRef<RawToken> Before) {
    if (!Before.empty() && endsInType(Before))
      return HasDeclarator.back() = true;
    while (!Before.empty() &&
           is_contained({"*", "&", "&&"}, Before.back().Text))
      Before.consume_back();
    return HasDeclarator.back() && !Before.empty() && Before.back().Text == ",";
  }

  void pass(const RawToken &Token, StringRef After) {
    if (is_contained({"(", "[", "{"}, Token.Text))
      HasDeclarator.push_back(false);
    if (is_contained({")", "]", "}"}, Token.Text) && HasDeclarator.size() > 1)
      HasDeclarator.pop_back();
    if (Token.Text == ";" || (Token.Text == "}" && After != ","))
      HasDeclarator.back() = false;
  }

private:
  /// For the statement within each open bracket.
  SmallVector<bool> HasDeclarator = {false};
};

} // namespace

void UnitText::readNames(const File &Each) {
  readTypeNames(Each);
  const ArrayRef<RawToken> Tokens = Each.Source.tokens();
  for (const RawToken &Token : Tokens) {
    if (!Token.isWord())
      continue;
    AllNames.insert(Token.Text);
    if (Each.isInactive(Token.Begin))
      addExpansions(Token.Text, InactiveNames);
  }
  const std::vector<bool> IsUnseen = findUnseenParameters(Each);
  readDeclarations(Tokens, [&](size_t At) {
    return Each.isInactive(Tokens[At].Begin) && !IsUnseen[At];
  });
}

bool UnitText::isKeyword(StringRef Word) const {
  return PP.getIdentifierInfo(Word)->isKeyword(PP.getLangOpts());
}

void UnitText::readDeclarations(ArrayRef<RawToken> Tokens,
                                function_ref<bool(size_t)> IsInOtherBuilds) {
  DeclaratorLists Lists;
  for (const auto [Index, Token] : enumerate(Tokens)) {
    const StringRef After =
        Index + 1 < Tokens.size() ? Tokens[Index + 1].Text : "";
    Lists.pass(Token, After);
    if (!Token.isWord())
      continue;
    const bool IsDeclarator =
        (is_contained({";", "{", "(", "[", ",", ")", "="}, After) ||
         After.starts_with("#")) &&
        Lists.declaresNext(Tokens.take_front(Index));
    if (!IsInOtherBuilds(Index))
      continue;
    if (is_contained({"typedef", "using", "struct", "class"}, Token.Text))
      readAlias(Tokens.drop_front(Index));
    if (Token.Text == "using" && After != "namespace")
      InactiveDeclarations.insert(Tokens.drop_front(Index)
                                      .take_while([](const RawToken &Part) {
                                        return Part.Text == "::" ||
                                               Part.isWord();
                                      })
                                      .back()
                                      .Text);
    if (!Index || isKeyword(Token.Text))
      continue;
    const RawToken &Before = Tokens[Index - 1];
    if (IsDeclarator || After == "=" ||
        (is_contained({":", "final"}, After) &&
         endsInClassHead(Tokens.take_front(Index))))
      InactiveDeclarations.insert(Token.Text);
    if (IsDeclarator && Before.Text == "&" && After != ")")
      InactiveReferences.insert(Token.Text);
    if ((endsInType(Tokens.take_front(Index)) ||
         is_contained({"*", "&", ">"}, Before.Text)) &&
        mayDeclareReference(leadingCall(Tokens.drop_front(Index))))
      InactiveByReference.insert(Token.Text);
  }
}

void UnitText::findVaryingReferences() {
  NameSet Types;
  for (const auto &[Name, Words] : InactiveAliases)
    if (is_contained(Words, "&"))
      Types.insert(Name);
  for (const auto &[Name, Definitions] : Macros)
    if (any_of(Definitions,
               [](const Definition &Each) {
                 return !Each.Body.empty() && Each.Body.back() == "&";
               }) &&
        variesByBuild(Name))
      Types.insert(Name);
  if (Types.empty())
    return;
  InactiveByReference.insert_range(Types.keys());
  for (const File &Each : make_second_range(Files))
    for (ArrayRef<RawToken> Rest = Each.Source.tokens(); !Rest.empty();
         Rest.consume_front())
      if (Rest.front().isWord() &&
          any_of(leadingCall(Rest), [&](const RawToken &Part) {
            return Types.contains(Part.Text);
          }))
        InactiveByReference.insert(Rest.front().Text);
}

void UnitText::addOtherMeanings(StringRef Word, NameSet &Names) const {
  const NameSet Reached = expansionsOf(Word);
  for (const StringRef Name : Reached.keys()) {
    if (variesByBuild(Name))
      addExpansions(Name, Names);
    if (const auto Alias = InactiveAliases.find(Name);
        Alias != InactiveAliases.end())
      for (const StringRef Part : Alias->second)
        addExpansions(Part, Names);
  }
}

} // namespace regtrim
