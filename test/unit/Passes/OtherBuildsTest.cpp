// Edits that would be right in the parsed build, and wrong in another.
#include "PassTesting.h"
#include "regtrim/Analysis/FixedTypes.h"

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

/// Two classes that every build compiles, and an alias that chooses one.
std::string chosen(const std::string &Other, const std::string &Parsed) {
  return "struct Other {" + Other + "};\nstruct Parsed {" + Parsed + "};" +
         either("using Chosen = Other;", "using Chosen = Parsed;");
}

TEST(OtherBuilds, AnotherClassMayTakeAReference) {
  const std::string Classes = chosen(
      "__device__ static void fix(float &); __device__ void operator()(float "
      "&);",
      "__device__ static void fix(float); __device__ void operator()(float);");
  auto ConstOnV = [&](const std::string &Call) {
    return rewrite(
        "const",
        kernel("float v = in[i];\n" + Call + "\nout[i] = v;", Classes));
  };
  for (const char *Call :
       {"Parsed::fix(v);", "Parsed().fix(v);", "Parsed()(v);"})
    EXPECT_THAT(ConstOnV(Call), Writes("const float v")) << Call;
  for (const char *Call :
       {"Chosen::fix(v);", "Chosen c; c.fix(v);", "Chosen c; c(v);"})
    EXPECT_THAT(ConstOnV(Call), Not(Keeps("const float v"))) << Call;
}

TEST(OtherBuilds, AnotherClassMayChangeTheSizeOfABlock) {
  auto Bounds = [](const std::string &Class) {
    return rewrite(
        "bounds=block",
        chosen("static void adjust(int &);", "static void adjust(int);") +
            "__global__ void k() {}\nint main() { int threads = 128; " + Class +
            "::adjust(threads); k<<<1, threads>>>(); }");
  };
  EXPECT_THAT(Bounds("Parsed"), Writes("__launch_bounds__(128)"));
  EXPECT_THAT(Bounds("Chosen"), IsUnchanged());
}

TEST(OtherBuilds, AnotherClassMayUseTheIndices) {
  auto Block = [](const std::string &Class) {
    return rewrite(
        "block",
        chosen("__device__ static int lane(int) { return threadIdx.x; }",
               "__device__ static int lane(int i) { return i; }") +
            "__global__ void k(int *out) { const int i = blockIdx.x * "
            "blockDim.x + threadIdx.x; out[i] = " +
            Class + "::lane(i); }\nint main() { k<<<4, 256>>>(0); }");
  };
  EXPECT_THAT(Block("Parsed"), Not(IsUnchanged()));
  EXPECT_THAT(Block("Chosen"), IsUnchanged());
}

TEST(OtherBuilds, AnAliasMaySendAHelperOtherCalls) {
  auto Slots = [](const std::string &Class) {
    return rewrite(
        "shared=arrays",
        chosen("__device__ static float pick(int n) { float b[8] = {}; b[n] = "
               "1; return b[n + 1]; }",
               "__device__ static float pick(int n) { return n; }") +
            "__global__ void k(float *out, int n) { *out = Other::pick(n); }\n"
            "__global__ void wide(float *out, int n) { *out = " +
            Class +
            "::pick(n); }\nint main() { k<<<1, 64>>>(0, 0); wide<<<1, "
            "256>>>(0, 0); }");
  };
  EXPECT_THAT(Slots("Parsed"), Writes("b[8][64]"));
  EXPECT_THAT(Slots("Chosen"), IsUnchanged());
}

TEST(OtherBuilds, AnObjectMayHaveADestructor) {
  auto IsTracked = [](const std::string &Before) {
    bool Found = false;
    viewKernel(kernel("Chosen guard = {out};", Before),
               [&](const FunctionView &Function) {
                 Found = Function.Variables.all().back().isTracked();
               });
    return Found;
  };
  EXPECT_TRUE(IsTracked(chosen("float *p;", "float *p;")));
  EXPECT_FALSE(IsTracked(
      chosen("float *p; __device__ ~Other() { *p = 0; }", "float *p;")));
  EXPECT_FALSE(IsTracked("struct Chosen { float *p;" +
                         either("__device__ ~Chosen() { *p = 0; }", "") +
                         "};"));
}

