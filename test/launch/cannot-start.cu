// Each launch of a kernel named `bad...` cannot start, and each of the others can.
// REQUIRES: cuda-13
// RUN: regtrim report --arch sm_90 --format json %s | %query "len(kernels) == 52" \
// RUN:   "not [k['name'] for k in kernels if bool(k['failed_launches']) != k['name'].startswith('bad')]"

// They fail `check` even against a baseline of themselves, and `verify` with no change.
// RUN: rm -f %t.json && regtrim check --arch sm_90 %s --baseline %t.json --update-baseline
// RUN: %exits 1 regtrim check --arch sm_90 %s --baseline %t.json > %t.log
// RUN: grep -c 'error: .bad.*\[launch\]$' %t.log | grep -x 27
// RUN: FileCheck %s --implicit-check-not="'good" < %t.log
// RUN: %exits 1 regtrim verify --arch sm_90 %s %s | grep -c 'cannot start  ' | grep -x 27

// An edit that stops a launch is worse, though the machine code is the same.
// RUN: sed 's/^KERNEL(good_plain)/__launch_bounds__(128) &/' %s > %t.cu
// RUN: %exits 1 regtrim verify --arch sm_90 --kernel good_plain %s %t.cu | grep 'good_plain .*: worse'

#define KERNEL(name) __global__ void name(float* p) { *p = 1; }
#define TILED(name)                       \
  __global__ void name(float* p) {        \
    __shared__ volatile float halo[4096]; \
    *p = halo[threadIdx.x];               \
  }
#ifndef BLOCK
#define BLOCK 1024
#endif

// CHECK: 'bad_bound' {{.*}} __launch_bounds__ allow 64 threads in a block, not 128 (the launch at {{.*}}cannot-start.cu:
__launch_bounds__(64) KERNEL(bad_bound)
KERNEL(bad_length)
// CHECK: 'bad_volume' {{.*}} a block can have 1024 threads, not 2048
KERNEL(bad_volume)
// CHECK: 'bad_depth' {{.*}} a block can be 1 to 64 long in z, not 128
KERNEL(bad_depth)
KERNEL(bad_empty_block)
KERNEL(bad_empty_grid)
// CHECK: 'bad_tall_grid' {{.*}} a grid can be 1 to 65535 long in y, not 70000
KERNEL(bad_tall_grid)
KERNEL(bad_members)
KERNEL(bad_runtime_call)
KERNEL(bad_configuration)
// CHECK: 'bad_registers' {{.*}} too many resources requested for launch
__global__ void bad_registers(volatile float* p) {
  float v[80];
  for (int i = 0; i < 80; ++i) v[i] = p[i];
  for (int i = 0; i < 80; ++i) p[i] = v[79 - i];
}
// CHECK: 'bad_no_opt_in' {{.*}} 16384 B of static and 40960 B of dynamic shared memory exceed 48 KiB
TILED(bad_no_opt_in)
TILED(bad_small_opt_in)
TILED(bad_refused_opt_in)
TILED(bad_beyond_device)
// CHECK: 'bad_cluster_grid' {{.*}} does not divide a grid of 3
__cluster_dims__(2, 1, 1) KERNEL(bad_cluster_grid)
__cluster_dims__(16, 1, 1) KERNEL(bad_cluster_size)
KERNEL(bad_from_members)
KERNEL(bad_shifted)
KERNEL(bad_from_real)
KERNEL(bad_captured)
KERNEL(bad_assigned)
KERNEL(bad_other_guard)
KERNEL(bad_host_only)

#if __CUDA_ARCH__ >= 800
#define NARROW 128
#define WIDE 512
#else
#define NARROW 256
#define WIDE 256
#endif
// CHECK: 'bad_on_host' {{.*}} allow 128 threads in a block, not 256
__launch_bounds__(NARROW) KERNEL(bad_on_host)
__launch_bounds__(256) KERNEL(good_on_host)

KERNEL(bad_on_any_device)
KERNEL(good_by_caller)
KERNEL(good_device_by_caller)
KERNEL(good_after_return)
KERNEL(good_in_case)
KERNEL(good_in_choice)
KERNEL(good_in_empty_loop)
KERNEL(good_half_decided)
KERNEL(good_remainder)
KERNEL(good_empty_grid)
KERNEL(good_newer_device)
KERNEL(good_by_attribute)
KERNEL(good_own_operand)
KERNEL(good_if_granted)
KERNEL(good_limited_later)
KERNEL(good_captured_early)
KERNEL(good_plain)
KERNEL(good_variable)
KERNEL(good_unreached)
TILED(good_at_limit)
TILED(good_opt_in)
TILED(good_variable_opt_in)
TILED(good_opt_in_by_helper)
__cluster_dims__(2, 1, 1) KERNEL(good_cluster)
__cluster_dims__(16, 1, 1) KERNEL(good_large_cluster)

constexpr auto Limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
template <class F> void allow(F kernel) { cudaFuncSetAttribute(kernel, Limit, 40960); }

template <int N> void called(float* p) { good_by_caller<<<1, N>>>(p); }
void on_newer(float* p) {
  cudaFuncSetAttribute(good_device_by_caller, Limit, 300 * 1024);
  good_device_by_caller<<<1, 32, 300 * 1024>>>(p);
  bad_on_any_device<<<1, 32, 65536>>>(p);
}

