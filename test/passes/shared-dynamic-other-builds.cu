// RUN: %force shared-dynamic --allow assumptions %s --diff 2> %t.log | count 0
// RUN: FileCheck %s < %t.log

#ifndef LENGTH
#define LENGTH 64
#endif
#ifdef OTHER
#define CONFIGURATION 256, 0, 0
#else
#define CONFIGURATION 256
#endif
enum { length = LENGTH };
__host__ __device__ constexpr int get_length() { return LENGTH; }
constexpr int doubled = 64
#ifdef OTHER
                        * 2
#endif
    ;
constexpr int threads = 256;

// CHECK-DAG: :[[@LINE+1]]: refused: no slot for each thread: the constant that bounds hidden
__global__ __launch_bounds__(threads) void hidden(int* p) {
  const int threads = 128;
  int a[64];
  a[p[0]] = threads;
  p[1] = a[p[2]];
}

// CHECK-DAG: :[[@LINE+2]]: refused: 'a' may be larger in another build
__global__ void by_enum(int* p) {
  int a[length];
  a[p[0]] = 1;
  p[1] = a[p[2]];
}

// CHECK-DAG: :[[@LINE+2]]: refused: 'a' may be larger in another build
__global__ void by_call(int* p) {
  int a[get_length()];
  a[p[0]] = 1;
  p[1] = a[p[2]];
}

// CHECK-DAG: :[[@LINE+2]]: refused: 'a' may be larger in another build
__global__ void by_branch(int* p) {
  int a[doubled];
  a[p[0]] = 1;
  p[1] = a[p[2]];
}

// CHECK-DAG: :[[@LINE+2]]: refused: 'a' may be larger in another build
template <int N> __global__ void wrapped(int* p) {
  int a[N];
  a[p[0]] = 1;
  p[1] = a[p[2]];
}
template <int N> void run(int* p) { wrapped<N><<<1, 256>>>(p); }

// CHECK-DAG: :[[@LINE+2]]: refused: 'a' needs 220 KB, {{.*}} another build may make 48 static
__global__ void tiled(int* p) {
  int a[220];
  __shared__ int tile[LENGTH];
  a[p[0]] = tile[p[3]]++;
  p[1] = a[p[2]];
}

// CHECK-DAG: :[[@LINE+1]]: refused: the launch at {{.*}} takes its configuration from a macro
__global__ __launch_bounds__(256) void configured(int* p) {
  int a[64];
  a[p[0]] = 1;
  p[1] = a[p[2]];
}

namespace fast {
// CHECK-DAG: :[[@LINE+1]]: refused: {{.*}} fast::step is unknown: another build may choose it
__global__ void step(int* p) {
  int a[64];
  a[p[0]] = 1;
  p[1] = a[p[2]];
}
}
namespace slow {
__global__ void step(int* p) { *p = 1; }
}
#ifdef OTHER
namespace chosen = fast;
#else
namespace chosen = slow;
#endif

int main() {
  int* p = nullptr;
  hidden<<<1, 256>>>(p);
  by_enum<<<1, 256>>>(p);
  by_call<<<1, 256>>>(p);
  by_branch<<<1, 256>>>(p);
  run<64>(p);
#ifdef OTHER
  run<128>(p);
#endif
  tiled<<<1, 256>>>(p);
  configured<<<1, CONFIGURATION>>>(p);
  fast::step<<<1, 256>>>(p);
  chosen::step<<<1, 256>>>(p);
}
