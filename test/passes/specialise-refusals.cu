// RUN: %force specialise --allow assumptions %s --diff -- -DLARGE 2> %t.log | count 0
// RUN: FileCheck %s < %t.log

// Another file may launch a kernel with another value.
// RUN: echo '__global__ void fill(int* p, int n) { *p /= n; } void f(int* p) { fill<<<1, 1>>>(p, 8); }' > %t.kernel.cu
// RUN: echo '__global__ void fill(int*, int); int main() { fill<<<1, 1>>>(nullptr, 9); }' > %t.main.cu
// RUN: %force specialise --allow assumptions %t.kernel.cu --diff 2>&1 | FileCheck %s --check-prefix OPEN
// RUN: %force specialise --allow assumptions %t.kernel.cu %t.main.cu --diff 2>&1 | FileCheck %s --check-prefix OTHER
// OPEN: refused: not every launch is known: other files may launch it
// OTHER: refused: 'n' is 8 at {{.*}}kernel.cu:1 but 9 at {{.*}}main.cu:1

#ifdef __CUDA_ARCH__
#define SIDE 1
#else
#define SIDE 2
#endif
#define TILE 8
#ifdef LARGE
#undef TILE
#define TILE 16
#endif
#ifdef DOUBLE
typedef double real;
#else
typedef float real;
#endif
struct Cell { real value; };
enum Field {
  density,
#ifdef HEAT
  heat,
#endif
  field_count
};
#define MOVED 3

__global__ void other_builds(
    int* out,
    int side, // CHECK-DAG: :[[@LINE]]: refused: 'side' may get another value in another build
    int tile, // CHECK-DAG: :[[@LINE]]: refused: 'tile' may get another value in another build
    int size, // CHECK-DAG: :[[@LINE]]: refused: 'size' may get another value in another build
    int fields, // CHECK-DAG: :[[@LINE]]: refused: 'fields' may get another value in another build
    int late, // CHECK-DAG: :[[@LINE]]: refused: 'late' may get another value in another build
    int moved) { // CHECK-DAG: :[[@LINE]]: refused: 'moved' may get another value in another build
  *out = side + tile + size + fields + late + moved;
}
#ifndef LATE
#define LATE 4
#endif
#undef MOVED
#define MOVED 5

// CHECK-DAG: :[[@LINE+1]]: refused: 'n' may get another value in another build
__global__ void branched(int* out, int n) { *out /= n; }

#ifdef MORE
#define EXTRA , 3
#else
#define EXTRA
#endif
// CHECK-DAG: :[[@LINE+1]]: refused: 'n' may get another value in another build
__global__ void defaulted(int* out, int n = 2) { *out /= n; }

// CHECK-DAG: :[[@LINE+2]]: refused: 'n' is {{[48]}} at {{.*}} but {{[48]}} at
template <int N>
__global__ void instances(int* out, int n) { *out = N / n; }

// CHECK-DAG: :[[@LINE+1]]: refused: not every launch is known: another build may choose it
__global__ void overloaded(float* out, int n) { *out = n; }
__global__ void overloaded(double* out, int n) { *out = n; }

#ifdef MORE
#define SCALED * 2
#else
#define SCALED
#endif
struct Narrow { static constexpr int size = 3; };
struct Wide { static constexpr int size = 4; };
__global__ void unnamed(
    int* out,
    int halved, // CHECK-DAG: :[[@LINE]]: refused: 'halved' may get another value
    int scaled, // CHECK-DAG: :[[@LINE]]: refused: 'scaled' may get another value
    int member, // CHECK-DAG: :[[@LINE]]: refused: 'member' may get another value
    int below, // CHECK-DAG: :[[@LINE]]: refused: 'below' may get another value in another build, or once a constant is edited
    long long least) { // CHECK-DAG: :[[@LINE]]: refused: 'least' gets a value that no literal can spell
  *out = halved + scaled + member + below + least;
}
#define BELOW 6
template <class Policy>
void launch_unnamed(int* out) {
  const int halved = 4
#ifdef SMALL
                     / 2
#endif
      ;
  unnamed<<<1, 1>>>(out, halved, 4 SCALED, Policy::size, BELOW * 2, -0x7fffffffffffffff - 1);
}

// These get no constant, or none that survives its conversion.
__global__ void variable(int* out, int changed, int pointed, unsigned char wrapped, float real) {
  *out = changed + pointed + wrapped + real;
}

// CHECK-DAG: :[[@LINE+1]]: refused: not every launch is known: its address is taken
__global__ void pointed_at(int* out, int n) { *out /= n; }
// CHECK-DAG: :[[@LINE+1]]: refused: not every launch is known: code that this build leaves out names it
__global__ void inactive(int* out, int n) { *out /= n; }
// CHECK-DAG: :[[@LINE+1]]: refused: not every launch is known: code that this build leaves out launches it
__global__ void dormant(int* out, int n) { *out /= n; }
template <int N>
void never_instantiated(int* out) { dormant<<<1, 1>>>(out, N); }
// CHECK-DAG: :[[@LINE+1]]: refused: not every launch is known: another file may instantiate it
template <class T> __global__ void elsewhere(T* out, int n) { *out /= n; }
extern template __global__ void elsewhere<long>(long*, int);

// CHECK-DAG: :[[@LINE+1]]: refused: 'n' may bring a constant to approximate math
__global__ void power(float* out, int n) { *out = powf(*out, float(n)); }
// CHECK-DAG: :[[@LINE+1]]: refused: a known loop bound or branch may bring a constant
__global__ void series(float* out, int n) {
  for (int i = 0; i < n; ++i) out[i] = __sinf(float(i));
}

int main(int argc, char**) {
  int* out = nullptr;
  other_builds<<<1, 1>>>(out, SIDE, TILE, sizeof(Cell), field_count, LATE, MOVED);
  branched<<<1, 1>>>(out,
#ifdef SMALL
                     2
#else
                     3
#endif
  );
  overloaded<<<1, 1>>>((double*)out, 8);
  overloaded<<<1, 1>>>((real*)out, 9);
  launch_unnamed<Narrow>(out);
#ifdef MORE
  launch_unnamed<Wide>(out);
#endif
  defaulted<<<1, 1>>>(out EXTRA);
  instances<4><<<1, 1>>>(out, 4);
  instances<8><<<1, 1>>>(out, 8);
  int changed = 1, pointed = 2, wide = 300;
  if (argc > 1) ++changed;
  int* pointer = &pointed;
  *pointer = argc;
  variable<<<1, 1>>>(out, changed, pointed, wide, 2);
  pointed_at<<<1, 1>>>(out, 2);
  auto* kernel = pointed_at;
  kernel<<<1, 1>>>(out, 3);
  inactive<<<1, 1>>>(out, 2);
#ifdef TWICE
  inactive<<<1, 1>>>(out, 3);
#endif
  dormant<<<1, 1>>>(out, 2);
  elsewhere<int><<<1, 1>>>(out, 2);
  elsewhere<long><<<1, 1>>>(nullptr, 3);
  power<<<1, 1>>>(nullptr, 2);
  series<<<1, 1>>>(nullptr, 2);
}
