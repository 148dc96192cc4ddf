#include "regtrim/Support/Diff.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>
#include <random>

namespace regtrim {
namespace {

TEST(Diff, EqualTextsGiveNoPatch) {
  EXPECT_EQ(unifiedDiff("a.cu", "x\n", "x\n"), "");
}

TEST(Diff, MarksAMissingFinalNewline) {
  EXPECT_EQ(unifiedDiff("a.cu", "x\ny", "z\ny"),
            "--- a/a.cu\n+++ b/a.cu\n@@ -1,2 +1,2 @@\n-x\n+z\n y\n"
            "\\ No newline at end of file\n");
}

TEST(Diff, QuotesNamesAsGitDoes) {
  EXPECT_TRUE(
      unifiedDiff("a b.cu", "x\n", "y\n").starts_with("--- a/a b.cu\t\n"));
  EXPECT_TRUE(
      unifiedDiff("a\"b.cu", "x\n", "y\n").starts_with(R"(--- "a/a\"b.cu")"));
}

TEST(Diff, IndentationIsNoChange) {
  EXPECT_EQ(changedLines("a\nb\n", "{\n  a\n  b\n}\n"), 2U);
}

TEST(Diff, MapsLinesBack) {
  EXPECT_EQ(originalLine("a\nb\nc\n", "new\nnew\na\n  b\nc\n", 4), 2U);
  EXPECT_EQ(originalLine("a\nb\nc\n", "a\nB\nc\n", 2), 2U);
}

size_t commonLength(const std::string &Old, const std::string &New) {
  std::vector Longest(Old.size() + 1, std::vector<size_t>(New.size() + 1));
  for (size_t I = 0; I < Old.size(); ++I)
    for (size_t J = 0; J < New.size(); ++J)
      Longest[I + 1][J + 1] =
          Old[I] == New[J] ? Longest[I][J] + 1
                           : std::max(Longest[I][J + 1], Longest[I + 1][J]);
  return Longest.back().back();
}

TEST(Diff, IsShortestOnRandomTexts) {
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  auto Letters = [&] {
    std::string Text(Random() % 14, ' ');
    for (char &Letter : Text)
      Letter = static_cast<char>('a' + (Random() % 3));
    return Text;
  };
  auto AsLines = [](const std::string &Text) {
    std::string Lines;
    for (const char Letter : Text)
      Lines += {Letter, '\n'};
    return Lines;
  };
  for (int Round = 0; Round < 20000; ++Round) {
    const std::string Old = Letters(), New = Letters();
    ASSERT_EQ(changedLines(AsLines(Old), AsLines(New)),
              Old.size() + New.size() - (2 * commonLength(Old, New)))
        << Old << " -> " << New;
  }
}

} // namespace
} // namespace regtrim
