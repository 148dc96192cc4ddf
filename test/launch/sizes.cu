// A block size is known only in forms that are fixed in every build. Occupancy goes by this build's size all the same.
// Each kernel's name says whether its size is known, and what it is.
// REQUIRES: cuda-13
// RUN: regtrim report --arch sm_90 --format json %s -- -DFROM_COMMAND=96 | %query "len(kernels) == 65" \
// RUN:   "not [k['name'] for k in kernels if not k['name'].endswith('_%%d' %% k['block_size'])]" \
// RUN:   "not [k['name'] for k in kernels if k['block_size_known'] != ('unknown' not in k['name'] and 'known' in k['name'])]" \
// RUN:   "not any(k['failed_launches'] for k in kernels)"

#define KERNEL(name) __global__ void name(float* p) { *p = 1; }

#ifdef IN_ELSE
#else
#define IN_ELSE 64
#endif
#if ! defined(SPACED)
#define SPACED 64
#endif
#if !(defined BRACKETED)
#define BRACKETED 64
#endif
#ifndef CUSTOM_TUNING
#define TUNED 64
constexpr int tuned = 64;
#endif
#ifndef REAL
#define REAL double
#endif
typedef REAL real;
typedef double wide;
#define PLAIN 96
#if PLAIN > 1024
#error too large
#endif
enum { Lanes = 32, AfterLanes };

struct Square : dim3 { Square(unsigned side) : dim3(side, side) {} };
struct Grown : dim3 { Grown(unsigned side) : dim3(side) { y = 4; } };
struct Shape { unsigned side; operator dim3() const { return dim3(side, side); } };
template <class T> struct Tune { static constexpr int threads = 64; };
template <> struct Tune<float> { static constexpr int threads = 256; };
constexpr int twice(int n) { return 2 * n; }

KERNEL(known_derived_256)
KERNEL(known_macro_96)
KERNEL(known_enumerator_33)
KERNEL(known_function_192)
KERNEL(known_size_of_128)
KERNEL(known_traits_64)
KERNEL(known_variables_384)
KERNEL(known_runtime_call_160)
KERNEL(known_cooperative_64)
KERNEL(known_template_128)
KERNEL(unknown_grown_256)
KERNEL(unknown_converted_256)
KERNEL(unknown_in_else_64)
KERNEL(unknown_spaced_64)
KERNEL(unknown_bracketed_64)
KERNEL(unknown_tuned_macro_64)
KERNEL(unknown_tuned_constant_64)
KERNEL(unknown_command_96)
KERNEL(unknown_size_of_128)
KERNEL(unknown_traits_64)
KERNEL(unknown_template_64)
KERNEL(unknown_wrapped_512)
KERNEL(unknown_members_512)
KERNEL(unknown_maybe_assigned_256)
KERNEL(unknown_configured_192)
KERNEL(unknown_pointer_320)
KERNEL(pasted_64)
KERNEL(unknown_directive_64)
KERNEL(unknown_declaration_64)
KERNEL(unknown_base_64)
KERNEL(known_qualified_64)
KERNEL(known_imported_64)
KERNEL(unknown_imported_64)
KERNEL(unknown_imported_by_alias_64)
KERNEL(unknown_imported_member_64)
KERNEL(known_beside_varying_64)
KERNEL(unknown_varying_member_64)
KERNEL(unknown_conditional_member_64)
KERNEL(unknown_member_and_size_64)
KERNEL(unknown_renamed_class_64)
KERNEL(unknown_included_member_64)
KERNEL(unknown_shadowed_class_64)
KERNEL(unknown_final_class_64)
KERNEL(unknown_macro_import_64)
KERNEL(unknown_macro_declares_64)
KERNEL(known_beside_macro_64)
KERNEL(unknown_macro_enum_64)
KERNEL(unknown_macro_namespace_64)
KERNEL(unknown_macro_argument_64)
KERNEL(unknown_macro_alias_64)
KERNEL(known_beside_prototype_64)
// Another build may send them the launch of a namesake, or of another kernel.
__global__ void unknown_overload_64(float* p) { *p = 1; }
__global__ void unknown_overload_64(double* p) { *p = 1; }
__global__ void known_overload_64(float* p) { *p = 1; }
__global__ void known_overload_64(int* p) { *p = 1; }
namespace small { constexpr int N = 64, M = 64; KERNEL(unknown_scope_64) }
namespace big { constexpr int N = 512, M = 512; KERNEL(unknown_scope_64) }
KERNEL(unknown_alias_64)
KERNEL(known_base_64)
__block_size__((16, 8, 2)) KERNEL(known_attribute_256)
__block_size__((128, 1, 1), (2, 1, 1)) KERNEL(known_attribute_and_cluster_128)
// A bound is a maximum, and stands for the size only where nothing says more.
__launch_bounds__(512) KERNEL(known_below_bound_64)
__launch_bounds__(512) KERNEL(unknown_below_bound_64)
__launch_bounds__(512) KERNEL(known_only_bound_512)
__launch_bounds__(512) KERNEL(known_bound_and_variable_512)

