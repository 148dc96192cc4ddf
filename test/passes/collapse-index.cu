// Every shape of index macro collapses, and every variant reads the same cells.
// RUN: %cpu-run -I %tools %s > %t.expected
// RUN: %force collapse-index=offset %s -o %t.cu -- -I %tools 2>&1 | FileCheck --check-prefix=LOG %s
// RUN: grep -v '^ *//' %t.cu | FileCheck %s
// RUN: %cpu-run -I %tools %t.cu | diff %t.expected -
// RUN: %force collapse-index=offset %t.cu -o %t.again.cu -- -I %tools
// RUN: diff %t.cu %t.again.cu

// RUN: %force collapse-index=wrap %s -o %t.wrap.cu -- -I %tools 2>&1 | FileCheck --check-prefix=LOG %s
// RUN: grep -v '^ *//' %t.wrap.cu | FileCheck --check-prefix=WRAP %s
// RUN: %cpu-run -I %tools %t.wrap.cu | diff %t.expected -
// RUN: %force collapse-index=horner %s -o %t.horner.cu -- -I %tools 2>&1 | FileCheck --check-prefix=LOG %s
// RUN: grep -v '^ *//' %t.horner.cu | FileCheck --check-prefix=HORNER %s
// RUN: %cpu-run -I %tools %t.horner.cu | diff %t.expected -
// RUN: %force collapse-index=pointer %s -o %t.pointer.cu -- -I %tools 2>&1 | FileCheck --check-prefix=LOG %s
// RUN: grep -v '^ *//' %t.pointer.cu | FileCheck --check-prefix=POINTER %s
// RUN: %cpu-run -I %tools %t.pointer.cu | diff %t.expected -
// RUN: %force collapse-index %s -o %t.macro.cu -- -I %tools 2>&1 | FileCheck --check-prefix=LOG %s
// RUN: grep -q '^#undef HORNER' %t.macro.cu
// RUN: %cpu-run -I %tools %t.macro.cu | diff %t.expected -
// LOG-NOT: withheld
#include "program.h"

#define HORNER(i, j, k, nx, ny) ((i) + (nx) * ((j) + (ny) * (k)))

// CHECK-LABEL: void horner(
// CHECK: const long long u_base =
// CHECK: const long long stride_nx = nx;
// CHECK: u[u_base + 1] - u[u_base - 1]
// CHECK: u[u_base + stride_nx]
// CHECK: u[u_base + stride_nx_ny]
// WRAP-LABEL: void horner(
// WRAP: const unsigned u_base =
// WRAP: u[int(u_base + stride_nx)]
// HORNER-LABEL: void horner(
// HORNER-NOT: stride
// HORNER: u[int(u_base + nx)]
// POINTER-LABEL: void horner(
// POINTER: auto* const u_here = &u[
// POINTER: u_here[
__global__ void horner(int* out, const int* u, int nx, int ny) {
  const int i = threadIdx.x + 2, j = blockIdx.x + 2, k = 3;
  int sum = u[HORNER(i + 1, j, k, nx, ny)] - u[HORNER(i - 1, j, k, nx, ny)];
  sum += 3 * u[HORNER(i, j + 1, k, nx, ny)] + u[HORNER(i, j, k, nx, ny)];
  sum += 5 * u[HORNER(i, j, k + 1, nx, ny)];
  out[blockIdx.x * 8 + threadIdx.x] = sum;
}

// The bare lower bounds subtract 2 where a tidy reading would add it.
#define FTNREF3D(i, j, k, ni, nj, i0, j0, k0) (ni)*(nj)*(k-k0)+(ni)*(j-j0)+i-i0

// CHECK-LABEL: void flat_sum(
// CHECK: u_base =
// CHECK-NOT: FTNREF3D
__global__ void flat_sum(int* out, const int* u, int nx, int ny) {
  int i = threadIdx.x + 8, j = blockIdx.x + 8, x_min = nx / 16, sum = 0;
  for (int k = 2; k < 5; ++k) {
    sum += u[FTNREF3D(i, j, k, nx, ny, x_min - 2, x_min - 2, 1)];
    sum -= 2 * u[FTNREF3D(i + 1, j - 1, k - 1, nx, ny, x_min - 2, x_min - 2, 1)];
  }
  out[blockIdx.x * 8 + threadIdx.x] = sum;
}

