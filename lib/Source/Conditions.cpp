// Turns the directives of an #if group into terms of one condition.
#include "regtrim/Source/Conditions.h"

#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// What an #if or one of its kin asks. It is empty for an #else.
static std::string testOf(const RawToken &Line) {
  const StringRef Keyword = Line.Parts.front().Text;
  const ArrayRef<RawToken> Rest = ArrayRef(Line.Parts).drop_front();
  if (Keyword == "else" || Rest.empty())
    return "";
  if (Keyword.ends_with("def"))
    return ((Keyword.ends_with("ndef") ? "!defined(" : "defined(") +
            Rest.front().Text + ")")
        .str();
  const auto Operand = Rest.drop_front(Rest.front().Text == "!");
  const bool IsOneCall = leadingCall(Operand).size() + 1 >= Operand.size();
  return IsOneCall ? spell(Rest) : "(" + spell(Rest) + ")";
}

std::string negationOf(ArrayRef<std::string> Terms) {
  if (Terms.size() != 1)
    return "!(" + join(Terms, " && ") + ")";
  StringRef Term = Terms.front();
  return Term.consume_front("!") ? Term.str() : "!" + Term.str();
}

std::vector<std::string> conditionsOf(const UnitText::Branch &Taken) {
  std::vector<std::string> Terms;
  for (const RawToken *Line : Taken.Tests) {
    const std::string Test = testOf(*Line);
    if (Line->End <= Taken.Begin && !Test.empty())
      Terms.push_back(Line->End == Taken.Begin ? Test : negationOf(Test));
  }
  return Terms;
}

std::vector<std::string> conditionsBetween(SourceLocation Definition,
                                           SourceLocation Use,
                                           const UnitText &Unit) {
  const auto AroundUse = Unit.branchesAround(Use);
  std::vector<std::string> Terms;
  for (const UnitText::Branch *Each : Unit.branchesAround(Definition))
    if (!is_contained(AroundUse, Each))
      append_range(Terms, conditionsOf(*Each));
  return Terms;
}

unsigned lineAbove(const UnitText::File &File, unsigned Offset, unsigned Use) {
  const SourceText &Source = File.Source;
  // Inner branches come first.
  for (const UnitText::Branch &Each : File.Branches)
    if (Each.contains(Offset) && !(Each.Begin <= Use && Use <= Each.End))
      Offset = Each.Tests.front()->Begin;
  if (!Source.startsLine(Offset))
    return Offset;

  const RawToken &Before = Source.tokenBefore(Offset);
  const unsigned Own = Source.lineStart(Offset);
  unsigned Start = std::min(
      Own, Before.Text.empty()
               ? Source.lineStart(0)
               : Source.nextLine(Source.pastTrailingComment(Before.End)));
  for (unsigned Line = Start; Line < Own;) {
    const bool IsBlank = Source.endsLine(Line);
    Line = Source.nextLine(Source.pastTrailingComment(Line));
    if (IsBlank)
      Start = Line;
  }
  return Start;
}

} // namespace regtrim
