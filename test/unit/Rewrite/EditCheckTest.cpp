// The check of edits, on edits that no pass would make.
#include "regtrim/Rewrite/EditCheck.h"
#include "PassTesting.h"
#include "regtrim/Rewrite/EditBuilder.h"

using namespace llvm;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

namespace regtrim {
namespace {

/// The objections to the edit that \p Marked shows: `«old|new»` replaces text.
std::vector<std::string> objectionsTo(StringRef Marked, Candidate Change = {}) {
  std::string Old, New;
  std::vector<std::pair<Span, std::string>> Changes;
  while (!Marked.empty()) {
    const auto [Kept, Rest] = Marked.split("«");
    const auto [Removed, Added] = Rest.split("»").first.split('|');
    Old += Kept;
    const auto Begin = static_cast<unsigned>(Old.size());
    Old += Removed;
    New += (Kept + Added).str();
    if (!Rest.empty())
      Changes.push_back(
          {{Begin, static_cast<unsigned>(Old.size())}, Added.str()});
    Marked = Rest.split("»").second;
  }

  Meaning Before, After;
  viewKernel(Old, [&](const FunctionView &Function) {
    Before = meaningOf(Function);
    EditBuilder Edits(Function);
    for (const auto &[Where, Text] : Changes)
      Edits.replace(Where, Text);
    Change.Intent.Kept = Edits.finish()->Kept;
  });
  viewKernel(
      New, [&](const FunctionView &Function) { After = meaningOf(Function); });
  std::vector<std::string> Reasons;
  for (const Objection &Each : checkEdit(Before, After, Change))
    Reasons.push_back(Each.Reason);
  return Reasons;
}

auto says(const char *Text) { return Contains(HasSubstr(Text)); }

TEST(EditCheck, AcceptsWhatKeepsTheMeaning) {
  EXPECT_THAT(objectionsTo(R"(
    #define AT(i, j) ((i) + n * (j))
    __global__ void k(float *p, int n) {
      «|float w = 0; float2 v = {}; if (n == n) { »«const float w|w» = p[AT(1, n)];
      «float2 v|v» = {w, p[0]};«| }»
      «int i;|»
      for («i|int i» = 0; i < n; ++i) p[AT(«i|(i)», 2)] = «w * v.x|(w * v.x)» + __LINE__;
    })"),
              IsEmpty());
}

TEST(EditCheck, ANameMustFindWhatItFound) {
  EXPECT_THAT(objectionsTo(R"(struct S { float w; __device__ void k(float *p) {
    «|float w;» p[0] = w; «float w|w» = p[1]; p[2] = w; } };)"),
              says("'w' would name something else"));
  EXPECT_THAT(objectionsTo("__device__ int g; __global__ void k(int *p) {"
                           "«|int g = 0;» p[0] = g; }"),
              says("'g' would name something else"));
  const StringRef Shadowing =
      "__global__ void k(int *p) { int a = p[0]; { «|int a = 0;» p[1] = a; } }";
  EXPECT_THAT(objectionsTo(Shadowing), says("'a' would name something else"));
  EXPECT_THAT(objectionsTo(Shadowing, {.Intent = {.DividesVariables = true}}),
              IsEmpty());
}

TEST(EditCheck, AMovedNameMustFindWhatItFound) {
  EXPECT_THAT(
      objectionsTo("__global__ void k(int *p, int a) { «|int twice = 2 * a;»"
                   "{ int a = p[0]; p[1] = «2 * a|twice»; } }"),
      says("'a' would name something else where it is moved"));
  EXPECT_THAT(
      objectionsTo("namespace n { __device__ uint3 threadIdx;"
                   "__global__ void k(int *p) { «|p += threadIdx.x;» } }"),
      says("hides the one that the edit needs"));
}

TEST(EditCheck, ACallMustChooseTheSameFunction) {
  EXPECT_THAT(objectionsTo(R"(
    namespace n { struct T {}; __device__ float f(T, float &); }
    __device__ float f(n::T, double);
    __global__ void k(float *p) { «const |»float a = p[0]; p[1] = f(n::T(), a); })"),
              says("'f' would call another function"));
  EXPECT_THAT(objectionsTo(R"(
    template <class T> __device__ int f(T &&);
    __global__ void k(int *p, int a) { «|int b = a * 2;» p[1] = f(«a * 2|b»); })"),
              says("'f' would call another function"));
}

TEST(EditCheck, NoConstructorOrConversionMayAppear) {
  const std::string Class = R"(struct S {
    __device__ S(); __device__ S(int); __device__ S &operator=(int);
    __device__ operator int() const; __device__ operator int(); };)";
  EXPECT_THAT(
      objectionsTo(Class + "__global__ void k(int *p) { «S s|S s; s» = 1; }"),
      says("would be called where it was not"));
  EXPECT_THAT(objectionsTo(Class + "__global__ void k(int *p) {"
                                   "«|const »S s(1); p[0] = s; }"),
              says("would call another function"));
}