TEST(OtherBuilds, ATemplatesNumberMayBeAClass) {
  auto Const = [](const std::string &Other) {
    return rewrite("const", "struct Dual { __device__ Dual(float); };" +
                                either(Other, "typedef float scalar;") + R"(
template <class T> __global__ void k(T *out) {
  T w = out[1];
  out[0] = w * w;
}
template __global__ void k(scalar *);)");
  };
  EXPECT_THAT(Const("typedef double scalar;"), Writes("const T w"));
  for (const char *Other : {"typedef Dual scalar;", "#define scalar Dual",
                            "using scalar = thrust::complex<float>;"})
    EXPECT_THAT(Const(Other), IsUnchanged()) << Other;
}

TEST(OtherBuilds, ADivisionMayBeOfIntegers) {
  auto Hoist = [](const std::string &Type) {
    return rewrite("hoist", Type + R"(
__global__ void k(value *out, value total, value count, int n) {
  for (int i = 0; i < n; ++i) {
    if (count != 0) out[i] = total / count;
  }
})");
  };
  EXPECT_THAT(Hoist("typedef float value;"), Not(IsUnchanged()));
  EXPECT_THAT(Hoist(either("typedef int value;", "typedef float value;")),
              IsUnchanged());
}

TEST(OtherBuilds, APointerMayBeAnArrayClass) {
  auto Pointer = [](const std::string &Before, const std::string &Parameter,
                    const std::string &Array) {
    return rewrite(
        "collapse-index=pointer",
        "#define AT(i, j) ((i) + nx * (j))\n" + Before +
            "\n__global__ void k(float *out, " + Parameter +
            ", int nx) {\nint i = threadIdx.x, j = blockIdx.x;\n*out = " +
            Array + "[AT(i, j)] + " + Array + "[AT(i + 1, j)] + " + Array +
            "[AT(i, j + 1)];\n}\n");
  };
  EXPECT_THAT(Pointer(either("typedef double real;", "typedef float real;"),
                      "real *u", "u"),
              Writes("&u["));
  EXPECT_THAT(Pointer(either("#define FIELD Strided", "#define FIELD float *"),
                      "FIELD u", "u"),
              Not(Keeps("&u[")));
  EXPECT_THAT(
      Pointer("struct Grid {" + either("Strided u;", "float *u;") + "};",
              "Grid g", "g.u"),
      Not(Keeps("&g.u[")));
}

TEST(OtherBuilds, AMathFunctionMayBeAnother) {
  auto Outline = [](const std::string &Before, const std::string &Base,
                    const std::string &Start) {
    return rewrite("outline=double",
                   Before + "\nstruct Model" + Base +
                       " {\n__device__ double at(double x) {\n" + Start +
                       "return exp(x) + exp(x * x);\n}\n};\n__global__ void "
                       "k(double *out) { *out = Model().at(*out); }\n");
  };
  const std::string Classes = chosen("__device__ double exp(double);", "");
  EXPECT_THAT(Outline(Classes, " : Parsed", ""), Not(IsUnchanged()));
  EXPECT_THAT(Outline(Classes, " : Chosen", ""), IsUnchanged());
  EXPECT_THAT(Outline("", "", either("using fast::exp;", "")), IsUnchanged());
}

TEST(OtherBuilds, AFunctionMayRunOnTheHost) {
  auto Split = [](const std::string &Head) {
    return rewrite("split",
                   withWork(Head + "__device__ void step(const float *in, "
                                   "float *out, int i) {\n$\n\n$\n}\n") +
                       "__global__ void k(float *p) { step(p, p, 0); }\n");
  };
  EXPECT_THAT(Split(""),
              AllOf(Not(IsUnchanged()), Not(Keeps("static const int"))));
  EXPECT_THAT(Split(either("#define HOST __host__", "#define HOST") + "HOST "),
              Writes("static const int"));
}

