// The cases of `params` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Params, LeavesWritten) {
  expectAsMarked("params", R"(
struct Table {
  float weights[32];
  __device__ __noinline__ float at(int i) const { return weights[i]; }
  __device__ float first() { return weights[0]; }
};
__global__ void written(Table a, Table b, int i, float* out) {
  a.weights[0] = 1; // refused: 'a' is modified
  out[0] = a.at(i) + b.first(); // refused: 'b' is used where const would matter
}
)");
}

TEST(Params, LeavesCounted) {
  expectAsMarked("params", R"(
struct Counting {
  mutable int reads;
  __device__ int next() const { return ++reads; }
};
__global__ void counted(const Counting c, int* out) { out[0] = c.next(); } // refused: 'c' has a mutable member
)");
}

TEST(Params, LeavesCastAway) {
  expectAsMarked("params", R"(
struct Table {
  float weights[32];
  __device__ __noinline__ float at(int i) const { return weights[i]; }
  __device__ float first() { return weights[0]; }
};
__device__ float clear(const Table& t) { return ((Table&)t).weights[0] = 0; }
__global__ void cast_away(Table t, float* out) { out[0] = clear(t); } // refused: code that it runs could write through a pointer to const
)");
}

TEST(Params, LeavesVarying) {
  expectAsMarked("params", R"(
struct Table {
  float weights[32];
  __device__ __noinline__ float at(int i) const { return weights[i]; }
  __device__ float first() { return weights[0]; }
};
struct Counting {
  mutable int reads;
  __device__ int next() const { return ++reads; }
};
#ifdef COUNT
typedef Counting Chosen;
#else
typedef Table Chosen;
#endif
__global__ void varying(Chosen t, float* out) { out[0] = t.at(threadIdx.x); } // refused: 't' may have another type in another build
)");
}

TEST(Params, LeavesDeclared) {
  expectAsMarked("params", R"(
struct Table {
  float weights[32];
  __device__ __noinline__ float at(int i) const { return weights[i]; }
  __device__ float first() { return weights[0]; }
};
__global__ void declared(Table t, float* out);
__global__ void declared(Table t, float* out) { out[0] = t.at(threadIdx.x); } // refused: another declaration of the kernel would have to agree
)");
}

TEST(Params, LeavesInstantiated) {
  expectAsMarked("params", R"(
struct Table {
  float weights[32];
  __device__ __noinline__ float at(int i) const { return weights[i]; }
  __device__ float first() { return weights[0]; }
};
template <class T> __global__ void instantiated(T t, float* out) { out[0] = t.at(threadIdx.x); } // refused: another declaration of the kernel would have to agree
template __global__ void instantiated<Table>(Table, float*);
)");
}

TEST(Params, LeavesThroughVoid) {
  expectAsMarked("params", R"(
struct Table {
  float weights[32];
  __device__ __noinline__ float at(int i) const { return weights[i]; }
  __device__ float first() { return weights[0]; }
};
__device__ void wipe(const float* row) { memset((void*)row, 0, 8); }
__global__ void through_void(Table t, float* out) { wipe(t.weights), out[0] = t.weights[0]; } // refused: code that it runs could write
)");
}

TEST(Params, LeavesThroughBytes) {
  expectAsMarked("params", R"(
struct Table {
  float weights[32];
  __device__ __noinline__ float at(int i) const { return weights[i]; }
  __device__ float first() { return weights[0]; }
};
__device__ void launder(const float* row) {
  float* open;
  memcpy(&open, &row, sizeof row);
  *open = 0;
}
__global__ void through_bytes(Table t, float* out) { launder(t.weights), out[0] = t.weights[0]; } // refused: code that it runs could write
)");
}

std::string afterTableWithOtherBuild(const std::string &Code) {
  return R"(
struct Table {
  float weights[32];
  __device__ __noinline__ float at(int i) const { return weights[i]; }
  __device__ float first() { return weights[0]; }
};
#ifdef COUNT
__device__ float fetch(float* row, int i) { return row[i]++; }
#define TOUCH(row) ++*(float*)(row)
#else
__device__ float fetch(const float* row, int i) { return row[i]; }
#define TOUCH(row) (void)0
#endif)" +
         Code;
}

TEST(Params, LeavesOtherCallee) {
  expectAsMarked("params", afterTableWithOtherBuild(R"(
__global__ void other_callee(Table t, float* out) { out[0] = fetch(t.weights, threadIdx.x); } // refused: code that it runs could write
)"));
}

TEST(Params, LeavesOtherMacro) {
  expectAsMarked("params", afterTableWithOtherBuild(R"(
__device__ float touched(const float* row) { return TOUCH(row), row[0]; }
__global__ void other_macro(Table t, float* out) { out[0] = touched(t.weights); } // refused: code that it runs could write
)"));
}

} // namespace
} // namespace regtrim
