// A budget searches every safe pass, and one that is missed gets the nearest builds.
// REQUIRES: nvcc-13.0
// DEFINE: %{fix} = regtrim fix --no-database --arch sm_80 -j1 %s -o %t.out.cu --max-regs 32
// RUN: %{fix} --effort low | FileCheck %s
// CHECK:      after 22 registers, no spills
// CHECK-NEXT: reroll
// CHECK-NEXT: results same bits
// CHECK-NEXT: cap alone 32 registers with 56 B of spill stores, occupancy 100%, from __maxnreg__(32); --max-spill 56 accepts that

// RUN: %exits 1 %{fix} --passes bounds | FileCheck %s --check-prefix=MISSED
// MISSED:      left alone each build that is within the budget has new spills
// MISSED-NEXT: nearest miss 32 registers with 56 B of spill stores
// MISSED-NEXT: what to try --max-spill 56 accepts the nearest miss
// MISSED-NEXT: budget NOT MET
__global__ void mix(const float* u, const float* v, float* out, int nx, int ny, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int t = 0; t < steps; ++t) {
    float acc = 0;
    // west
    acc += u[i + nx * (0 + ny * 1)] * v[i + nx * (0 + ny * (1 + 7 * t))] - u[i + nx * (1 + ny * 4)] * v[i + nx * (1 + ny * (4 + 7 * t))];
    out[i + nx * ny * (1 + 7 * t)] = acc;
    // east
    acc += u[i + nx * (2 + ny * 2)] * v[i + nx * (2 + ny * (2 + 7 * t))] - u[i + nx * (3 + ny * 5)] * v[i + nx * (3 + ny * (5 + 7 * t))];
    out[i + nx * ny * (2 + 7 * t)] = acc;
    // south
    acc += u[i + nx * (4 + ny * 3)] * v[i + nx * (4 + ny * (3 + 7 * t))] - u[i + nx * (5 + ny * 6)] * v[i + nx * (5 + ny * (6 + 7 * t))];
    out[i + nx * ny * (3 + 7 * t)] = acc;
    // north
    acc += u[i + nx * (6 + ny * 4)] * v[i + nx * (6 + ny * (4 + 7 * t))] - u[i + nx * (7 + ny * 1)] * v[i + nx * (7 + ny * (1 + 7 * t))];
    out[i + nx * ny * (4 + 7 * t)] = acc;
    // below
    acc += u[i + nx * (8 + ny * 5)] * v[i + nx * (8 + ny * (5 + 7 * t))] - u[i + nx * (9 + ny * 2)] * v[i + nx * (9 + ny * (2 + 7 * t))];
    out[i + nx * ny * (5 + 7 * t)] = acc;
    // above
    acc += u[i + nx * (10 + ny * 6)] * v[i + nx * (10 + ny * (6 + 7 * t))] - u[i + nx * (11 + ny * 3)] * v[i + nx * (11 + ny * (3 + 7 * t))];
    out[i + nx * ny * (6 + 7 * t)] = acc;
  }
}
