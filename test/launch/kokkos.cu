// Kokkos chooses its blocks at run time, by rules that depend on the policy. This is the shape of its CUDA back end.
// RUN: regtrim report --arch sm_90 --format json %s -- --extended-lambda | %query \
// RUN:   "[k['block_size'] for k in sorted(kernels, key=lambda k: k['line'])] == [128, 256, 64, 192, 96, 128, 512, 32, 256, 32, 64]"

#define KOKKOS_VERSION_MAJOR 4
namespace Kokkos {
struct Auto {};
template <class...> struct RangePolicy {};
template <int N> struct MDRangePolicy {
  static constexpr int rank = N;
  static_assert(rank > 1);
  MDRangePolicy(const int (&lower)[N], const int (&upper)[N], const int (&tile)[N] = {}) {}
};
template <class...> struct TeamPolicy {
  TeamPolicy(int league_size, int team_size_request, int vector_length_request = 1) {}
  TeamPolicy(int league_size, Auto) {}
};
template <class F, class P> struct ParallelFor {
  F f;
  __device__ void operator()() const { f(threadIdx.y); }
};
template <class F, class P> struct ParallelReduce : ParallelFor<F, P> {};
template <class Driver> __global__ void launch(Driver driver) { driver(); }
template <class Driver, int Most> __global__ void __launch_bounds__(Most) bounded(Driver driver) { driver(); }
int chosen();
template <class P, class F> void parallel_for(P, F f) { launch<<<1, chosen()>>>(ParallelFor<F, P>{f}); }
template <class P, class F> void parallel_reduce(P, F f) { launch<<<1, chosen()>>>(ParallelReduce<F, P>{{f}}); }
template <int Most, class P, class F> void bounded_for(P, F f) { bounded<ParallelFor<F, P>, Most><<<1, chosen()>>>({f}); }
}

using namespace Kokkos;
void step(float* x, int n) {
  parallel_for(RangePolicy<>(), [=] __device__(int i) { x[i] = 1; });
  parallel_reduce(RangePolicy<>(), [=] __device__(int i) { x[i] = 2; });
  parallel_for(MDRangePolicy<3>({0, 0, 0}, {n, n, n}), [=] __device__(int i) { x[i] = 3; });
  parallel_for(MDRangePolicy<3>({0, 0, 0}, {n, n, n}, {32, 2, 3}), [=] __device__(int i) { x[i] = 4; });
  parallel_for(TeamPolicy<>(n, 12, 8), [=] __device__(int i) { x[i] = 5; });
  parallel_for(TeamPolicy<>(n, Auto()), [=] __device__(int i) { x[i] = 6; });
  MDRangePolicy<2> cells({0, 0}, {n, n}, {32, 16});
  MDRangePolicy<2> edges({0, 0}, {n, 2}, {16, 2});
  parallel_for(cells, [=] __device__(int i) { x[i] = 7; });
  parallel_for(edges, [=] __device__(int i) { x[i] = 8; });
  edges = MDRangePolicy<2>({0, 0}, {2, n}, {2, 128});
  parallel_for(edges, [=] __device__(int i) { x[i] = 9; });
  // A bound makes a block smaller, but never larger.
  bounded_for<256>(MDRangePolicy<2>({0, 0}, {n, n}), [=] __device__(int i) { x[i] = 10; });
  bounded_for<64>(RangePolicy<>(), [=] __device__(int i) { x[i] = 11; });
}
