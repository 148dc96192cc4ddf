// nvcc folds constants exactly, but fast math divides approximately: making an
// operand constant would change the result.
//
// RUN: %force const,hoist %s -o %t.cu -- --use_fast_math 2>&1 | FileCheck %s
// RUN: diff %s %t.cu

__global__ void floating_divisor(float *o) {
  // CHECK-DAG: :[[@LINE+2]]: refused: 'parts' would be folded more exactly than fast math computes [const]
  // CHECK-DAG: :[[@LINE+1]]: refused: 'parts' would be folded more exactly than fast math computes [hoist]
  float parts = 7;
  o[0] = 3.0f / parts;
}

__global__ void integer_divisor(float *o) {
  int parts = 7;
  o[0] = 3.0f / parts;
}
