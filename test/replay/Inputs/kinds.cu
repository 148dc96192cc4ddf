// One kernel for each way to launch, to allocate and to reach memory, and one for
// each thing that cannot be replayed. A mark such as /*grid*/ follows a constant
// that the tests change.
#include "check.h"

#include <cooperative_groups.h>
#include <cuda.h>
#include <dlfcn.h>
#include <thread>

constexpr int N = 1 << 16;
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define DRIVER(name) ((decltype(&name))dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))

__constant__ float gain[2];
__constant__ float table[2] = {2, 3 /*table*/};
__device__ double total[N];
static __device__ float offset;
namespace {
__managed__ int ticks;
}

struct Fields {
  float* rows[2];
  int count;
};

__global__ void chevrons(const float* in, float* out) { out[INDEX] = in[INDEX] + 1; }
__global__ void by_function(const float* in, float* out) { out[INDEX] = in[INDEX] + 2; }
extern "C" __global__ void by_driver(char step, const float* in, float* out) {
  out[INDEX] = in[INDEX] + step;
}
__global__ void in_clusters(float* out) {
#if __CUDA_ARCH__ >= 900
  out[INDEX] += cooperative_groups::this_cluster().block_rank();
#endif
  out[INDEX] += 4;
}
__global__ void cooperative(float* data) {
  const float other = data[(INDEX + 256) % 2048];
  cooperative_groups::this_grid().sync();
  data[INDEX] = other + 5;
}
__global__ void much_shared(float* data) {
  extern __shared__ float tile[];
  tile[15000 + threadIdx.x] = data[INDEX];
  __syncthreads();
  data[INDEX] = tile[15000 + 255 - threadIdx.x] + 6;
}
__global__ void pitched(char* base, size_t pitch) {
  reinterpret_cast<int*>(base + blockIdx.x * pitch)[threadIdx.x] = INDEX + 7;
}
__global__ void stream_ordered(int* data) { data[INDEX] += INDEX + 8; }
__global__ void managed(int* data) { data[INDEX] *= 9; }
__global__ void stored_pointers(const Fields* fields) {
  fields->rows[1][INDEX] = fields->rows[0][INDEX] * 10 /*stored*/;
}
__global__ void variables(const float* through) {
  total[INDEX] += gain[1] * INDEX + table[INDEX % 2] + offset + *through + 11 /*variable*/;
  if (INDEX == 0) ++ticks;
}
__global__ void shapes(float* data) { data[INDEX] += gridDim.x == 64 ? 12 /*shape*/ : 1; }
__global__ void on_threads(int* data) { data[INDEX] += 13; }

__global__ void unordered(unsigned* next, unsigned* order, float* out) {
  order[atomicAdd(next, 1) % N] = INDEX;
  out[INDEX] = 14 /*unordered*/;
}
__global__ void textured(cudaTextureObject_t in, float* out) {
  out[INDEX] = tex1Dfetch<float>(in, INDEX) + 15;
}
struct Wrapped {
  cudaTextureObject_t in;
  float* out;
};
__global__ void textured_in_struct(Wrapped both) {
  both.out[INDEX] = tex1Dfetch<float>(both.in, INDEX) + 16;
}
__global__ void in_graph(float* out) { out[INDEX] += 17 /*graph*/; }
__global__ void on_host_memory(float* out) { out[INDEX] = 18; }
__global__ void idle(float* out) {
  if (out[INDEX] < -1) out[INDEX] = 0 /*idle*/;
}
__global__ void after_unjoined(float* out) { out[INDEX] += 19; }
__global__ void in_second_context(float* out) { out[INDEX] += 20; }

