// Converts between offsets and positions, and turns patches into text edits.
#include "regtrim/LSP/Positions.h"

#include "regtrim/Support/Diff.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace regtrim {

/// Drops a character of \p Rest and returns its UTF-16 code units. A byte that
/// is not UTF-8 counts as one, as it does in Latin-1.
static int consumeCharacter(StringRef &Rest) {
  const unsigned Bytes =
      std::max(getUTF8SequenceSize(Rest.bytes_begin(), Rest.bytes_end()), 1U);
  Rest = Rest.drop_front(Bytes);
  return Bytes == 4 ? 2 : 1;
}

LineTable::LineTable(StringRef Text) : Text(Text), Starts{0} {
  for (size_t At = 0; At < Text.size(); ++At)
    if (Text[At] == '\n' ||
        (Text[At] == '\r' && !Text.substr(At).starts_with("\r\n")))
      Starts.push_back(At + 1);
}

lsp::Position LineTable::positionOf(size_t Offset) const {
  const int Line = upper_bound(Starts, Offset) - Starts.begin() - 1;
  int Column = 0;
  for (StringRef Rest = Text.slice(Starts[Line], Offset); !Rest.empty();)
    Column += consumeCharacter(Rest);
  return {Line, Column};
}

size_t LineTable::offsetOf(lsp::Position Where) const {
  if (Where.line >= size())
    return Text.size();
  StringRef Rest = line(Where.line);
  for (int Column = 0; Column < Where.character && !Rest.empty();)
    Column += consumeCharacter(Rest);
  return Rest.data() - Text.data();
}

StringRef LineTable::line(int Number) const {
  const StringRef Rest = Text.substr(Starts[std::clamp(Number, 0, size() - 1)]);
  return Rest.take_front(Rest.find_first_of("\r\n"));
}

lsp::Range LineTable::rangeOf(StringRef Part) const {
  return {positionOf(Part.begin() - Text.begin()),
          positionOf(Part.end() - Text.begin())};
}

lsp::Range LineTable::rangeInLine(int Number, StringRef Word) const {
  const StringRef Line = line(Number);
  auto IsInWord = [&](size_t At) {
    return At < Line.size() && isInWord(Line[At]);
  };
  for (size_t At = Line.find(Word); !Word.empty() && At != StringRef::npos;
       At = Line.find(Word, At + 1))
    if (!IsInWord(At - 1) && !IsInWord(At + Word.size()))
      return rangeOf(Line.substr(At, Word.size()));
  return rangeOf(Line.trim());
}

LineShift::LineShift(StringRef Old, StringRef New) {
  const size_t Head = std::ranges::mismatch(Old, New).in1 - Old.begin();
  // Lines put in front of one that starts alike still move it.
  const size_t Kept = Old.take_front(Head).rfind('\n') + 1;
  const size_t Tail = std::mismatch(Old.rbegin(), Old.rend() - Kept,
                                    New.rbegin(), New.rend() - Kept)
                          .first -
                      Old.rbegin();
  OldEnd = Old.drop_back(Tail).count('\n') + 1;
  NewEnd = New.drop_back(Tail).count('\n') + 1;
}

unsigned LineShift::operator()(unsigned Line) const {
  return Line >= OldEnd ? Line - OldEnd + NewEnd : std::min(Line, NewEnd);
}

/// U+FFFD may stand for a byte that the editor still has.
static bool isExact(StringRef Text) {
  return json::isUTF8(Text) && !Text.contains("\xEF\xBF\xBD");
}

Expected<std::vector<lsp::TextEdit>> editsBetween(StringRef Old,
                                                  StringRef New) {
  Old = withoutByteOrderMark(Old);
  New = withoutByteOrderMark(New);
  const LineTable Lines(Old);
  std::vector<lsp::TextEdit> Edits;
  for (const Difference &Hunk : differingLines(Old, New))
    for (const Difference &Part : isExact(Hunk.New)
                                      ? std::vector{Hunk}
                                      : differingWords(Hunk.Old, Hunk.New)) {
      Edits.push_back({Lines.rangeOf(Part.Old), Part.New.str()});
      if (!isExact(Part.New))
        return failure("near line {0} it moves text that is not UTF-8: use "
                       "regtrim fix",
                       Edits.back().range.start.line + 1);
    }
  return Edits;
}

} // namespace regtrim
