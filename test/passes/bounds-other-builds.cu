// Each kernel here has a larger launch than it seems to, so none may be bounded at 128.
// RUN: %force bounds=block %s -o %t.cu
// RUN: diff %s %t.cu

#ifndef BLOCK
#define BLOCK 128
#endif

struct Small { static constexpr int threads = 128; };
struct Large { static constexpr int threads = 512; };
#ifdef BIG
using Config = Large;
typedef double real;
#else
using Config = Small;
typedef float real;
#endif

constexpr int block_size() { return BLOCK; }

__global__ void by_template_argument(float* p) { *p = 1; }
__global__ void by_other_instance(float* p) { *p = 1; }
__global__ void by_function(float* p) { *p = 1; }
__global__ void by_alias(float* p) { *p = 1; }
__global__ void by_type_size(float* p) { *p = 1; }
__global__ void by_directive(float* p) { *p = 1; }

// nvcc gives a specialisation the bounds of its primary template.
template <class T> __global__ void specialised(T* p) { *p = 1; }
template <> __global__ void specialised(int* p) { *p = 2; }

template <int Threads> void run_configured(float* p) { by_template_argument<<<1, Threads>>>(p); }
template <int Threads> void run_either(float* p) { by_other_instance<<<1, Threads>>>(p); }

int main(int count, char**) {
  float* p = nullptr;
  run_configured<BLOCK>(p);
  run_either<128>(p);
#ifdef BIG
  run_either<512>(p);
#endif
  by_function<<<1, block_size()>>>(p);
  by_alias<<<1, Config::threads>>>(p);
  by_type_size<<<1, 32 * sizeof(real)>>>(p);
  const dim3 block(
#ifdef BIG
      512
#else
      128
#endif
  );
  by_directive<<<1, block>>>(p);
  specialised<<<1, 128>>>(p);
  specialised<<<1, 512 * count>>>(reinterpret_cast<int*>(p));
}