int main(int argc, char**) {
  float* in = device_random<float>(N, 1);
  float* out = device_zeros<float>(N);
  auto show = [&] {
    CHECK_LAUNCH();
    print_hash(out, N);
  };
  chevrons<<<256, 256>>>(in, out);
  void* arguments[] = {&in, &out};
  CHECK(cudaLaunchKernel((void*)by_function, 256, 256, arguments));
  show();

  cudaFunction_t function;
  CHECK(cudaGetFuncBySymbol(&function, (void*)by_driver));
  struct {
    char step;
    float *in, *out;
  } packed = {3, in, out};
  size_t size = sizeof packed;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  if (DRIVER(cuLaunchKernel)(function, 256, 1, 1, 256, 1, 1, 0, nullptr, nullptr, extra)) return 1;
  show();

  int has_clusters = 0;
  CHECK(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0));
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {4, 1, 1};
  const cudaLaunchConfig_t config = {256, 256, 0, nullptr, &cluster, unsigned(has_clusters)};
  CHECK(cudaLaunchKernelEx(&config, in_clusters, out));
  CHECK(cudaLaunchCooperativeKernel((void*)cooperative, 8, 256, arguments + 1));
  CHECK(cudaFuncSetAttribute(much_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 64000));
  much_shared<<<256, 256, 64000>>>(out);
  show();

  char* plane;
  size_t pitch;
  CHECK(cudaMallocPitch(&plane, &pitch, 400, 50));
  pitched<<<50, 100>>>(plane, pitch);

  cudaStream_t first, second;
  CHECK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  CHECK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  int *pooled, *shared;
  CHECK(cudaMallocAsync(&pooled, N * sizeof(int), first));
  CHECK(cudaMemsetAsync(pooled, 1, N * sizeof(int), first));
  stream_ordered<<<256, 256, 0, first>>>(pooled);
  CHECK(cudaMallocManaged(&shared, N * sizeof(int)));
  for (int i = 0; i < N; ++i) shared[i] = i;
  managed<<<256, 256, 0, second>>>(shared);
  CHECK_LAUNCH();
  print_hash(pooled, N);
  print_hash(shared, N);
  CHECK(cudaFreeAsync(pooled, first));

  stored_pointers<<<256, 256>>>(device_copy(std::vector<Fields>{{{in, out}, N}}));
  const float values[] = {0.5f, 0.25f};
  float* address;
  CHECK(cudaMemcpyToSymbol(gain, values, sizeof values));
  CHECK(cudaMemcpyToSymbol(offset, values, sizeof(float)));
  CHECK(cudaGetSymbolAddress((void**)&address, offset));
  variables<<<256, 256>>>(address);
  for (int step = 0; step < 20; ++step) shapes<<<256, 256>>>(out);
  shapes<<<64, 256>>>(out);
  show();

  int* counts[] = {device_zeros<int>(N), device_zeros<int>(N)};
  auto work = [&](int* own, cudaStream_t stream) {
    for (int step = 0; step < 40; ++step) on_threads<<<256, 256, 0, stream>>>(own);
  };
  std::thread other(work, counts[0], first);
  work(counts[1], second);
  other.join();
  CHECK_LAUNCH();
  print_hash(counts[0], N);
  unordered<<<256, 256>>>(device_zeros<unsigned>(1), device_zeros<unsigned>(N), out);

  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {in, cudaCreateChannelDesc<float>(), N * sizeof(float)};
  const cudaTextureDesc plain = {};
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &plain, nullptr));
  textured<<<256, 256>>>(texture, out);
  textured_in_struct<<<256, 256>>>({texture, out});
  show();

  cudaGraph_t graph;
  cudaGraphExec_t ready;
  CHECK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  in_graph<<<256, 256, 0, first>>>(out);
  CHECK(cudaStreamEndCapture(first, &graph));
  CHECK(cudaGraphInstantiate(&ready, graph));
  CHECK(cudaGraphDestroy(graph));
  for (int step = 0; step < 20; ++step) CHECK(cudaGraphLaunch(ready, first));
  show();

  cudaEvent_t fork;
  CHECK(cudaEventCreateWithFlags(&fork, cudaEventDisableTiming));
  CHECK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  CHECK(cudaEventRecord(fork, first));
  CHECK(cudaStreamWaitEvent(second, fork));
  in_graph<<<256, 256, 0, second>>>(out);
  if (cudaStreamEndCapture(first, &graph) != cudaErrorStreamCaptureUnjoined) return 1;
  cudaGetLastError();
  after_unjoined<<<256, 256>>>(out);
  show();

  CUcontext context;
  if (DRIVER(cuCtxCreate_v4)(&context, nullptr, 0, 0)) return 1;
  in_second_context<<<256, 256>>>(device_zeros<float>(N));
  CHECK_LAUNCH();
  if (DRIVER(cuCtxDestroy_v2)(context)) return 1;

  float* pinned;
  CHECK(cudaMallocHost(&pinned, N * sizeof(float)));
  on_host_memory<<<256, 256>>>(pinned);
  idle<<<256, 256>>>(out);
  show();
  std::fprintf(stderr, "ticks %d\n", ticks);
  CHECK(cudaDeviceReset());
  return argc > 1 ? 7 : 0;
}
