// An object can hand out its address while it is constructed.
//
// RUN: %force sink %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.log
// RUN: FileCheck %s --check-prefix=MOVED --match-full-lines < %t.cu

__device__ double *latest;
__device__ int enrol(double *value) {
  latest = value;
  return 0;
}

struct Tag {};
struct Derived : Tag {
  double v;
  __device__ explicit Derived(double **where) : v(0) { *where = &v; }
};
struct Enrolled {
  double v;
  int ticket;
  __device__ Enrolled();
};
__device__ Enrolled::Enrolled() : v(0), ticket(enrol(&v)) {}
struct Defaulted {
  double v = 0;
  int ticket = enrol(&v);
};
struct Generic {
  double v;
  template <typename T> __device__ explicit Generic(T start) : v(start) { latest = &v; }
};
struct Heir : Enrolled {};
struct Holder {
  Enrolled parts[2];
};

__global__ void leaks(double *out, double x) {
  Derived a(&latest);
  Enrolled b;
  Defaulted c{};
  Generic d(x);
  Heir e;
  Holder f;
  double fromA = a.v + x;          // CHECK-DAG: :[[@LINE]]: refused: 'fromA' stays, as other code may change 'a'
  double fromB = b.v + x;          // CHECK-DAG: :[[@LINE]]: refused: 'fromB' stays, as other code may change 'b'
  double fromC = c.v + x;          // CHECK-DAG: :[[@LINE]]: refused: 'fromC' stays, as other code may change 'c'
  double fromD = d.v + x;          // CHECK-DAG: :[[@LINE]]: refused: 'fromD' stays, as other code may change 'd'
  double fromE = e.v + x;          // CHECK-DAG: :[[@LINE]]: refused: 'fromE' stays, as other code may change 'e'
  double fromF = f.parts[1].v + x; // CHECK-DAG: :[[@LINE]]: refused: 'fromF' stays, as other code may change 'f'
  *latest = 5;
  out[0] = x * x;
  out[1] = fromA + fromB + fromC + fromD + fromE + fromF;
}

struct Closed : Tag {
  double v, parts[2];
  __device__ explicit Closed(const double *from) : v(from[0]) { parts[0] = parts[1] = v; }
};
//      MOVED:  out[2] = x * x * x;
// MOVED-NEXT:  double fromG = g.v + x;
__global__ void keeps_to_itself(double *out, double x) {
  Closed g(out);
  double fromG = g.v + x;
  *latest = 5;
  out[0] = x * x;
  out[2] = x * x * x;
  out[1] = fromG;
}
