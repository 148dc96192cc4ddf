// Which lines the `regtrim:` comments keep from being edited.
#include "regtrim/Source/Exemptions.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using testing::HasSubstr;

/// Lines that must be exempt start with `>`.
static void expectMarkedLines(StringRef Marked) {
  std::string Text = Marked.str(), Found;
  for (size_t At = 0; At < Text.size(); At = Text.find('\n', At) + 1)
    Text[At] = Text[At] == '>' ? ' ' : Text[At];
  const Exemptions Exempt(Text);
  Found = Text;
  for (unsigned At = 0; At < Text.size(); At = Text.find('\n', At) + 1)
    if (const auto *Part = Exempt.covering({At, At + 1}))
      Found[At] = Part->IsMistake ? '!' : '>';
  EXPECT_EQ(Found, Marked.str());
}

TEST(Exemptions, OffLastsUntilItsOn) {
  expectMarkedLines(R"x(
  a;
> // regtrim: off (tuned for the A100)
> /* regtrim:off */ b;
> // regtrim: on
> c;
> /* regtrim: on */
  s = "// regtrim: off"; t = R"(
  // regtrim: off
  )"; n = 1'000; // See regtrim: off is its word.
  // regtrim on its own does nothing.
> #if 0 // regtrim: off
> #endif
)x");
}

TEST(Exemptions, IgnoreCountsTheBracesOfOneBranch) {
  expectMarkedLines(R"x(
> // regtrim: ignore
> void f() {
>   do {
> #ifdef EARLY
>   } while (a);
> #else
>   } while (b);
> #endif
>   c;
> }
> // regtrim: ignore
> void g() {
> #ifdef EARLY
>   while (a) {
> #else
>   while (b) {
> #endif
>   }
> }
  void h() {}
)x");
}

TEST(Exemptions, IgnoreCoversWhatItPrecedes) {
  expectMarkedLines(R"(
  #include <a>
  namespace n {
> // regtrim: ignore
> // About the kernel.
> template <int N>
> __global__ void k(S s = {}) {
>   a;
> }
  void f() {
>   // regtrim: ignore
> #pragma unroll
>   for (;;)
>     if (a) { b; }
>     else do c; while (d);
    while (e) {}
>   /* regtrim: ignore */ int v[] = {1,
>                                    2};
>   // regtrim: ignore
> #if A
>   x;
> #else
>   y;
  #endif
    z;
  }
> // regtrim: ignore
> S::S() : a{1}, b{2}
> { c; }
  }
)");
}

TEST(Exemptions, IgnoreCoversWhatItTrails) {
  expectMarkedLines(R"(
> __global__
> void k() { // regtrim: ignore
>   a;
> }
  void f() {
    a;
>   b = c + // regtrim: ignore
>       d;
>   if (e) {
>     g;
>   } // regtrim: ignore
    {
>     h; i; /* regtrim: ignore */
      j;
    }
  }
)");
}

TEST(Exemptions, AMistakeCoversTheFile) {
  for (const auto &[Comment, Message] :
       {std::pair("// regtrim: of", "did you mean 'off'?"),
        {"/* regtrim: ingore */", "did you mean 'ignore'?"},
        {"// regtrim: disable", "expected one of off, on, ignore"},
        {"// regtrim off", "must be spelled 'regtrim: off'"},
        {"// Regtirm: OFF", "must be spelled 'regtrim: off'"},
        {"// regtrim: ignore", "no statement or function follows"}}) {
    const std::string Text = std::string("{ a;\r\n") + Comment + "\r\n} b;";
    const Exemptions Exempt(Text);
    const auto *Part = Exempt.covering({0, 1});
    ASSERT_TRUE(Part && Part->IsMistake) << Comment;
    EXPECT_EQ(Part->Line, 2U);
    EXPECT_THAT(Part->Reason, HasSubstr(Message));
  }
}

TEST(Exemptions, NoticesEditsMovesAndPragmas) {
  const std::string Loop = "for (;;) c; // regtrim: ignore\n";
  const std::string Text = "a;\nb;\n" + Loop + "d;\n";
  const Exemptions Exempt(Text);
  EXPECT_FALSE(Exempt.disturbedBy("a;\nx;\ny;\n" + Loop + "z;\n"));
  EXPECT_TRUE(Exempt.disturbedBy("a;\nb;\n  " + Loop + "d;\n"));
  EXPECT_TRUE(Exempt.disturbedBy(Loop + "a;\nb;\nd;\n"));
  EXPECT_TRUE(Exempt.disturbedBy("a;\nb;\n#pragma unroll 1\n" + Loop + "d;\n"));
  EXPECT_TRUE(Exempt.disturbedBy(Text + Loop));
}
