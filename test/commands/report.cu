// RUN: regtrim report --arch sm_90 --arch sm_75 %s | FileCheck %s
// RUN: regtrim report --arch sm_90 --format json %s > %t.json
// RUN: nvcc -arch=sm_90 -cubin -Xptxas -v %s -o %t.cubin 2> %t.log
// RUN: %query < %t.json "report['version'] == 1 and len(kernels) == 5" \
// RUN:   "all('Used %%d registers' %% k['registers'] in open(r'%t.log').read().split(k['symbol'])[2] for k in kernels)" \
// RUN:   "[k['name'] for k in kernels[:2]] == ['grid::fill<double>', 'grid::fill<float>']" \
// RUN:   "kernels[2]['shared'] == 40000 and kernels[2]['blocks'] == 5" \
// RUN:   "kernels[3]['stack'] + kernels[3]['callee_stack'] >= 256"

// CHECK: nvcc {{[0-9.]+}}, sm_75, sm_90 (from --arch)

namespace grid {
//      CHECK: report.cu:[[@LINE+5]]: grid::fill<double> [sm_75]
//      CHECK:   block size     64 threads, from its launches; it has internal linkage
//      CHECK: grid::fill<double> [sm_90]
//      CHECK: grid::fill<float> [sm_75]
//      CHECK:   block size     96 threads
template <class T> static __global__ void fill(T *out) { out[threadIdx.x] = 1; }
} // namespace grid

//      CHECK: tiled [sm_90]
// CHECK-NEXT:   uses           {{[0-9]+}} registers, no spills, 0 B stack, 40000 B shared, occupancy 31%
// CHECK-NEXT:   limited by     shared memory; fewer than {{[0-9]+}} registers gain nothing at 128 threads a block{{$}}
// CHECK-NEXT:   block size     128 threads, from __launch_bounds__
__global__ void __launch_bounds__(128) tiled(float *out) {
  __shared__ float tile[10000];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[(int)out[0]];
}

__device__ __noinline__ float pick(const float *in, int which) {
  float copy[64];
  for (int k = 0; k < 64; ++k) copy[k] = in[k * which];
  return copy[which];
}

// CHECK: calls [sm_90]
// CHECK:   block size     unknown, assuming 256 threads: it is extern "C"
extern "C" __global__ void calls(float *data, int which) { data[0] = pick(data, which); }

// CHECK: exported [sm_90]
// CHECK:   block size     unknown, assuming 32 threads: other files may launch it
__global__ void exported(int *out) { *out = 1; }

void launch(float *singles, double *doubles, int *out) {
  grid::fill<<<1, 96>>>(singles);
  grid::fill<< <1, 64>> >(doubles);
  exported<<<1, 32>>>(out);
}

// A glob matches the bare or the qualified name.
// RUN: regtrim report --arch sm_90 --format json --kernel 'grid::*' --kernel 'til?d' \
// RUN:   --block-size 1024 %s | %query "len(kernels) == 3" "k['block_size'] == 1024"

// The architecture comes from the flags, whose outputs are not written.
// RUN: rm -rf %t.dir && mkdir %t.dir && cd %t.dir
// RUN: regtrim report --format json --kernel calls %s -- -c -o user.o -MD -MF user.d --keep \
// RUN:   -gencode arch=compute_80,code=[compute_80,sm_86] -rdc=true \
// RUN:   | %query "report['arch_source'] == 'the compile command'" \
// RUN:   "[k['arch'] for k in kernels] == ['sm_86']" \
// RUN:   "not k['provisional'] and k['callee_stack'] >= 256"
// RUN: ls | count 0
