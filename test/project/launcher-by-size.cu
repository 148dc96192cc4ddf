// Kokkos chooses its launcher by the size of a lambda, which Clang and nvcc may
// work out differently. The lambda is still known, and can be edited.
// RUN: regtrim fix --diff --force --passes const --arch sm_90 %s -- --extended-lambda 2>/dev/null | FileCheck %s
// CHECK: {{^}}+    const float twice
// CHECK: {{^}}+    const float half
namespace Kokkos::Impl {
template <class Body> __global__ void cuda_parallel_launch_local_memory(Body body) { body(threadIdx.y); }
template <class Body> __global__ void cuda_parallel_launch_constant_memory(Body body) { body(threadIdx.y); }
template <class Body> void launch(Body body) {
#ifdef __clang__
  cuda_parallel_launch_local_memory<<<1, 32>>>(body);
#else
  cuda_parallel_launch_constant_memory<<<1, 32>>>(body);
#endif
}
} // namespace Kokkos::Impl

void scale(float* data) {
  Kokkos::Impl::launch([=] __device__(int i) {
    float twice = 2 * data[i];
    data[i] = twice;
  });
  Kokkos::Impl::launch([=] __device__(int i) {
    float half = data[i] / 2;
    data[i] = half;
  });
}