// CHECK-LABEL: void whole_access(
// CHECK: #define u(c, i, j)
// CHECK: u_base =
// CHECK: = u[u_base{{.*}}] + 2 * u[u_base{{.*}}] + 3 * u[u_base{{.*}}];
// CHECK-NEXT: #undef u
__global__ void whole_access(int* out, const int* u, int ni, int nj) {
#define u(c, i, j) u[first + (i) + ni * (j) + ni * nj * (c)]
  const int first = nj - ni + 5, i = threadIdx.x + 1, j = blockIdx.x + 1;
  out[blockIdx.x * 8 + threadIdx.x] = u(1, i, j) + 2 * u(2, i - 1, j) + 3 * u(1, i, j + 1);
#undef u
}

// CHECK-LABEL: void redefined(
// CHECK: = u[u_base{{.*}}] + 2 * u[u_base{{.*}}] + 3 * u[u_base{{.*}}];
__global__ void redefined(int* out, const int* u, int ni, int nj) {
#define u(c, i, j) u[(c) + 3 * (i) + 3 * ni * (j) + nj]
  const int i = threadIdx.x + 1, j = blockIdx.x + 1;
  out[blockIdx.x * 8 + threadIdx.x] = u(1, i, j) + 2 * u(2, i - 1, j) + 3 * u(1, i, j + 1);
#undef u
}

#define ROW(j, k) ((j) + ny * (k))
#define AT(i, j, k) ((i) + nx * ROW(j, k))
#define NEAR(di, dj) u[AT(i + di, j + dj, k)]

// CHECK-LABEL: int nested(
// CHECK: return u[u_base + 1] - u[u_base - 1] + 2 * u[u_base + stride_nx] + u[u_base];
__device__ int nested(const int* u, int nx, int ny, int i, int j, int k) {
  return NEAR(1, 0) - NEAR(-1, 0) + 2 * NEAR(0, 1) + NEAR(0, 0);
}

// A remainder is no polynomial, but can be one term of it.
#define RING(i, j, k) (((i) + nx) % nx + nx * ((j) + ny * (k)))

// CHECK-LABEL: int periodic(
// CHECK: u_base =
// CHECK: return u[u_base{{.*}} % nx
__device__ int periodic(const int* u, int nx, int ny, int i, int j, int k) {
  return u[RING(i - 1, j, k)] + 2 * u[RING(i + 1, j, k)];
}

// CHECK-LABEL: int wraps(
// CHECK: const unsigned u_base =
// CHECK-NOT: AT(
__device__ int wraps(const int* u, unsigned nx, unsigned ny, unsigned i, int j, int k) {
  return u[AT(i - 1, j + 1, k)] + 2 * u[AT(i, j + 1, k)] + 3 * u[AT(i, j, k)];
}

// An index that is no subscript keeps its type.
// CHECK-LABEL: int named(
// CHECK: auto here = {{.*}}int{{.*}}_base)
// CHECK-NEXT: auto north = {{.*}}int{{.*}}_base + stride_nx)
__device__ int named(const int* u, int nx, int ny, int i, int j, int k) {
  auto here = AT(i, j, k);
  auto north = AT(i, j + 1, k);
  return u[here] + u[north] * static_cast<int>(sizeof(here));
}

// CHECK-LABEL: void helpers(
__global__ void helpers(int* out, const int* u, int nx, int ny) {
  const int i = threadIdx.x, j = blockIdx.x;
  out[j * 8 + i] = nested(u, nx, ny, i, j, 2) + periodic(u, nx, ny, i, j, 2) +
                   wraps(u, nx, ny, i, j, 0) + named(u, nx, ny, i, j, 1);
}

// CHECK-LABEL: void templated(
// CHECK: stride_nx_Reach = 1LL * nx * Reach;
// CHECK: u[u_base + stride_nx_Reach]
template <class T, int Reach>
__global__ void templated(int* out, const T* u, int nx, int ny) {
  const int i = threadIdx.x, j = blockIdx.x + 2, k = 1;
  out[blockIdx.x * 8 + i] = u[AT(i, j + Reach, k)] - u[AT(i, j - Reach, k)] + u[AT(i, j, k)];
}

// CHECK-LABEL: int main(
int main() {
  const int* u = device_random<int>(4096, 1);
  int* out = device_zeros<int>(7 * 32);
  horner<<<4, 8>>>(out, u, 16, 13);
  flat_sum<<<4, 8>>>(out + 32, u, 16, 13);
  whole_access<<<4, 8>>>(out + 64, u, 16, 13);
  redefined<<<4, 8>>>(out + 96, u, 16, 13);
  helpers<<<4, 8>>>(out + 128, u, 16, 13);
  templated<int, 1><<<4, 8>>>(out + 160, u, 16, 13);
  templated<short, 2><<<4, 8>>>(out + 192, device_random<short>(4096, 2), 16, 13);
  CHECK_LAUNCH();
  print_hash(out, 7 * 32);
}
