// What functions and statements may do, and which values a block shares.
#include "PassTesting.h"
#include "regtrim/Analysis/Operands.h"
#include "regtrim/Analysis/Uniformity.h"

using namespace llvm;
using testing::ElementsAre;

namespace regtrim {
namespace {

/// Of a kernel with \p Body, which \p Before precedes.
Effects effectsOf(const std::string &Body, const std::string &Before = "",
                  StringRef Library = "") {
  Effects Does;
  viewKernel(Before +
                 "\n__global__ void k(float *p, const float *c, int n) {\n" +
                 Body + "\n}",
             [&](const FunctionView &Kernel) {
               Does = Kernel.Calls.effectsOf(Kernel.Decl);
             },
             {.SystemHeader = Library});
  return Does;
}

bool isHarmless(const Effects &Does) {
  return !Does.ordersMemory() && !Does.Exits && !Does.WritesMemory &&
         !Does.CallsUnknown && !Does.ReadsThread && !Does.DefeatsConst;
}

bool mayDoAnything(const Effects &Does) {
  return Does.Synchronises && Does.Exits && Does.WritesMemory &&
         Does.ReadsThread && Does.ReadsClock && Does.DefeatsConst;
}

TEST(Effects, ArithmeticAndMathAreHarmless) {
  EXPECT_TRUE(isHarmless(effectsOf(
      "float a[2] = {c[0], __ldg(c)}; a[1] += tgammaf(a[0]) * nanf(\"\") * "
      "__dp4a(n, n, n) * min(n, 2);"
      "float2 v = make_float2(std::sqrt(a[1]), __int_as_float(n)), w; w = "
      "v;")));
}

TEST(Effects, TheToolkitIsReadThroughItsBodies) {
  EXPECT_TRUE(effectsOf("__syncthreads();").Synchronises);
  EXPECT_TRUE(effectsOf("n = __shfl_xor_sync(~0u, n, 1);").Synchronises);
  EXPECT_TRUE(effectsOf("atomicAdd(p, 1);").Communicates);
  EXPECT_TRUE(effectsOf("__trap();").Exits);
  EXPECT_TRUE(effectsOf("n = clock();").ReadsClock);
  EXPECT_TRUE(effectsOf("sincosf(n, p, p + 1);").WritesMemory);
  const Effects Block = effectsOf("n = blockIdx.x;");
  EXPECT_TRUE(Block.ReadsLaunch && isHarmless(Block));
}

TEST(Effects, ANameIsNoEvidence) {
  const StringRef Library =
      "__device__ inline int sync_atom(int x) { return x; }\n"
      "__device__ int __mystery(int);\n"
      "__device__ int elsewhere(int);";
  const std::string Include = "#include <library.h>";
  EXPECT_TRUE(isHarmless(effectsOf("n = sync_atom(n);", Include, Library)));
  const Effects BuiltIn = effectsOf("n = __mystery(n);", Include, Library);
  EXPECT_TRUE(mayDoAnything(BuiltIn) && !BuiltIn.CallsUnknown);
  const Effects Linked = effectsOf("n = elsewhere(n);", Include, Library);
  EXPECT_TRUE(mayDoAnything(Linked) && Linked.CallsUnknown);
}

TEST(Effects, AsmIsReadInstructionByInstruction) {
  auto Of = [](const std::string &Code) {
    return effectsOf("asm volatile(\"" + Code + "\" : \"+r\"(n));");
  };
  EXPECT_TRUE(isHarmless(Of("")));
  EXPECT_TRUE(isHarmless(Of("add.s32 %0, %0, 1; // no barrier, no exit")));
  EXPECT_TRUE(
      isHarmless(Of("{ .reg .pred p; .reg .b32 t<2>; setp.eq.s32 p, %0, "
                    "0; @!p bra DONE; mov.b32 t1, 1; DONE: }")));
  EXPECT_TRUE(isHarmless(Of("add.cc.u32 %0, %0, 1; addc.u32 %0, %0, 0;")));
  EXPECT_TRUE(Of("ret;").Exits);
  EXPECT_TRUE(Of("{ .reg .pred p; setp.eq.s32 p, %0, 0; @p exit; }").Exits);
  EXPECT_TRUE(Of("mov.u32 %0, %%laneid;").ReadsThread);
  EXPECT_TRUE(Of("mov.u32 %0, %%tid.y;").ReadsThread);
  EXPECT_TRUE(Of("mov.u32 %0, %%clock;").ReadsClock);
  EXPECT_TRUE(Of("st.shared.u32 [%0], %0;").WritesMemory);
  EXPECT_FALSE(Of("ld.shared.u32 %0, [%0];").Communicates);
  EXPECT_TRUE(Of("ld.relaxed.cta.shared::cta.u32 %0, [%0];").Communicates);
  EXPECT_TRUE(Of("setmaxnreg.inc.sync.aligned.u32 232;").SetsRegisterCount);
  for (const char *Unlisted :
       {"griddepcontrol.wait;", "bra OUTSIDE;", "mov.u32 %0, earlier;",
        ".reg .b32 later;", "{", "addc.u32 %0, %0, 0;", "add.cc.u32 %0, %0, 1;",
        "mov.u32 %0, %%pm0;"})
    EXPECT_TRUE(mayDoAnything(Of(Unlisted))) << Unlisted;
}

TEST(Effects, CodeThatRunsWithoutBeingCalledCounts) {
  const std::string Types = R"(
    struct Waits { int n; __device__ ~Waits() { __syncthreads(); } };
    __device__ Waits make();
    struct Counts { int n = atomicAdd((int *)0, 1); };
    struct Base { __device__ Base(int) { __trap(); } };
    struct Derived : Base { using Base::Base; };
    __device__ void leave(int *) { __trap(); }
  )";
  EXPECT_TRUE(effectsOf("n = Waits{1}.n;", Types).Synchronises);
  EXPECT_TRUE(effectsOf("Counts many[4] = {{1}};", Types).Communicates);
  EXPECT_TRUE(effectsOf("Derived d(1);", Types).Exits);
  EXPECT_TRUE(
      effectsOf("int x __attribute__((cleanup(leave))) = 0;", Types).Exits);
}

TEST(Effects, OnlyWritesToOwnVariablesAreNoWritesToMemory) {
  for (const char *Body :
       {"p[0] = 1;", "++*p;", "float &r = *p; r = 1;", "[&] { n = 1; }();",
        "*(float2 *)p = float2{};", R"(asm("mov.b32 %0, 0;" : "=f"(*p));)"})
    EXPECT_TRUE(effectsOf(Body).WritesMemory) << Body;
}

TEST(Effects, EachWayAroundConstIsSeen) {
  for (const char *Body :
       {"*const_cast<float *>(c) = 0;", "(float &)*c = 0;",
        "*(float *)(size_t)c = 0;", "memcpy(&p, &c, sizeof p);",
        "p = __builtin_bit_cast(float *, c);",
        "union { const float *in; float *out; } u = {c}; p = u.out;",
        "p = (float *)__builtin_assume_aligned(c, 16);",
        "struct S { mutable int n; }; ((const S *)c)->n = 1;",
        R"(asm("st.f32 [%0], 0.0;" :: "l"(c));)"})
    EXPECT_TRUE(effectsOf(Body).DefeatsConst) << Body;
  EXPECT_FALSE(
      effectsOf(
          "c = static_cast<const float *>(__builtin_assume_aligned(c, 16));"
          "n = ((const int *)c)[0] + ((int *)p)[0];")
          .DefeatsConst);
}

TEST(Effects, SetmaxnregIsSeenWhereverItIsWritten) {
  const std::string Asm = "asm(R\"(setmaxnreg.inc.sync.aligned.u32 232;)\");";
  EXPECT_TRUE(effectsOf("grow();", "#include <library.h>",
                        "__device__ inline void grow() {\n#ifdef OTHER\n" +
                            Asm + "\n#endif\n}")
                  .SetsRegisterCount);
  EXPECT_TRUE(
      effectsOf(
          "grow<false>();",
          "template <bool On> __device__ void grow() { if constexpr (On) " +
              Asm + "}")
          .SetsRegisterCount);
  EXPECT_TRUE(
      effectsOf("NV_IF_TARGET(NV_IS_HOST, (grow();))",
                "#include <nv/target>\n__device__ void grow() {" + Asm + "}")
          .SetsRegisterCount);
}

TEST(Effects, AnotherBuildsHelperGoesOnPastTheTailsOfALoop) {
  EXPECT_TRUE(effectsOf("step(n);", R"(
#ifdef OTHER
__device__ void step(int n) {
  do {
#ifdef EARLY
  } while (--n > 4);
#else
  } while (--n);
#endif
  __syncthreads();
}
#else
__device__ void step(int) {}
#endif
)")
                  .Synchronises);
}

