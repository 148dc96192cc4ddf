// What a generic lambda is called with reaches the launches and the math in it.
//
// RUN: %force restrict,align --allow assumptions %s -o %t.cu 2> %t.log
// RUN: FileCheck %s --check-prefix POINTERS < %t.log
// RUN: %force unroll=1 %s -o %t.cu 2> %t.log
// RUN: FileCheck %s --check-prefix LOOPS < %t.log

// POINTERS-DAG: :[[@LINE+1]]: refused: 'in' may get the same array as 'out'
__global__ void plain(const float *in, float *out) { out[0] = in[1]; }

template <class T>
// POINTERS-DAG: :[[@LINE+1]]: refused: 'in' may get the same array as 'out'
__global__ void deduced(const T *in, T *out) { out[0] = in[1]; }

// POINTERS-DAG: :[[@LINE+1]]: refused: 'middle' {{.*}}generic-lambdas.cu:
__global__ void shifted(float *middle) { middle[0] = middle[1]; }

void launch(float *data) {
  const auto first = [](auto *from, auto *to) { plain<<<1, 1>>>(from, to); };
  const auto second = [](auto *from, auto *to) { deduced<<<1, 1>>>(from, to); };
  const auto third = [](auto *at) { shifted<<<1, 1>>>(at); };
  first(data, data);
  second(data, data);
  third(data + 1);
}

__global__ void waves(float *out) {
  const auto wave = [](auto angle) { return __sinf(float(angle)); };
  // LOOPS: :[[@LINE+1]]: refused: unrolling may decide whether approximate math
  for (int i = 0; i < 16; ++i)
    out[i] = wave(i);
}