template <int N> void guarded(float* p, int count) {
  if (N <= 1024) called<N>(p);
  switch (N) {
    case 256: good_in_case<<<1, N>>>(p); break;
    default: break;
  }
  N <= 1024 ? good_in_choice<<<1, N>>>(p) : void();
  for (int i = 0; i < N / 4096; ++i) good_in_empty_loop<<<N / 4096, 32>>>(p);
  if (count > 0 && N <= 1024) good_half_decided<<<1, N>>>(p);
  int rest = N % 256;
  if (rest > 0) good_remainder<<<1, rest>>>(p);
  dim3 grid(N / 4096);
  if (grid.x) good_empty_grid<<<grid, 32>>>(p);
  if (N <= count) good_own_operand<<<1, N>>>(p);
  if (N > 1024) return;
  good_after_return<<<1, N>>>(p);
}

KERNEL(bad_after_version)
void after_version(float* p, const cudaDeviceProp& device) {
  if (device.major < 3) return;
  bad_after_version<<<1, 2048>>>(p);
}

void by_device(float* p, const cudaDeviceProp& device) {
  if (device.major >= 10) on_newer(p);
  if (device.major >= 10) good_newer_device<<<1, 32, 300 * 1024>>>(p);
  if (cudaFuncSetAttribute(good_if_granted, Limit, 300 * 1024) == cudaSuccess)
    good_if_granted<<<1, 32, 300 * 1024>>>(p);
  int most = 0;
  cudaDeviceGetAttribute(&most, cudaDevAttrMaxThreadsPerBlock, 0);
  if (most < 2048) return;
  good_by_attribute<<<1, 2048>>>(p);
}

void computed(float* p, int count) {
  dim3 square(32, 32), late;
  bad_from_members<<<1, square, square.x * square.y * 64>>>(p);
  int twice = 4096, captured = 2048, lowered = 2048;
  bad_shifted<<<1, (twice >> 1)>>>(p);
  bad_from_real<<<1, 32, (size_t)(64.0 * 1024)>>>(p);
  [&] { bad_captured<<<1, captured>>>(p); }();
  auto run = [&] { good_captured_early<<<1, lowered>>>(p); };
  lowered = 32;
  run();
  late = dim3(64, 32);
  bad_assigned<<<1, late>>>(p);
  if (count > 1) bad_other_guard<<<count, 2048>>>(p);
  good_limited_later<<<1, 32, 32768>>>(p);
  cudaFuncSetAttribute(good_limited_later, Limit, 1024);
  bad_on_host<<<1, NARROW>>>(p);
  good_on_host<<<1, WIDE>>>(p);
#ifndef __CUDA_ARCH__
  bad_host_only<<<1, 2048>>>(p);
#endif
}

int main(int count, char**) {
  float* p = nullptr;
  void* arguments[] = {&p};
  bad_bound<<<1, 128>>>(p);
  bad_length<<<1, 2 * BLOCK>>>(p);
  bad_volume<<<1, dim3(32, 32, 2)>>>(p);
  bad_depth<<<1, dim3(count, 1, 128)>>>(p);
  bad_empty_block<<<1, 0>>>(p);
  bad_empty_grid<<<100 / 256, 256>>>(p);
  bad_tall_grid<<<dim3(count, 70000), 32>>>(p);
  dim3 block;
  block.x = 64;
  block.y = 32;
  bad_members<<<1, block>>>(p);
  cudaLaunchKernel((void*)bad_runtime_call, 1, 1025, arguments, 0, nullptr);
  cudaLaunchConfig_t config = {dim3(1), dim3(2048)};
  cudaLaunchKernelEx(&config, bad_configuration, p);
  bad_registers<<<1, BLOCK>>>(p);
  bad_no_opt_in<<<1, 32, 40960>>>(p);
  cudaFuncSetAttribute(bad_small_opt_in, Limit, 1024);
  bad_small_opt_in<<<1, 32, 2048>>>(p);
  cudaFuncSetAttribute(bad_refused_opt_in, Limit, 227 * 1024);
  bad_refused_opt_in<<<1, 32, 40960>>>(p);
  cudaFuncSetAttribute(bad_beyond_device, Limit, count);
  bad_beyond_device<<<1, 32, 220 * 1024>>>(p);
  bad_cluster_grid<<<3, 32>>>(p);
  bad_cluster_size<<<16, 32>>>(p);

  guarded<2048>(p, count);
  good_plain<<<dim3(1 << 30, 65535), 1024>>>(p);
  good_variable<<<count, count>>>(p);
  if (BLOCK < 512) good_unreached<<<1, 2 * BLOCK>>>(p);
  good_at_limit<<<1, 32, 32768>>>(p);
  cudaFuncSetAttribute(good_opt_in, Limit, 40960);
  good_opt_in<<<1, 32, 40960>>>(p);
  cudaFuncSetAttribute(good_variable_opt_in, Limit, count);
  good_variable_opt_in<<<1, 32, 40960>>>(p);
  allow(good_opt_in_by_helper);
  good_opt_in_by_helper<<<1, 32, 40960>>>(p);
  good_cluster<<<4, 32>>>(p);
  cudaFuncSetAttribute(good_large_cluster, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  good_large_cluster<<<16, 32>>>(p);
}