TEST(Effects, OtherBuildsCount) {
  auto In = [](const std::string &Code) {
    return "#ifdef OTHER\n" + Code + "\n#endif\n";
  };
  EXPECT_TRUE(effectsOf(In("__syncthreads();")).Synchronises);
  EXPECT_TRUE(
      effectsOf(In("extern __shared__ float tile[];")).UsesDynamicShared);
  EXPECT_TRUE(effectsOf(In("tile[0] = 1;"), "extern __shared__ float tile[];")
                  .UsesDynamicShared);
  EXPECT_TRUE(effectsOf(In(R"(asm("setmaxnreg.dec.sync.aligned.u32 40;");)"))
                  .SetsRegisterCount);
  EXPECT_TRUE(mayDoAnything(effectsOf(In("never_declared(n);"))));
  EXPECT_TRUE(
      effectsOf(In("wait();"), "__device__ void wait() { __syncwarp(); }")
          .Synchronises);
  EXPECT_TRUE(effectsOf("LOG(printf(\"\"));",
                        In("#define LOG(x) x\n#else\n#define LOG(x)"))
                  .Prints);
  EXPECT_TRUE(effectsOf("step();", In("__device__ void step() { __trap(); }\n"
                                      "#else\n__device__ void step() {}"))
                  .Exits);
  EXPECT_TRUE(
      effectsOf("assert(n);", "#define NDEBUG\n#include <cassert>").Exits);

  for (const char *Call : {"clear<4>(p);", "(*hooks[0])(p);", "hooks[0](p);"})
    EXPECT_TRUE(mayDoAnything(effectsOf(In(Call)))) << Call;
  EXPECT_TRUE(effectsOf(In("atomicExch(p, 0.f);"),
                        "__device__ void atomicExch(char) {}")
                  .Communicates);
  EXPECT_TRUE(
      effectsOf(In("while (*flag) {}"), "__device__ volatile int *flag;")
          .Communicates);
  EXPECT_TRUE(effectsOf("#if !defined(__CUDA_ARCH__)\n#elif __CUDA_ARCH__ < "
                        "800\n__trap();\n#else\n#endif")
                  .Exits);
  const std::string Settings =
      In("constexpr bool Stops = true; using Policy = Loud;\n#else\n"
         "constexpr bool Stops = false; using Policy = struct Quiet;") +
      R"(
    struct Quiet { static __device__ void mark() {} };
    struct Loud { static __device__ void mark() { __trap(); } };
    template <class T> __device__ void chosen(T) { if constexpr (Stops) __trap(); }
    template <bool> __device__ void special() {}
    template <> __device__ void special<true>() { __trap(); })";
  for (const char *Call :
       {"chosen(n);", "Policy::mark();", "special<Stops>();"})
    EXPECT_TRUE(effectsOf(Call, Settings).Exits) << Call;

  EXPECT_FALSE(
      effectsOf(
          "step();",
          In("__device__ void step() {}\n#else\n__device__ void step() {}"))
          .Recurses);
  EXPECT_FALSE(effectsOf(In("if (n > (float)(n)) (void)static_cast<int>(n);"))
                   .ordersMemory());
  EXPECT_FALSE(effectsOf(In("n = sqrtf(n) * float(n);")).ordersMemory());
  // The host side is parsed on its own.
  EXPECT_TRUE(isHarmless(effectsOf("#ifndef __CUDA_ARCH__\nabort();\n#endif")));
}

