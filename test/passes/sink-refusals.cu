// RUN: %force sink %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.log
// RUN: diff %s %t.cu

__device__ void bump(int& value) { ++value; }

__global__ void stored(const int* in, int* out) {
  int loaded = in[0];
  out[0] = 1; // CHECK-DAG: :[[@LINE]]: refused: 'loaded' cannot move past a store
  int again = in[1];
  __syncthreads(); // CHECK-DAG: :[[@LINE]]: refused: 'again' cannot move past a store
  out[1] = loaded + again;
}

__global__ void through_pointer(int* out, int n) {
  int cell = n, *alias = &cell;
  int loaded = *alias;
  cell = 3; // CHECK-DAG: :[[@LINE]]: refused: 'loaded' cannot move past a store
  out[0] = loaded;
}

__global__ void changed(int* out, int n, int m) {
  int twice = 2 * n;
  ++n; // CHECK-DAG: :[[@LINE]]: refused: 'twice' cannot move past a change to one of its operands
  int thrice = 3 * m; // CHECK-DAG: :[[@LINE]]: refused: 'thrice' stays, as other code may change 'm'
  bump(m);
  int vote = __any_sync(~0u, n); // CHECK-DAG: :[[@LINE]]: refused: 'vote' stays, as computing it may
  if (m) return;
  out[0] = twice + thrice + vote;
}

__global__ void shadowed(int* out, int n) {
  {
    int outer = n + 1; // CHECK-DAG: :[[@LINE]]: refused: 'outer' stays, as 'n' is declared again
    int n = 4;
    out[0] = n;
    out[1] = outer;
  }
}

__global__ void nothing_gained(int* out, int n) {
  int next = n + 1;
  int scratch[2], zero = 0;
  scratch[next % 2] = zero;
  out[0] = scratch[0];
}

__global__ void other_build(int* out, int n) {
  int loaded = out[n];
#ifdef RESET // CHECK-DAG: :[[@LINE]]: refused: 'loaded' cannot move past code that differs
  __threadfence();
#endif
  out[0] = loaded;
}

#ifdef POLLED
typedef volatile int flag_t;
#else
typedef int flag_t;
#endif

__global__ void polled(flag_t* flags, int* out) {
  int first = flags[0]; // CHECK-DAG: :[[@LINE]]: refused: 'first' stays, as its load may be volatile
  int sum = 0;
  for (int k = 1; k < 9; ++k) sum += flags[k];
  out[0] = first + sum;
}

#include "Inputs/sink-library.cuh"

__global__ void library(int* out, int n) {
  int ticket = take_tickets(n); // CHECK-DAG: :[[@LINE]]: refused: 'ticket' stays, as computing it may
  out[0] = take_tickets(1);
  out[1] = ticket;
}
