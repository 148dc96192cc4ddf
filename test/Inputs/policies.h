// Our own reduction of how Kokkos and RAJA take launch bounds from a policy.
#pragma once

namespace Kokkos {
struct Cuda {};
struct AUTO_t {};
constexpr AUTO_t AUTO{};
template <unsigned N> struct Rank {};
template <unsigned Threads = 0, unsigned Blocks = 0> struct LaunchBounds {};
struct TeamMember {
  __host__ __device__ int league_rank() const { return 0; }
  __host__ __device__ int team_size() const { return 1; }
};

template <class... Traits> struct RangePolicy {
  RangePolicy(int first, int last) : first(first), last(last) {}
  template <class... Others> RangePolicy(const RangePolicy<Others...> &other) : first(other.first), last(other.last) {}
  int first, last;
};
template <class... Traits> struct MDRangePolicy {
  MDRangePolicy(const int (&lower)[2], const int (&upper)[2], const int (&tile)[2] = {}) {}
  template <class... Others> MDRangePolicy(const MDRangePolicy<Others...> &) {}
};
template <class... Traits> struct TeamPolicy {
  TeamPolicy(int league_size, int team_size, int vector_length = 1) {}
  TeamPolicy(int league_size, AUTO_t) {}
  template <class... Others> TeamPolicy(const TeamPolicy<Others...> &) {}
  TeamPolicy &set_scratch_size(int level, int bytes) { return *this; }
};

namespace Impl {
template <class Body, class Policy> struct ParallelFor;
template <class Body, class... Traits> struct ParallelFor<Body, RangePolicy<Traits...>> {
  Body body;
  __device__ void operator()() const { body(blockIdx.x * blockDim.y + threadIdx.y); }
};
template <class Body, template <int> class Tag, int N, class... Traits> struct ParallelFor<Body, RangePolicy<Tag<N>, Traits...>> {
  Body body;
  __device__ void operator()() const { body(Tag<N>(), threadIdx.y); }
};
template <class Body, class... Traits> struct ParallelFor<Body, MDRangePolicy<Traits...>> {
  Body body;
  __device__ void operator()() const { body(threadIdx.x, threadIdx.y); }
};
template <class Body, class... Traits> struct ParallelFor<Body, TeamPolicy<Traits...>> {
  Body body;
  __device__ void operator()() const { body(TeamMember()); }
};
template <class Body, class Policy, class Value> struct ParallelReduce {
  Body body;
  Value *total;
  __device__ void operator()() const { body(threadIdx.y, total[threadIdx.y]); }
};
template <class Body, class... Traits, class Value> struct ParallelReduce<Body, TeamPolicy<Traits...>, Value> {
  Body body;
  Value *total;
  __device__ void operator()() const { body(TeamMember(), total[threadIdx.y]); }
};

template <class Driver> __global__ void cuda_parallel_launch_local_memory(const Driver driver) { driver(); }
template <class Driver, unsigned Threads, unsigned Blocks>
__global__ __launch_bounds__(Threads, Blocks) void cuda_parallel_launch_local_memory(const Driver driver) {
  driver();
}

template <class... Traits> struct Launch {
  template <class Driver> static void run(const Driver &driver) {
    cuda_parallel_launch_local_memory<Driver><<<1, dim3(1, 128)>>>(driver);
  }
};
template <class First, class... Rest> struct Launch<First, Rest...> : Launch<Rest...> {};
template <unsigned Threads, unsigned Blocks, class... Rest> struct Launch<LaunchBounds<Threads, Blocks>, Rest...> {
  template <class Driver> static void run(const Driver &driver) {
    cuda_parallel_launch_local_memory<Driver, Threads, Blocks><<<1, dim3(1, 128)>>>(driver);
  }
};
} // namespace Impl

template <template <class...> class Policy, class... Traits, class Body>
void parallel_for(const char *label, const Policy<Traits...> &policy, const Body &body) {
  Impl::Launch<Traits...>::run(Impl::ParallelFor<Body, Policy<Traits...>>{body});
}
template <class Body> void parallel_for(const char *label, int count, const Body &body) {
  parallel_for(label, RangePolicy<Cuda>(0, count), body);
}
template <template <class...> class Policy, class... Traits, class Body, class Value>
void parallel_reduce(const char *label, const Policy<Traits...> &policy, const Body &body, Value &total) {
  Impl::Launch<Traits...>::run(Impl::ParallelReduce<Body, Policy<Traits...>, Value>{body, &total});
}
} // namespace Kokkos

namespace RAJA {
template <int Threads, int Blocks, class Body>
__global__ __launch_bounds__(Threads, Blocks) void forall_cuda_kernel(Body body) {
  body(blockIdx.x * Threads + threadIdx.x);
}
template <int Threads, int Blocks, bool Async = false> struct cuda_exec_explicit {
  template <class Body> static void run(Body body) { forall_cuda_kernel<Threads, Blocks><<<1, Threads>>>(body); }
};
template <int Threads, bool Async = false> using cuda_exec = cuda_exec_explicit<Threads, 1, Async>;
template <int Threads> using cuda_exec_with_reduce = cuda_exec_explicit<Threads, 1>;
template <class Policy, class Body> void forall(int count, Body body) { Policy::run(body); }
struct ReduceSum {
  __device__ void operator+=(float) const {}
};
} // namespace RAJA