#define RUN(size, threads) pasted_##size<<<1, threads>>>(p)
template <class F> void cudaFuncRun(F kernel, float* p) { kernel<<<1, 512>>>(p); }
template <int Threads> void with_number(float* p) { known_template_128<<<1, Threads>>>(p); }
template <int Threads> void with_macro(float* p) { unknown_template_64<<<1, Threads>>>(p); }

struct Small { static constexpr int W = 64; };
struct Big { static constexpr int W = 512; };
struct Only { static constexpr int V = 64; };
#ifndef CONFIG
#define CONFIG Small
#define SCOPE small
#endif
struct App : CONFIG { void run(float* p) { unknown_base_64<<<1, W>>>(p); } };
struct Plain : Only { void run(float* p) { known_base_64<<<1, V>>>(p); } };
namespace tree { struct Walk { static constexpr int T = 64; }; }
namespace small { struct Tile { static constexpr int T = 64; }; struct Row { static constexpr int T = 64; }; }
namespace big { struct Tile { static constexpr int T = 512; }; struct Row { static constexpr int T = 512; }; }
struct Narrow { using Shape = Small; };
#ifndef LAYOUT
#define LAYOUT Narrow
#endif
struct Importer : LAYOUT { using LAYOUT::Shape; void run(float* p) { unknown_imported_member_64<<<1, Shape::W>>>(p); } };
struct Warp {
#ifdef __HIPCC__
  static constexpr int lanes = 64;
#else
  static constexpr int lanes = 32;
#endif
};
struct Search {
  static constexpr int threads = 64, doubled = 2 * Warp::lanes;
  char bits[Warp::lanes];
};
class Open {
#ifndef CLOSED
public:
#endif
  static constexpr int sometimes = 64;
  friend void by_member(float*);
};
constexpr int warps = 2, layers = 64;
struct Extended {
#ifdef BIG
#include "big.inc"
#endif
  static constexpr int threads = warps * 32;
};
struct Wider { static constexpr int threads = 512; };
struct Shadowed { static constexpr int threads = 64; };
struct Sealed { static constexpr int threads = 64; };
namespace usual { struct Picked { static constexpr int threads = 64; }; constexpr int depth = 64; }
namespace other { struct Picked { static constexpr int threads = 512; }; constexpr int depth = 512; }
using usual::Picked;
using usual::depth;
#ifdef BIG
#define PICK using other::Picked;
#else
#define PICK
#endif
#define MORE_LAYERS constexpr int layers = 512;
#define CHECK_DEPTH do { const int depth = 1; (void)depth; } while (0)
void by_shadow(float* p) {
  PICK
#ifdef BIG
  struct Shadowed : Wider {};
  struct Sealed final : Wider {};
  MORE_LAYERS
  CHECK_DEPTH;
#endif
  unknown_shadowed_class_64<<<1, Shadowed::threads>>>(p);
  unknown_final_class_64<<<1, Sealed::threads>>>(p);
  unknown_macro_import_64<<<1, Picked::threads>>>(p);
  unknown_macro_declares_64<<<1, layers>>>(p);
  known_beside_macro_64<<<1, usual::depth>>>(p);
}
#ifndef FIRST
#define FIRST Left
#define SECOND Right
#endif
struct FIRST { static constexpr int side = 64; };
struct SECOND { static constexpr int side = 512; };
void by_member(float* p) {
  known_beside_varying_64<<<1, Search::threads>>>(p);
  unknown_varying_member_64<<<1, Search::doubled>>>(p);
  unknown_conditional_member_64<<<1, Open::sometimes>>>(p);
  unknown_included_member_64<<<1, Extended::threads>>>(p);
  unknown_member_and_size_64<<<1, Search::threads / 2 + sizeof(Search)>>>(p);
  unknown_renamed_class_64<<<1, Left::side>>>(p);
}
constexpr int by_enum = 64, by_unnamed = 64, by_argument = 64, in_prototype = 64;
struct Aliased { static constexpr int threads = 64; };
#define WIDE_ENUM enum { by_enum = 512 }
#define WIDE_UNNAMED(value) namespace { constexpr int by_unnamed = value; }
#define SETTING(name, value) constexpr int name = value
#define PROTOTYPE(type) void fill(type* p, int in_prototype);
#ifdef BIG
#define ALIAS(name) using name = Wider
#else
#define ALIAS(name)
#endif
namespace app {
#ifdef BIG
WIDE_ENUM;
WIDE_UNNAMED(512)
SETTING(by_argument, 512);
PROTOTYPE(double)
#endif
ALIAS(Aliased);
void by_macro(float* p) {
  unknown_macro_enum_64<<<1, by_enum>>>(p);
  unknown_macro_namespace_64<<<1, by_unnamed>>>(p);
  unknown_macro_argument_64<<<1, by_argument>>>(p);
  unknown_macro_alias_64<<<1, Aliased::threads>>>(p);
  known_beside_prototype_64<<<1, in_prototype>>>(p);
}
}
void by_route(float* p, real* r) {
#ifdef BIG
  using big::Tile;
  using namespace big;
  using big::M;
  namespace chosen = big;
#else
  using small::Tile;
  using namespace small;
  using small::M;
  namespace chosen = small;
#endif
  using tree::Walk;
  using chosen::Row;
  known_imported_64<<<1, Walk::T>>>(p);
  unknown_imported_64<<<1, Tile::T>>>(p);
  unknown_imported_by_alias_64<<<1, Row::T>>>(p);
  unknown_directive_64<<<1, N>>>(p);
  unknown_declaration_64<<<1, M>>>(p);
  unknown_alias_64<<<1, chosen::N>>>(p);
  known_qualified_64<<<1, small::N>>>(p);
  unknown_overload_64<<<1, 64>>>(r);
  unknown_overload_64<<<1, 64>>>(p);
  known_overload_64<<<1, 64>>>(p);
  known_overload_64<<<1, 64>>>((int*)p);
  SCOPE::unknown_scope_64<<<1, 64>>>(p);
  big::unknown_scope_64<<<1, 64>>>(p);
}

