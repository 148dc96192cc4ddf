// Edits that would be right in the parsed build, and wrong in another.
#include "PassTesting.h"

using testing::AllOf;
using testing::Not;

namespace regtrim {
namespace {

std::string either(const std::string &Other, const std::string &Parsed) {
  return "\n#ifdef OTHER\n" + Other + "\n#else\n" + Parsed + "\n#endif\n";
}

TEST(OtherBuilds, ACallMayTakeItsArgumentByReference) {
  auto ConstOnA = [](const std::string &Use, const std::string &Before) {
    return rewrite("const",
                   kernel("int a = n;\n" + Use + "\nout[a] = 0;", Before));
  };
  const std::string Both =
      "__device__ int skip(int); __device__ int bump(int &);";
  EXPECT_THAT(ConstOnA("n = STEP(a);",
                       Both + either("#define STEP abs", "#define STEP skip")),
              Writes("const int a"));
  for (const auto &[Use, Before] :
       std::vector<std::pair<std::string, std::string>>{
           {"n = STEP(a);",
            Both + either("#define STEP bump", "#define STEP skip")},
           {"f(a);",
            either("__device__ void f(int (&v));", "__device__ void f(int);")},
           {"f(a);", either("typedef int &arg;", "typedef int arg;") +
                         "__device__ void f(arg);"},
           {"arg b = a; ++b;", either("typedef int &arg;", "typedef int arg;")},
           {"S s(a);",
            "struct S {" +
                either("__device__ S(int &);", "__device__ S(int);") + "};"}})
    EXPECT_THAT(ConstOnA(Use, Before), Not(Keeps("const int a"))) << Use;
}

TEST(OtherBuilds, AReadMayBeALoad) {
  auto Sink = [](const std::string &Before, const std::string &Read) {
    return rewrite("sink", Before +
                               "\n__global__ void k(int *out, int x, Cell "
                               "cell) {\nconst int a = x * " +
                               Read + ";\nout[0] = x * x;\nout[1] = a;\n}\n");
  };
  const std::string Cell = "struct Cell { int hi; };";
  EXPECT_THAT(Sink(Cell + either("#define INT long", "#define INT int") +
                       "__constant__ INT gain;",
                   "gain * cell.hi"),
              Writes("x * x; const int a"));
  for (const std::string &Before :
       {either("__device__ int step, gain;", "constexpr int gain = 4;"),
        either("#define PLACE __device__", "#define PLACE __constant__") +
            "PLACE int gain;",
        either("__device__", "__constant__") + "int gain;",
        "namespace fixed { constexpr int gain = 2; } namespace live { "
        "__device__ int gain; }" +
            either("using namespace live;", "using namespace fixed;")})
    EXPECT_THAT(Sink(Cell + Before, "gain"), IsUnchanged()) << Before;
  for (const std::string &Before :
       {"struct Cell {" + either("int &lo, &hi;", "int lo, hi;") + "};",
        "struct Cell { int" + either("&", "") + "hi; };",
        either("typedef int &held;", "typedef int held;") +
            "struct Cell { held hi; };",
        "struct Own { int hi; }; struct Lent { int &hi; };" +
            either("using Cell = Lent;", "using Cell = Own;")})
    EXPECT_THAT(Sink(Before, "cell.hi"), IsUnchanged()) << Before;
}

TEST(OtherBuilds, ATableMayNotBeStatic) {
  auto Table = [](const std::string &Before) {
    return rewrite("table", Before + R"(__device__ int step(int n) {
  const int steps[2] = {gain, 2};
  return steps[n];
}
__global__ void k(int *out, int n) { out[0] = step(n); })");
  };
  const std::string Gain = "constexpr int gain = 1;";
  EXPECT_THAT(Table(Gain), Writes("static const int steps"));
  for (const std::string &Before :
       {Gain + either("constexpr", ""),
        Gain + either("#define MAYBE constexpr", "#define MAYBE inline") +
            "MAYBE ",
        Gain + either("#define MAYBE constexpr", "#define MAYBE") + "MAYBE ",
        "namespace fixed {" + Gain +
            "} namespace live { __constant__ int gain; }" +
            either("using namespace live;", "using namespace fixed;")})
    EXPECT_THAT(Table(Before), IsUnchanged()) << Before;
}

TEST(OtherBuilds, ATemplateMayBeInstantiated) {
  const std::string Put =
      "static __device__ void put(float *w, int at) { w[at] = 1.f; }\n";
  const std::string Call = "float a[2] = {}; put(a, n); out[i] = a[0];";
  const std::string Longer = "template <class T> __device__ void f(T at) { "
                             "float b[5] = {}; put(b, at); }\n";
  EXPECT_THAT(rewrite("select", kernel(Call, Put + Longer)), IsUnchanged());
  EXPECT_THAT(
      rewrite(
          "select",
          kernel(Call + "f(n);",
                 Put +
                     "template <class T> __device__ void f(T at) { float b[5] "
                     "= {}; if constexpr (sizeof at > 4) put(b, at); }\n")),
      IsUnchanged());

  const std::string Pick = "template <int N> static __device__ float pick(int "
                           "at) { float w[N] = {1, 2}; return w[at]; }\n";
  EXPECT_THAT(rewrite("select", kernel("out[i] = pick<2>(n);", Pick)),
              Writes("== 0 ? w[0] : w[1]"));
  for (const char *Argument : {"at", "1"})
    EXPECT_THAT(rewrite("select", kernel("out[i] = pick<2>(n);",
                                         Pick +
                                             "template <class T> __device__ "
                                             "float f(T at) { return pick<5>(" +
                                             Argument + "); }\n")),
                IsUnchanged())
        << Argument;
}

TEST(OtherBuilds, AConstantMayBeAnObjectInMemory) {
  auto SinkPastAStore = [](const std::string &Other) {
    return rewrite("sink",
                   kernel("const float a = gain * n;\nout[0] = 1;\nout[1] = a;",
                          either(Other, "constexpr float gain = 2;")));
  };
  EXPECT_THAT(SinkPastAStore("static_assert(1 > gain, \"\");"),
              Writes("out[0] = 1; const float a"));
  for (const char *Other : {"__device__ Cell<float> gain;",
                            "__device__ Cell<Pair<int, float>> gain;",
                            "extern __device__ Cell<float> &gain;",
                            "extern __device__ lib::Cell &gain;"})
    EXPECT_THAT(SinkPastAStore(Other), IsUnchanged()) << Other;
}

TEST(OtherBuilds, AMacroMayNameWhatALiftedVariableWouldHide) {
  EXPECT_THAT(
      rewrite(
          "split",
          kernel("$ out[0] = SCALE;\nfloat gain = in[i];\n\n$\nout[1] = gain;",
                 "__device__ float gain;" +
                     either("#define SCALE gain", "#define SCALE 1.f"))),
      Writes("out[0] = SCALE; } float gain = in[i];"));
}

TEST(OtherBuilds, AnotherHeadMayHaveOtherTypes) {
  EXPECT_THAT(
      rewrite("hoist",
              either("__global__ void k(double *out, double a, double b)",
                     "__global__ void k(float *out, float a, float b)") +
                  "{\nout[0] = a * b;\nout[1] = a * b;\n}"),
      Not(Keeps("const float")));
}

TEST(OtherBuilds, ASpecifierStaysWithItsFunction) {
  const std::string Body = "$\n\n$";
  EXPECT_THAT(
      rewrite("split", kernel(Body, "#ifdef OTHER\nextern \"C\"\n#endif")),
      Writes("k_zero[2]; #ifdef OTHER extern \"C\" #endif __global__"));
  EXPECT_THAT(rewrite("split", kernel(Body, either("#define API extern \"C\"",
                                                   "#define API") +
                                                "API")),
              Writes("k_zero[2]; API __global__"));
}

TEST(OtherBuilds, AMacroMayDeclareOrPasteAName) {
  EXPECT_THAT(
      rewrite(
          "split",
          kernel("TIC(t);\n$\n\n$\nTOC(t);",
                 either("#define TIC(t) long long t = clock64()\n#define "
                        "TOC(t) out[0] = t",
                        "#define TIC(t) ((void)0)\n#define TOC(t) ((void)0)"))),
      Writes("TIC(t); if (k_zero[0] == 0)"));
  EXPECT_THAT(
      rewrite("const",
              kernel("int x1 = n, y = n;\nout[x1 + y] = NEXT(1);",
                     either("#define NEXT(k) x##k++", "#define NEXT(k) 0"))),
      Writes("int x1 = n; const int y = n;"));
}

TEST(OtherBuilds, AConstantMayBeNone) {
  EXPECT_THAT(
      rewrite("hoist",
              kernel("const int a = NX;\nconst int b = a + 2;\nout[b] = 0;",
                     either("#define NX n", "#define NX 16"))),
      IsUnchanged());
  EXPECT_THAT(
      rewrite("hoist",
              kernel("const int wide = 2 * HALO;\nif (HALO > 0) {\nconst int "
                     "per = 64 / HALO;\nout[per] = wide;\n}",
                     "#ifndef HALO\n#define HALO 2\n#endif")),
      AllOf(Writes("constexpr int wide"), Keeps("const int per")));
}

TEST(OtherBuilds, ABranchMayCloseABrace) {
  EXPECT_THAT(
      rewrite("hoist", kernel("if (n) {\nout[0] = i * n;\n#ifdef OTHER\n} else "
                              "{\n#endif\nout[1] = i * n;\n}")),
      AllOf(IsUnchanged(), Refuses("unbalanced braces")));
}

TEST(OtherBuilds, ATypeMayBeAnotherKind) {
  auto Const = [](const std::string &Other) {
    return rewrite("const", kernel("real w = in[0];\nout[0] = w;",
                                   either(Other, "typedef float real;")));
  };
  EXPECT_THAT(Const("typedef double real;"), Writes("const real w"));
  EXPECT_THAT(Const("typedef Dual real;"),
              AllOf(IsUnchanged(), Refuses("of a class")));
  EXPECT_THAT(Const("struct real { operator float(); };"), IsUnchanged());
  EXPECT_THAT(
      rewrite(
          "scope",
          kernel("ACC w;\nw = in[0];\nout[0] = w;\n\nw = in[1];\nout[1] = w;",
                 either("#define ACC __shared__ float", "#define ACC float"))),
      AllOf(IsUnchanged(), Refuses("may be in memory")));
  EXPECT_THAT(
      rewrite("remat",
              withWork("struct Small { using index = int; };" +
                       either("using Config = Big;", "using Config = Small;") +
                       "__global__ void k(const float *in, float *out) {\n"
                       "const Config::index i = threadIdx.x;\n$\n$\n$\n}")),
      AllOf(IsUnchanged(), Refuses("in another build")));
}

TEST(OtherBuilds, AnIndexMayBeWiderAndAnArrayAClass) {
  auto Collapse = [](const std::string &Step, const std::string &Before) {
    return rewrite(Step, Before + R"(
      #define AT(i, j, k) ((i) + g.nx * ((j) + g.ny * (k)))
      __global__ void k(Field u, Grid g, int i, int j, int k) {
        u[AT(i, j, k)] = u[AT(i + 1, j, k)] + u[AT(i, j + 1, k)];
      })");
  };
  const std::string Field = "typedef float *Field;",
                    Grid = "struct Grid { int nx, ny; };";
  EXPECT_THAT(Collapse("collapse-index=wrap", Field + Grid), Writes("u_base"));
  EXPECT_THAT(Collapse("collapse-index=wrap",
                       Field + "struct Grid {" +
                           either("long nx, ny;", "int nx, ny;") + "};"),
              IsUnchanged());
  EXPECT_THAT(Collapse("collapse-index=pointer", Field + Grid),
              Writes("u_here"));
  EXPECT_THAT(Collapse("collapse-index=pointer",
                       either("typedef Strided Field;", Field) + Grid),
              Not(Keeps("u_here")));
}

TEST(OtherBuilds, ASharedValueMayBeHalfOrDifferByThread) {
  EXPECT_THAT(
      rewrite("shared=scalars",
              kernel("real s = in[i];\n$ $\ns += in[0];\nout[0] = s;",
                     either("typedef __half real;", "typedef float real;"))),
      AllOf(Keeps("real s = in[i];"), Refuses("cannot be volatile")));
  EXPECT_THAT(rewrite("shared=uniform",
                      kernel("const float c = in[ROW];\n$ $\nout[0] = c;",
                             "#ifndef ROW\n#define ROW blockIdx.x\n#endif")),
              IsUnchanged());
}

TEST(OtherBuilds, TheHostCompilerMaySeeTheGuards) {
  const std::string Helper =
      " void f(const float *in, float *out, int i) {\n$\n\n$\n}\n";
  EXPECT_THAT(
      rewrite("split", kernel("f(in, out, i);",
                              either("#define HD", "#define HD __device__") +
                                  "HD" + Helper)),
      Writes("#else static const int f_zero[2] = {0}; #endif"));
  EXPECT_THAT(rewrite("split", kernel("f(in, out, i);",
                                      "#if __CUDA_ARCH__ >= 300\n__device__" +
                                          Helper + "#endif")),
              AllOf(IsUnchanged(), Refuses("architecture")));
}

} // namespace
} // namespace regtrim
