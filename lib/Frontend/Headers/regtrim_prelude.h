// What nvcc declares for every file and Clang's CUDA headers do not. It is only
// ever parsed, so nothing here needs a definition.
#pragma clang system_header

#undef __maxnreg__
#define __maxnreg__(count) __attribute__((annotate("maxnreg")))
#undef __block_size__
#define REGTRIM_EXTENTS(...) __VA_ARGS__
#define __block_size__(block, ...)                                             \
  __attribute__((annotate("block_size", REGTRIM_EXTENTS block) __VA_OPT__(     \
      , annotate("cluster_size", REGTRIM_EXTENTS __VA_ARGS__))))
// Clang's own attribute rejects the larger clusters that the host can allow.
#undef __cluster_dims__
#define __cluster_dims__(...)                                                  \
  __attribute__((annotate("cluster_size" __VA_OPT__(, ) __VA_ARGS__)))
#undef __managed__
#define __managed__ __attribute__((device))

// nvcc offers these to host code without std::.
#define REGTRIM_MIN_MAX(Result, Left, Right)                                   \
  __host__ Result min(Left, Right);                                            \
  __host__ Result max(Left, Right);
#define REGTRIM_MIN_MAX_INTEGER(Type)                                          \
  REGTRIM_MIN_MAX(Type, Type, Type)                                            \
  REGTRIM_MIN_MAX(unsigned Type, unsigned Type, unsigned Type)                 \
  REGTRIM_MIN_MAX(unsigned Type, Type, unsigned Type)                          \
  REGTRIM_MIN_MAX(unsigned Type, unsigned Type, Type)
REGTRIM_MIN_MAX_INTEGER(int)
REGTRIM_MIN_MAX_INTEGER(long)
REGTRIM_MIN_MAX_INTEGER(long long)
REGTRIM_MIN_MAX(float, float, float)
REGTRIM_MIN_MAX(double, double, double)
REGTRIM_MIN_MAX(double, float, double)
REGTRIM_MIN_MAX(double, double, float)
#undef REGTRIM_MIN_MAX_INTEGER
#undef REGTRIM_MIN_MAX
using std::isfinite;
using std::isinf;
using std::isnan;
using std::signbit;

// Loads and stores with cache hints.
#define REGTRIM_LOAD(Name) template <class T> __device__ T Name(const T *);
REGTRIM_LOAD(__ldca)
REGTRIM_LOAD(__ldcg)
REGTRIM_LOAD(__ldcs)
REGTRIM_LOAD(__ldcv)
REGTRIM_LOAD(__ldlu)
#undef REGTRIM_LOAD
#define REGTRIM_STORE(Name)                                                    \
  template <class T, class V> __device__ void Name(T *, V);
REGTRIM_STORE(__stcg)
REGTRIM_STORE(__stcs)
REGTRIM_STORE(__stwb)
REGTRIM_STORE(__stwt)
#undef REGTRIM_STORE

// Intrinsics that are newer than Clang's headers.
__device__ float __tanhf(float);
__device__ void *__nv_aligned_device_malloc(size_t, size_t);
#define REGTRIM_PAIRED(Rounding)                                               \
  __device__ float2 __fadd2_##Rounding(float2, float2);                        \
  __device__ float2 __fmul2_##Rounding(float2, float2);                        \
  __device__ float2 __ffma2_##Rounding(float2, float2, float2);
REGTRIM_PAIRED(rd)
REGTRIM_PAIRED(rn)
REGTRIM_PAIRED(ru)
REGTRIM_PAIRED(rz)
#undef REGTRIM_PAIRED

// nvcc's built-in atomics.
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define REGTRIM_ATOMIC(Result, Name)                                           \
  template <class T, class... Rest>                                            \
  __device__ Result __nv_atomic_##Name(T *, Rest...);
REGTRIM_ATOMIC(__remove_cv(T), load_n)
REGTRIM_ATOMIC(T, exchange_n)
REGTRIM_ATOMIC(T, fetch_add)
REGTRIM_ATOMIC(T, fetch_sub)
REGTRIM_ATOMIC(T, fetch_and)
REGTRIM_ATOMIC(T, fetch_or)
REGTRIM_ATOMIC(T, fetch_xor)
REGTRIM_ATOMIC(T, fetch_min)
REGTRIM_ATOMIC(T, fetch_max)
REGTRIM_ATOMIC(bool, compare_exchange)
REGTRIM_ATOMIC(bool, compare_exchange_n)
REGTRIM_ATOMIC(void, load)
REGTRIM_ATOMIC(void, store)
REGTRIM_ATOMIC(void, store_n)
REGTRIM_ATOMIC(void, exchange)
REGTRIM_ATOMIC(void, add)
REGTRIM_ATOMIC(void, sub)
REGTRIM_ATOMIC(void, and)
REGTRIM_ATOMIC(void, or)
REGTRIM_ATOMIC(void, xor)
REGTRIM_ATOMIC(void, min)
REGTRIM_ATOMIC(void, max)
#undef REGTRIM_ATOMIC
__device__ void __nv_atomic_thread_fence(int, int);
