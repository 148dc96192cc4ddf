// Knows only what regtrim's own guards, and a formatter, put in a directive.
#include "DirectiveText.h"

#include "regtrim/Support/Text.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

std::string squeezed(StringRef Text) {
  std::string Kept;
  copy_if(Text, std::back_inserter(Kept),
          [](char Each) { return !isSpace(Each) && Each != '\\'; });
  return Kept;
}

StringRef takeLine(StringRef &Rest) {
  size_t End = 0;
  do
    End = std::min(Rest.find('\n', End), Rest.size() - 1) + 1;
  while (End < Rest.size() &&
         Rest.take_front(End).drop_back().rtrim('\r').ends_with("\\"));
  const StringRef Line = Rest.take_front(End);
  Rest = Rest.substr(End);
  return Line;
}

DirectiveLine::DirectiveLine(StringRef Line) {
  if (Line = Line.ltrim(); !Line.consume_front("#"))
    return;
  Keyword = Line.ltrim().take_while(isInWord);
  Rest = Line.ltrim().drop_front(Keyword.size()).trim();
}

StringRef DirectiveLine::name() const {
  return Rest.ltrim(" \t\r\n\\").take_while(isInWord);
}

std::vector<std::string> termsOf(StringRef Condition) {
  std::vector<std::string> Terms;
  std::string Term;
  for (const StringRef Part : split(Condition, "&&")) {
    Term += ((Term.empty() ? "" : " && ") + Part.trim(" \t\r\n\\")).str();
    if (count(Term, '(') == count(Term, ')'))
      Terms.push_back(std::exchange(Term, ""));
  }
  return Terms;
}

} // namespace regtrim