TEST(OtherBuilds, ATraitMayChooseAWiderIndex) {
  viewKernel(
      either("constexpr bool Large = true;", "constexpr bool Large = false;") +
          R"(
template <bool> struct Traits { using index = int; };
template <> struct Traits<true> { using index = long; };
__global__ void k(Traits<Large>::index at, int plain) {})",
      [](const FunctionView &Function) {
        EXPECT_TRUE(
            typeVariesByBuild(*Function.Decl.getParamDecl(0), Function));
        EXPECT_FALSE(
            typeVariesByBuild(*Function.Decl.getParamDecl(1), Function));
      });
}

TEST(OtherBuilds, ATableMayFillConstantMemory) {
  auto Split = [](const std::string &Size) {
    return rewrite("split",
                   kernel(withWork("$\n\n$"),
                          Size + "\n__constant__ float table[SIZE];\n"));
  };
  EXPECT_THAT(Split("#define SIZE 1024"), Not(IsUnchanged()));
  EXPECT_THAT(Split("#ifndef SIZE\n#define SIZE 1024\n#endif"),
              AllOf(IsUnchanged(), Refuses("no constant memory left")));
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
      IsUnchanged());
}

TEST(OtherBuilds, ABranchMayCloseABrace) {
  EXPECT_THAT(
      rewrite("hoist", kernel("if (n) {\nout[0] = i * n;\n#ifdef OTHER\n} else "
                              "{\n#endif\nout[1] = i * n;\n}")),
      AllOf(IsUnchanged(), Refuses("unbalanced braces")));
}

std::string loopWithHeads(const std::string &Other, const std::string &Body) {
  return either(Other, "for (int k = i; k < n; k += 32) {") + Body + "\n}\n";
}

TEST(OtherBuilds, BranchesMayGiveALoopItsHeadOrItsTail) {
  const std::string Body = "int a = k * n;\nout[a] = 0;";
  for (const std::string &Loop :
       {loopWithHeads("if (!i) for (int k = 0; k < n; ++k) {", Body),
        "int k = 0;\ndo {\n" + Body +
            either("} while (++k < n && i);", "} while (++k < n);")})
    EXPECT_THAT(rewrite("const", kernel(Loop)), Writes("const int a")) << Loop;

  for (const std::string Other :
       {"each(n, [&](int k) {", "auto f = [&](int k) {", "if (n) f = [&] {",
        "if (n) { for (int k = 0; k < n; ++k) {"})
    EXPECT_THAT(rewrite("const", kernel(loopWithHeads(Other, Body))),
                AllOf(IsUnchanged(), Refuses("unbalanced braces")))
        << Other;
  EXPECT_THAT(
      rewrite("const", kernel("#if !OTHER\nif (n) {\n#elif MORE\nif (i) "
                              "{\n#endif\nint a = n;\nout[a] = 0;\n}")),
      AllOf(IsUnchanged(), Refuses("unbalanced braces")));
}

TEST(OtherBuilds, AVariableMayLoseTheDeclarationThatHidesIt) {
  auto ConstOnK = [](const std::string &Inner) {
    return rewrite(
        "const",
        kernel("int k = 0;\nout[k] = 0;" + Inner,
               "#include <cassert>\nnamespace outer { __device__ int k; }"));
  };
  for (const std::string &Inner :
       {std::string("{ int k = n; ++k; }"),
        "{" + either("", "int k = n;") + either("", "++k;") + "}",
        either("", "for (int k = 0; k < n; ++k) out[k] = 1;") + "out[k] = 2;",
        std::string("\n#if !OTHER\nfloat w = n;\n#elif MORE\ndouble w = "
                    "n;\n#endif\nout[0] = w;"),
        "{" + either("", "int own = n;") + "assert(own); }"})
    EXPECT_THAT(ConstOnK(Inner), Writes("const int k = 0")) << Inner;
  for (const std::string &Inner :
       {"{" + either("", "int k = n;") + "++k; }",
        "{" + either("", "using outer::k;") + "++k; }",
        "{" + either("", "union { int k; float f; };") + "k = 1; }",
        "{" + either("", "enum { k };") + "out[k] = 1; }",
        loopWithHeads("while (in[0]) {", "++k;")})
    EXPECT_THAT(
        ConstOnK(Inner),
        AllOf(IsUnchanged(), Refuses("only some builds declare its 'k'")))
        << Inner;
}