std::vector<std::string> uniformIn(const std::string &Body,
                                   StringRef Library = "") {
  std::vector<std::string> Names;
  viewKernel("#include <library.h>\n__global__ void k(const int *p) {\n" +
                 Body + "\n}",
             [&](const FunctionView &Kernel) {
               const auto Uniform = uniformVariables(Kernel);
               for (const Local &Each : Kernel.Variables.all())
                 if (Uniform.contains(&Each) && Each.name() != "p")
                   Names.push_back(Each.name().str());
             },
             {.SystemHeader = Library});
  return Names;
}

TEST(Uniformity, FollowsOperands) {
  EXPECT_THAT(
      uniformIn("int a = p[blockIdx.x], b = abs(a), c = b + threadIdx.y,"
                "d = p[c], e = 1; e += c; int f = e;"),
      ElementsAre("a", "b"));
}

TEST(Uniformity, ALibraryFunctionIsUniformOnlyIfItsBodyShowsIt) {
  EXPECT_THAT(
      uniformIn("int a = row(1), b = lane(1), c = next(1), d = tuned(1),"
                "e = opaque(1), f = twice(1);",
                R"(
    __device__ inline int row(int n) { return n * threadIdx.y; }
    __device__ inline int lane(int n) { asm("mov.u32 %0, %%laneid;" : "=r"(n)); return n; }
    __device__ inline int next(int n) { static int count; return count += n; }
    __device__ inline int tuned(int n) {
    #ifdef OTHER
      n += threadIdx.x;
    #endif
      return n;
    }
    __device__ int opaque(int);
    __device__ inline int twice(int n) { return 2 * n; })"),
      ElementsAre("f"));
}

} // namespace
} // namespace regtrim
