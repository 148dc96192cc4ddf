// RUN: %force shared-dynamic --allow assumptions %s --diff -- -rdc=true 2> %t.log | count 0
// RUN: FileCheck %s < %t.log

// A launch that the kernel's unit does not show cannot be edited with it.
// RUN: echo '__global__ void k(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } void f() { k<<<1, 256>>>(nullptr); }' > %t.kernel.cu
// RUN: echo '__global__ void k(int*); int main() { k<<<1, 256>>>(nullptr); }' > %t.main.cu
// RUN: %force shared-dynamic --allow assumptions %t.kernel.cu %t.main.cu --diff 2>&1 | FileCheck %s --check-prefix OTHER
// RUN: %force shared-dynamic --allow assumptions --block-size 256 %t.kernel.cu --diff 2>&1 | FileCheck %s --check-prefix OPEN
// OTHER: refused: another file launches it
// OPEN: refused: not every launch is known: other files may launch it

// CHECK-DAG: :[[@LINE+1]]: refused: its arrays would fit in static shared memory
__global__ void small(int* p) { int a[8]; a[p[0]] = 1; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: 'a' needs 256 KB, and a block can have 227 in all
__global__ void huge(int* p) { int a[256]; a[p[0]] = 1; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: 'a' needs 200 KB, and a block can have 227 in all
__global__ void crowded(int* p) { __shared__ int s[8192]; int a[200]; a[p[0]] = s[p[3]]++; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: it already uses dynamic shared memory
__global__ void dynamic(int* p) { extern __shared__ int s[]; int a[64]; a[p[0]] = s[0]; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: the launch at {{.*}} already says how much shared memory
__global__ void padded(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: no slot for each thread: the block size of unsized is unknown
__global__ void unsized(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: the launch at {{.*}} is in a macro
__global__ void in_macro(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: the launch at {{.*}} takes its configuration from a macro
__global__ __launch_bounds__(256) void shaped(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: the launch at {{.*}} is not a statement of its own
__global__ void in_expression(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: the launch at {{.*}} has a directive or a macro before it
__global__ void guarded(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: the launch at {{.*}} has a directive or a macro before it
__global__ void exposed(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: host code relies on its attributes or its occupancy
__global__ void inspected(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: the launch at {{.*}} needs its arguments to tell which kernel
__global__ void overloaded(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
__global__ void overloaded(float*) {}
// CHECK-DAG: :[[@LINE+1]]: refused: the launch at {{.*}} does not write out the template arguments
template <class T> __global__ void deduced(T* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: not every launch is known
__global__ __launch_bounds__(256) void child(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
__global__ void parent(int* p) { child<<<1, 256>>>(p); }
// CHECK-DAG: :[[@LINE+1]]: refused: not every launch is known: device code launches it
__global__ __launch_bounds__(256) void either(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; }
inline __host__ __device__ void from_either(int* p) { either<<<1, 256>>>(p); }
// CHECK-DAG: :[[@LINE+1]]: refused: 'a' may be larger in another build
template <int N> __global__ void resized(int* p) { int a[2][N]; a[0][p[0]] = 1; p[1] = a[p[2]][1]; }
#ifndef LENGTH
#define LENGTH 64
#endif

#define LAUNCH(kernel) kernel<<<1, 256>>>(p)
#define SHAPE 1, 256

void launch_exposed(int* p) {
  if (p)
#ifndef QUIET
    ++p;
#endif
  exposed<<<1, 256>>>(p);
}

int main(int argc, char**) {
  int* p = nullptr;
  small<<<1, 256>>>(p);
  huge<<<1, 256>>>(p);
  crowded<<<1, 256>>>(p);
  dynamic<<<1, 256, 4>>>(p);
  padded<<<1, 256, 1024>>>(p);
  unsized<<<1, argc>>>(p);
  LAUNCH(in_macro);
  shaped<<<SHAPE>>>(p);
  ++argc, in_expression<<<1, 256>>>(p);
#ifdef SOMETIMES
  if (argc > 2)
#endif
    guarded<<<1, 256>>>(p);
  int blocks = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, inspected, 256, 0);
  inspected<<<blocks, 256>>>(p);
  overloaded<<<1, 256>>>(p);
  deduced<<<1, 256>>>(p);
  child<<<1, 256>>>(p);
  const int length = LENGTH;
  resized<length><<<1, 256>>>(p);
}