int main(int count, char**) {
  float* p = nullptr;
  void* arguments[] = {&p};
  known_derived_256<<<1, Square(16)>>>(p);
  known_macro_96<<<1, PLAIN>>>(p);
  known_enumerator_33<<<1, AfterLanes>>>(p);
  known_function_192<<<1, twice(PLAIN)>>>(p);
  known_size_of_128<<<1, 1024 / sizeof(wide)>>>(p);
  known_traits_64<<<1, Tune<wide>::threads>>>(p);
  int rows = 3;
  dim3 block(Lanes, rows * 2, 2);
  known_variables_384<<<1, block>>>(p);
  cudaLaunchKernel(known_runtime_call_160, 1, 160, arguments);
  cudaLaunchCooperativeKernel((void*)known_cooperative_64, count, 64, arguments);
  with_number<128>(p);

  unknown_grown_256<<<1, Grown(16)>>>(p);
  unknown_converted_256<<<1, Shape{8}>>>(p);
  unknown_in_else_64<<<1, IN_ELSE>>>(p);
  unknown_spaced_64<<<1, SPACED>>>(p);
  unknown_bracketed_64<<<1, BRACKETED>>>(p);
  unknown_tuned_macro_64<<<1, TUNED>>>(p);
  unknown_tuned_constant_64<<<1, tuned>>>(p);
  unknown_command_96<<<1, FROM_COMMAND>>>(p);
  unknown_size_of_128<<<1, 1024 / sizeof(real)>>>(p);
  unknown_traits_64<<<1, Tune<real>::threads>>>(p);
  with_macro<SPACED>(p);
  unknown_wrapped_512<<<1, 64>>>(p);
  cudaFuncRun(unknown_wrapped_512, p);
  dim3 members, maybe(32);
  members.x = 64;
  members.y = 8;
  unknown_members_512<<<1, members>>>(p);
  if (count > 1) maybe.x = 2048;
  unknown_maybe_assigned_256<<<1, maybe>>>(p);
  cudaLaunchConfig_t config = {};
  config.gridDim = 1;
  config.blockDim = dim3(96, 2);
  cudaLaunchKernelEx(&config, unknown_configured_192, p);
  const auto pointer = unknown_pointer_320;
  pointer<<<1, 320>>>(p);
  RUN(64, 64);
#ifdef BIG
  RUN(64, 512);
#endif

  known_attribute_256<<<4, 1>>>(p);
  known_attribute_and_cluster_128<<<3, 1>>>(p);
  known_below_bound_64<<<1, 64>>>(p);
  unknown_below_bound_64<<<1, SPACED>>>(p);
  known_bound_and_variable_512<<<1, 64>>>(p);
  known_bound_and_variable_512<<<1, count>>>(p);
}