TEST(OtherBuilds, AConstantMayBeAVariable) {
  auto Sink = [](const std::string &Outer, const std::string &Inner) {
    return rewrite(
        "sink",
        kernel(Outer + "\n{" + Inner +
                   "\nint v = level * n;\ntotal = n;\n$\n$\nout[0] = v;\n}",
               "__device__ int level, total;" +
                   either("#define FIXED(...)",
                          "#define FIXED(...) __VA_ARGS__")));
  };
  const std::string Constant = "const int level = n;",
                    Alias = "int &level = total;";
  EXPECT_THAT(Sink("", Constant), Not(IsUnchanged()));
  EXPECT_THAT(Sink(Constant, either(Alias, "")), IsUnchanged());
  for (const std::string &Inner :
       {either("", Constant), either(Alias, Constant),
        "FIXED(" + Constant + ")",
        either("out[8] = level;", "enum { level = 3 };")})
    EXPECT_THAT(Sink("", Inner), IsUnchanged()) << Inner;
}

TEST(OtherBuilds, ATableMayHoldAVariable) {
  const std::string Body = "{ const int w[4] = {N, 2, 3, 5}; *out = w[n]; }",
                    Head = "__global__ void k(float *out, int n",
                    Constant = "constexpr int N = 3;";
  auto InNamespace = [&](const std::string &Declared) {
    return "__device__ int N; namespace inner {" + Declared + Head + ")" +
           Body + "}";
  };
  EXPECT_THAT(rewrite("table", InNamespace(Constant)), Writes("static"));
  const std::vector<std::string> Hidden = {
      InNamespace(either("", Constant)),
      either("", "template <int N>") + Head + either(", int N", "") + ")" +
          Body + either("", "template __global__ void k<3>(float *, int);"),
      either("#define FIX_N", "#define FIX_N enum { N = 3 }") + Head +
          ", int N) { { FIX_N; " + Body + "} }"};
  for (const std::string &Code : Hidden)
    EXPECT_THAT(rewrite("table", Code), IsUnchanged()) << Code;
}

TEST(OtherBuilds, AnElseMayJoinAnotherIf) {
  const std::string First = "int a = n;\nif (n) { out[a] = 1; }",
                    Second = "if (i) { out[0] = 2; }",
                    Else = "else { out[0] = 3; }";
  const std::vector<std::string> Unclear = {
      "\n#ifndef OTHER\n" + Second + "\n#else\n" + Else + "\n#endif",
      either("", Second) + Else,
      either("", Second) + "#ifdef OTHER\n" + Else + "\n#endif"};
  for (const std::string &Rest : Unclear)
    EXPECT_THAT(rewrite("const", kernel(First + Rest)),
                AllOf(IsUnchanged(), Refuses("changes its control flow")))
        << Rest;
  const std::vector<std::string> Clear = {either(Second, Second) + Else,
                                          "\n#ifdef OTHER\nelse " + Second +
                                              "\n#endif\n" + Else};
  for (const std::string &Rest : Clear)
    EXPECT_THAT(rewrite("const", kernel(First + Rest)), Writes("const int a"))
        << Rest;
}

TEST(OtherBuilds, AnIfKeepsTheElseOfAnotherBuild) {
  const std::string Kept = "if (n) {\nout[1] = 1;\n}\n#ifdef OTHER\nelse "
                           "{\nout[1] = 0;\n}\n#endif\n";
  const Rewritten Result =
      rewrite("split=by-2", kernel("$\n\n$\n\n" + Kept + "\n$\n\n$"));
  EXPECT_THAT(Result, Writes("_zero[0] == 0"));
  EXPECT_THAT(Result.Text, testing::HasSubstr(Kept));
  EXPECT_THAT(rewrite("const", kernel("if (n) out[0] = 1;\n#ifdef OTHER\nelse "
                                      "out[0] = 0;\n#endif")),
              AllOf(IsUnchanged(), Refuses("changes its control flow")));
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
