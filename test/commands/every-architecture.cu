// Each architecture that nvcc knows has an occupancy.
// RUN: nvcc --list-gpu-code | paste -s -d, | sed 's/.*sm_75/--arch=sm_75/' > %t.arch
// RUN: xargs -a %t.arch regtrim report --format json %s | %query \
// RUN:   "len(kernels) >= 6" "all(k['occupancy'] == 1 for k in kernels)"

__global__ void fill(float *out) { out[threadIdx.x] = 1; }
