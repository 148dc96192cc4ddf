#include "regtrim/Patch/Style.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

class Style : public testing::Test {
protected:
  void use(StringRef Options) {
    cantFail(replaceFile(Scratch.path(".clang-format"), Options));
  }
  /// Formats \p New as lines added to a function whose own lines are untidy.
  std::string formatted(StringRef New, StringRef Break = "\n") {
    auto Saved = [&](const Twine &Text) {
      return join(split(Text.str(), '\n'), Break);
    };
    const std::string Head = Saved(
        "\xEF\xBB\xBF#define SHOW(x) puts(#x)\n#define LOG(x) SHOW(x)\n"
        "#define TWICE(x) x+x\nvoid f( ) {\n  int a=1 ;  // d\xE9j\xE0\n");
    const std::string Tail = Saved("  last( a );\n}");
    Sources Current = {{File, Head + Saved(New) + Tail}};
    Outcome Measured = {.Builds = true};
    EXPECT_THAT(followStyle({{File, Head + Tail}}, Current, Measured,
                            [&](const Sources &) { return Measured; }),
                ElementsAre());
    const std::string &Text = Current.at(File);
    StringRef Middle = Text;
    EXPECT_TRUE(Middle.consume_front(Head) && Middle.consume_back(Tail))
        << Text;
    return Middle.str();
  }

  ScratchDirectory Scratch = cantFail(ScratchDirectory::create());
  const std::string File = Scratch.path("a.cu");
};

TEST_F(Style, ChangesOnlyTheNewLinesAndKeepsTheLineEndings) {
  use("BreakBeforeBraces: Allman\nLineEnding: LF\nOptionOfALaterRelease: 1");
  EXPECT_EQ(formatted("if(a){\nb=2;\n}\n", "\r\n"),
            "  if (a)\r\n  {\r\n    b = 2;\r\n  }\r\n");
}

TEST_F(Style, LaysOutAnIndentedStatementOnlyIfItFollowedTheStyle) {
  use("BasedOnStyle: LLVM\nColumnLimit: 30");
  const Sources Original = {{File, "void f() {\n  a = b  *c +\n      d;\n  "
                                   "first = second + third + 12;\n}\n"}};
  Sources Current = {{File, "void f() {\n  if (g) {\n    a = b  *c +\n        "
                            "d;\n    first = second + third + 12;\n  }\n}\n"}};
  Outcome Measured = {.Builds = true};
  followStyle(Original, Current, Measured,
              [&](const Sources &) { return Measured; });
  EXPECT_EQ(Current.at(File),
            "void f() {\n  if (g) {\n    a = b  *c +\n        d;\n    first "
            "=\n        second + third + 12;\n  }\n}\n");
}

TEST_F(Style, DoesNothingUnlessAsked) {
  EXPECT_EQ(formatted("b=2;\n"), "b=2;\n");
  use("DisableFormat: true");
  EXPECT_EQ(formatted("b=2;\n"), "b=2;\n");
  use("BasedOnStyle: LLVM");
  EXPECT_THAT(
      formatted("// clang-format off\nb=2;\n// clang-format on\nc=3;\n"),
      testing::AllOf(HasSubstr("\nb=2;\n"), HasSubstr("  c = 3;\n")));
  cantFail(replaceFile(Scratch.path(".clang-format-ignore"), "**/*.cu\n"));
  EXPECT_EQ(formatted("b=2;\n"), "b=2;\n");
}

TEST_F(Style, KeepsEveryTokenCommentAndStringifiedArgument) {
  use("ColumnLimit: 40\nRemoveBracesLLVM: true\nQualifierAlignment: Right");
  const std::string Kept =
      "  // A comment that is much too long for this style.\n"
      "  if (a) {\n    LOG(a+1);\n  }\n  assert(a>0);\n  CHECK(a>0);\n";
  EXPECT_EQ(formatted(Kept + "const int b=TWICE(a+1);\n"),
            Kept + "  const int b = TWICE(a + 1);\n");
}

TEST_F(Style, IsFollowedOnlyIfTheFiguresStay) {
  const Sources Original = {{File, ""}};
  Sources Current = {{File, "int a=1;\n"}};
  Outcome Measured = {true, 0, "", {{{.Registers = 32, .CodeHash = "old"}}}};
  Outcome Next = {true, 0, "", {{{.Registers = 40, .CodeHash = "new"}}}};
  auto Follow = [&] {
    return followStyle(Original, Current, Measured, [&](const Sources &Texts) {
      EXPECT_EQ(Texts.at(File), "int a = 1;\n");
      return Next;
    });
  };
  use("IndentWidth: wide");
  EXPECT_THAT(Follow(), ElementsAre(HasSubstr(".clang-format")));
  use("BasedOnStyle: LLVM");
  EXPECT_THAT(Follow(), ElementsAre(HasSubstr("would change what the comp")));
  EXPECT_EQ(Current.at(File), "int a=1;\n");

  Next.Kernels[0].Used.Registers = 32;
  EXPECT_THAT(Follow(), ElementsAre());
  EXPECT_EQ(Current.at(File), "int a = 1;\n");
  EXPECT_EQ(Measured.Kernels[0].Used.CodeHash, "new");
}

} // namespace
