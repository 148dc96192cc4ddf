// RUN: %force params %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.cu
// RUN: FileCheck %s --check-prefix LOG < %t.log
// RUN: %force params %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: nvcc -arch=sm_75 -rdc=true -Werror all-warnings -Xcompiler -Wall,-Werror -c %t.cu -o %t.o
// RUN: nvcc -arch=sm_90 -ptx %t.cu -o - | FileCheck %s --check-prefix PTX
// RUN: %clang-cuda -Wall -Werror -fsyntax-only --cuda-device-only %t.cu

struct Table {
  float weights[32];
  __device__ __noinline__ float at(int i) const { return weights[i]; }
  __device__ float first() { return weights[0]; }
};
__device__ __noinline__ float look_up(const float* row, int i) { return row[i]; }

// CHECK: {{^}}#define COPIED_GRID_CONSTANT __grid_constant__
// CHECK: {{^}}__global__ void copied(const COPIED_GRID_CONSTANT Table a, const COPIED_GRID_CONSTANT Table b, Table c, float* out)
// PTX:     .entry _Z6copied
// PTX-NOT: st.local
// PTX:     ret;
__global__ void copied(Table a, const Table b, Table c, float* out) {
  out[0] = look_up(a.weights + 1, threadIdx.x) + b.at(threadIdx.x) + c.weights[2];
}

// CHECK-NOT: {{^}}#define {{.*}}GRID
__global__ void written(Table a, Table b, int i, float* out) {
  // LOG-DAG: :[[@LINE+1]]: refused: 'a' is modified
  a.weights[0] = 1;
  // LOG-DAG: :[[@LINE+1]]: refused: 'b' is used where const would matter
  out[0] = a.at(i) + b.first();
}

struct Counting {
  mutable int reads;
  __device__ int next() const { return ++reads; }
};
// LOG-DAG: :[[@LINE+1]]: refused: 'c' has a mutable member
__global__ void counted(const Counting c, int* out) { out[0] = c.next(); }

__device__ float clear(const Table& t) { return ((Table&)t).weights[0] = 0; }
// LOG-DAG: :[[@LINE+1]]: refused: code that it runs could write through a pointer to const
__global__ void cast_away(Table t, float* out) { out[0] = clear(t); }

#ifdef COUNT
typedef Counting Chosen;
#else
typedef Table Chosen;
#endif
// LOG-DAG: :[[@LINE+1]]: refused: 't' may have another type in another build
__global__ void varying(Chosen t, float* out) { out[0] = t.at(threadIdx.x); }

__global__ void declared(Table t, float* out);
// LOG-DAG: :[[@LINE+1]]: refused: another declaration of the kernel would have to agree
__global__ void declared(Table t, float* out) { out[0] = t.at(threadIdx.x); }

// LOG-DAG: :[[@LINE+1]]: refused: another declaration of the kernel would have to agree
template <class T> __global__ void instantiated(T t, float* out) { out[0] = t.at(threadIdx.x); }
template __global__ void instantiated<Table>(Table, float*);

__device__ void wipe(const float* row) { memset((void*)row, 0, 8); }
// LOG-DAG: :[[@LINE+1]]: refused: code that it runs could write
__global__ void through_void(Table t, float* out) { wipe(t.weights), out[0] = t.weights[0]; }

__device__ void launder(const float* row) {
  float* open;
  memcpy(&open, &row, sizeof row);
  *open = 0;
}
// LOG-DAG: :[[@LINE+1]]: refused: code that it runs could write
__global__ void through_bytes(Table t, float* out) { launder(t.weights), out[0] = t.weights[0]; }

#ifdef COUNT
__device__ float fetch(float* row, int i) { return row[i]++; }
#define TOUCH(row) ++*(float*)(row)
#else
__device__ float fetch(const float* row, int i) { return row[i]; }
#define TOUCH(row) (void)0
#endif
// LOG-DAG: :[[@LINE+1]]: refused: code that it runs could write
__global__ void other_callee(Table t, float* out) { out[0] = fetch(t.weights, threadIdx.x); }

__device__ float touched(const float* row) { return TOUCH(row), row[0]; }
// LOG-DAG: :[[@LINE+1]]: refused: code that it runs could write
__global__ void other_macro(Table t, float* out) { out[0] = touched(t.weights); }