TEST(EditCheck, OperatorsKeepTheirOperands) {
  EXPECT_THAT(objectionsTo("__global__ void k(float s, float u, float v) {"
                           "s «/=|= s /» u * v; }"),
              says("other operands"));
  EXPECT_THAT(objectionsTo("#define TWO 1 + 1\n"
                           "__global__ void k(int n) { n «*=|= n *» TWO; }"),
              says("other operands"));
  EXPECT_THAT(
      objectionsTo("#define TWICE(x) x * 2\n__global__ void k(int *p, int a)"
                   "{ p[0] = TWICE(«|1 + »a) / «|2 * »a; }"),
      says("other operands"));
  EXPECT_THAT(objectionsTo("__global__ void k(float s, float u, float v) {"
                           "s «/= |= s / (»u * v«|)»; }"),
              IsEmpty());
}

TEST(EditCheck, TypesChangeOnlyOnPurpose) {
  const StringRef Narrowed = "__global__ void k(float *p, int n) {"
                             "«long|int» i = n; p[i * i] = 0; }";
  EXPECT_THAT(objectionsTo(Narrowed), says("another type"));
  EXPECT_THAT(
      objectionsTo(Narrowed, {.Intent = {.ChangesArithmeticTypes = true}}),
      IsEmpty());
  EXPECT_THAT(objectionsTo("__global__ void k(int *p, int n) {"
                           "«long|int» i = n; p[0] = sizeof(i); }",
                           {.Intent = {.ChangesArithmeticTypes = true}}),
              says("another value"));
  EXPECT_THAT(
      objectionsTo(
          "__global__ void k(int *p) { «|static »int i; p[0] = i = 1; }"),
      says("'i' would get another type"));
}

TEST(EditCheck, ValuesThatDependOnTheirPlaceStay) {
  EXPECT_THAT(objectionsTo("__global__ void k(int *p) {"
                           "«|int c = __COUNTER__;» p[0] = «__COUNTER__|c»;"
                           "p[1] = «__COUNTER__|c»; }"),
              says("__COUNTER__"));
  EXPECT_THAT(objectionsTo(R"(
    __device__ constexpr int f(int) { return __builtin_is_constant_evaluated(); }
    __global__ void k(int *p) { «|const »int a = 1; const int n = f(a); p[0] = n; })"),
              says("another value"));
  EXPECT_THAT(
      objectionsTo("__global__ void k(float *p) {"
                   "«float2 r|float2 r; r» = {p[0], r.x}; p[1] = r.y; }"),
      says("own initialiser"));
}

TEST(EditCheck, CodeKeepsItsConditions) {
  EXPECT_THAT(objectionsTo("__global__ void k(int *p, int n) {"
                           "if (n) «|n = 2; »p[0] = 1; }"),
              says("another condition"));
  EXPECT_THAT(
      objectionsTo("__global__ void k(int *p, int n) { while (n) {"
                   "«|for (int i = 0; i < 2; ++i)» if (p[--n]) break; } }"),
      says("another condition"));
}

TEST(EditCheck, NoLifetimeGetsShorter) {
  EXPECT_THAT(objectionsTo("__global__ void k(int *p) {"
                           "int *q; «|{» int a = 1; q = &a; «|}» p[0] = *q; }"),
              says("'a' would not live as long"));
  EXPECT_THAT(objectionsTo(R"(struct R { const int &r; };
    __global__ void k(int *p) { const int *q; «|{» R a{p[0] * 2}; q = &a.r; «|}» p[0] = *q; })"),
              says("a temporary"));
  EXPECT_THAT(
      objectionsTo("struct G { __device__ ~G(); };"
                   "__global__ void k(int *p) { «{|» G g; «}|» p[0] = 1; }"),
      says("destroyed later"));
  EXPECT_THAT(objectionsTo("__global__ void k(int *p) {"
                           "«|{» int a = 1; int *q = &a; p[0] = *q; «|}» }"),
              IsEmpty());
}

TEST(EditCheck, OtherBuildsKeepWhatTheyUse) {
  EXPECT_THAT(
      objectionsTo("__global__ void k(int *p) { «|const »int a = p[0];\n"
                   "#ifdef OTHER\n++a;\n#endif\np[1] = a; }"),
      says("another build may use 'a'"));
  EXPECT_THAT(
      objectionsTo("#ifdef OTHER\n#define STEP n++\n#else\n#define STEP 1\n"
                   "#endif\n__global__ void k(int *p, int n) {"
                   "«|int s = STEP;» p[0] = «STEP|s»; p[1] = «STEP|s»; }"),
      says("text that differs between builds"));
  EXPECT_THAT(objectionsTo("__global__ void k(int *p, int n) {\n#ifndef OTHER\n"
                           "«|int s = n * n;» p[0] = «n * n|s»;\n#endif\n"
                           "p[1] = «n * n|s»; }"),
              says("another build would not declare 's'"));
}

} // namespace
} // namespace regtrim
