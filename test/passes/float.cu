// RUN: %force float --allow rounding %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.cu
// RUN: FileCheck %s --check-prefix LOG < %t.log
// RUN: %force float --allow rounding %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: nvcc -arch=sm_75 -Werror all-warnings -ptx %t.cu -o - | FileCheck %s --check-prefix PTX

#define PI 3.14159265358979
#define HALF(x) (0.5 * (x))

// PTX:     .entry _Z8narrowed
// PTX-NOT: .f64
// PTX:     .entry
__global__ void narrowed(float* v, float x, int i) {
  // CHECK: {{^}}  float y = 0.5f * expf(x / 3.0f) + i;
  float y = 0.5 * std::exp(x / 3.0) + i;
  // CHECK: {{^}}  y *= 0.1f;
  y *= 0.1;
  // CHECK: {{^}}  v[0] = sqrtf(2 * float(PI) * y);
  v[0] = sqrtf(2 * PI * y);
  // CHECK: {{^}}  v[1] = 1.0f / ((x - 0.25f) * (x - 0.25f)) + y * y * y;
  v[1] = 1.0 / pow(x - 0.25, 2) + pow(y, 3);
  // CHECK: {{^}}  v[2] = sqrt(x * x + y * y) + (x * 0.5f) * (x * 0.5f);
  v[2] = sqrt(pow(x, 2) + pow(y, 2)) + powf(x * 0.5, 2);
}

__device__ float pick(float) { return 1; }
__device__ float pick(double) { return 2; }

__global__ void kept(float* v, double* d, float x, int i) {
  // CHECK: {{^}}  d[0] = -(d[1] * d[1]) + x * 0.1;
  d[0] = -pow(d[1], 2.0) + x * 0.1;
  // CHECK: {{^}}  v[0] = pick(x * 0.1) + sizeof(x * 0.1);
  v[0] = pick(x * 0.1) + sizeof(x * 0.1);
  // CHECK: {{^}}  v[1] = x * 1e-60 * 1e50;
  v[1] = x * 1e-60 * 1e50; // LOG-DAG: :[[@LINE]]: refused: {{.*}} outside the range of float
  v[2] = x * 0.1 * d[2]; // LOG-DAG: :[[@LINE]]: refused: {{.*}} a double on purpose
  v[3] = HALF(x); // LOG-DAG: :[[@LINE]]: refused: {{.*}} a macro holds a literal
  v[4] = floor(x * 0.1); // LOG-DAG: :[[@LINE]]: refused: {{.*}} no float form
  v[5] = x * (1.0 - 0.99999999); // LOG-DAG: :[[@LINE]]: refused: {{.*}} needs the precision
  v[7] = log(1.0 + 1e-10 * x); // LOG-DAG: :[[@LINE]]: refused: {{.*}} needs the precision
  v[8] = x * 6.6e-34 * 1.6e-19 / 1.4e-23; // LOG-DAG: :[[@LINE]]: refused: {{.*}} a part of it may be outside
  v[9] = exp(2.0 * x) / (exp(2.0 * x) + 1); // LOG-DAG: :[[@LINE]]: refused: {{.*}} a part of it may be outside
  v[10] = log(1 + exp(2.0 * x)); // LOG-DAG: :[[@LINE]]: refused: {{.*}} a part of it may be outside
  v[6] = pow(x * 0.1, 7.0); // LOG-DAG: :[[@LINE]]: refused: {{.*}} may have a negative base
  d[3] = pow(d[i++], 2); // LOG-DAG: :[[@LINE]]: refused: {{.*}} its base has a side effect
  d[4] = pow(i, 2); // LOG-DAG: :[[@LINE]]: refused: {{.*}} its base is not a float
  d[5] = pow(x, 2); // LOG-DAG: :[[@LINE]]: refused: {{.*}} would have another type
  auto square = pow(x, 2);
  v[11] = pick(powf(square, 2)); // LOG-DAG: :[[@LINE]]: refused: {{.*}} may use other types
}

#ifdef PRECISE
typedef double real;
#else
typedef float real;
#endif
template <class T> __global__ void varying(real* r, T* t, float x) {
  r[0] = x * 0.1; // LOG-DAG: :[[@LINE]]: refused: {{.*}} may use other types
  t[0] = x * 0.1; // LOG-DAG: :[[@LINE]]: refused: {{.*}} may use other types
}
template __global__ void varying<float>(real*, float*, float);
