#include "regtrim/LSP/Framing.h"
#include "regtrim/LSP/Positions.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using testing::ElementsAre;

namespace {

std::vector<std::string> bodiesIn(StringRef Stream, size_t Step) {
  MessageReader Reader;
  std::vector<std::string> Bodies;
  for (; !Stream.empty(); Stream = Stream.substr(Step)) {
    Reader.feed(Stream.take_front(Step));
    while (auto Body = Reader.next())
      Bodies.push_back(*Body);
  }
  return Bodies;
}

std::string applied(std::string Text, StringRef New) {
  const std::string Old = Text;
  const LineTable Lines(Old);
  const std::vector<lsp::TextEdit> Edits = cantFail(editsBetween(Old, New));
  for (const lsp::TextEdit &Each : reverse(Edits)) {
    const size_t Begin = Lines.offsetOf(Each.range.start);
    Text.replace(Begin, Lines.offsetOf(Each.range.end) - Begin, Each.newText);
  }
  return Text;
}

TEST(MessageReader, ReadsAlikeHoweverTheBytesArrive) {
  const StringRef Stream =
      "noise content-length: 2\r\nContent-Type: x\r\n\r\n{}"
      "Content-Length: many\r\n\r\n"
      "Content-Length: 900\r\n\r\n[1,"
      "Content-Length: 23\r\n\r\n\"Content-Length: 1\\r\\n\""
      "Content-Length: 1\n\n7";
  for (size_t Step = 1; Step <= Stream.size(); ++Step)
    EXPECT_THAT(bodiesIn(Stream, Step),
                ElementsAre("{}", "[1,", R"("Content-Length: 1\r\n")", "7"))
        << Step;
}

TEST(ParseMessage, TakesBadBytesAndBracketsInStrings) {
  EXPECT_EQ(cantFail(parseMessage("\"\xE9 x\"")), "\uFFFD x");
  const std::string Brackets(1000, '[');
  EXPECT_EQ(cantFail(parseMessage("\"\\\"" + Brackets + "\"")),
            "\"" + Brackets);
}

TEST(LineTable, CountsUtf16CodeUnits) {
  const StringRef Text = "a\r\né\U0001D6FC\xE9 x\ry";
  const LineTable Lines(Text);
  EXPECT_EQ(Lines.positionOf(Text.find('x')), lsp::Position(1, 5));
  EXPECT_EQ(Lines.offsetOf({1, 5}), Text.find('x'));
  EXPECT_EQ(Lines.positionOf(Text.find('y')), lsp::Position(2, 0));
  EXPECT_EQ(Lines.offsetOf({0, 99}), 1U);
  EXPECT_EQ(Lines.offsetOf({99, 0}), Text.size());
}

TEST(LineTable, FindsWholeWords) {
  const LineTable Lines("  void do_it(int it) ");
  EXPECT_EQ(Lines.rangeInLine(0, "it"), lsp::Range({0, 17}, {0, 19}));
  EXPECT_EQ(Lines.rangeInLine(5, "do"), lsp::Range({0, 2}, {0, 20}));
}

TEST(LineShift, FollowsLines) {
  const LineShift Added("ab\ncd\nef\n", "ab\ncx\ny\ncd\nef\n");
  EXPECT_EQ(Added(1), 1U);
  EXPECT_EQ(Added(2), 4U);
  const LineShift Removed("a\nb\nc\nd\n", "a\nd\n");
  EXPECT_EQ(Removed(3), 2U);
  EXPECT_EQ(Removed(4), 2U);
  EXPECT_EQ(LineShift("a\nb\n", "a\nb\n")(2), 2U);
}

TEST(EditsBetween, GiveTheNewText) {
  for (const auto &[Old, New] :
       {std::pair("a\r\nb\r\n", "a\r\nx\r\ny\r\nb\r\n"),
        {"a\n\U0001D6FC b", "a\n\U0001D6FC c"},
        {"", "a"},
        {"/* \xE9 */ int a;\n", "/* \xE9 */ const int a;\n"}})
    EXPECT_EQ(applied(Old, New), New);
}

TEST(EditsBetween, LeaveTheByteOrderMarkToTheEditor) {
  const auto Edits = cantFail(editsBetween("\uFEFFa", "\uFEFFb"));
  ASSERT_EQ(Edits.size(), 1U);
  EXPECT_EQ(Edits[0].range, lsp::Range({0, 0}, {0, 1}));
  EXPECT_EQ(Edits[0].newText, "b");
}

TEST(EditsBetween, NeverRetypeBytesThatAreNotUtf8) {
  EXPECT_THAT(
      toString(
          editsBetween("// \xE9\na\nb\nc\n", "a\nb\nc\n// \xE9\n").takeError()),
      testing::HasSubstr("not UTF-8"));
}

} // namespace
