#include "regtrim/Core/Draft.h"

#include <gtest/gtest.h>
#include <random>

namespace regtrim {
namespace {

TEST(Draft, CombinesFunctionsFromDifferentDrafts) {
  const Sources Base = {{"k.cu", "f{a} g{b}"}};
  Draft Twice(Base), Once(Base), Mixed(Base);
  Twice.amend({{"f", {"k.cu", 2, 3, "one"}}, {"g", {"k.cu", 7, 8, "two"}}});
  Twice.amend({{"f", {"k.cu", 3, 4, "NN"}}, {"g", {"k.cu", 7, 7, "cap "}}});
  ASSERT_EQ(Twice.text().at("k.cu"), "f{oNNe} cap g{two}");
  Once.amend({{"f", {"k.cu", 2, 3, "x"}}, {"g", {"k.cu", 7, 8, "y"}}});
  Mixed.adopt(Twice, "g");
  Mixed.adopt(Once, "f");
  EXPECT_EQ(Mixed.text().at("k.cu"), "f{x} cap g{two}");
}

TEST(Draft, FollowsAnySequenceOfEdits) {
  std::mt19937 Random(2); // NOLINT(bugprone-random-generator-seed)
  const Sources Base = {{"k.cu", "0123456789abcdefghij"}};
  for (int Round = 0; Round < 2000; ++Round) {
    Draft Edited(Base);
    std::string Expected = Base.at("k.cu");
    for (char Mark = 'A'; Mark < 'I'; ++Mark) {
      const unsigned Begin = Random() % (Expected.size() + 1);
      const unsigned End =
          std::min<unsigned>(Begin + (Random() % 4), Expected.size());
      const std::string Text(Random() % 4, Mark);
      Edited.amend({{"f", {"k.cu", Begin, End, Text}}});
      Expected.replace(Begin, End - Begin, Text);
    }
    Sources Result = Edited.text();
    Result.insert(Base.begin(), Base.end());
    ASSERT_EQ(Result.at("k.cu"), Expected);
  }
}

} // namespace
} // namespace regtrim
