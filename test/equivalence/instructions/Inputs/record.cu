// Runs the kernels of kernels.cu on a GPU, and prints what results.txt holds:
//
//   nvcc -w -arch=sm_90 -ptx kernels.cu && nvcc -arch=sm_90 -cubin kernels.ptx
//   nvcc record.cu -o record && ./record kernels.ptx kernels.cubin results.txt
//
// With `all` for a fourth argument it records every value instead of a hash, so
// that regtrim-check-instructions can say for which operands a kernel is wrong.
#include "Cases.h"

#include <fstream>
#include <iostream>

using namespace cases;

static void check(cudaError_t Status) {
  if (Status == cudaSuccess)
    return;
  std::cerr << cudaGetErrorString(Status) << "\n";
  std::exit(1);
}

static std::vector<uint64_t> run(cudaLibrary_t Library, const Kernel &Which) {
  const std::vector<uint64_t> Operands = makeOperands(Which.Operands);
  std::vector<uint64_t> Results(Threads);
  void *In = nullptr, *Out = nullptr, *Arguments[] = {&In, &Out};
  check(cudaMalloc(&In, 8 * Operands.size()));
  check(cudaMalloc(&Out, 8 * Results.size()));
  check(cudaMemcpy(In, Operands.data(), 8 * Operands.size(), cudaMemcpyDefault));
  cudaKernel_t Code = nullptr;
  check(cudaLibraryGetKernel(&Code, Library, Which.Name.c_str()));
  check(cudaLaunchKernel((const void *)Code, Blocks, BlockThreads, Arguments,
                         DynamicSharedBytes));
  check(cudaMemcpy(Results.data(), Out, 8 * Results.size(), cudaMemcpyDefault));
  check(cudaFree(In));
  check(cudaFree(Out));
  for (uint64_t &Each : Results)
    Each = withoutPayloads(Each, Which.Result);
  return Results;
}

int main(int Count, char **Arguments) {
  if (Count < 4) {
    std::cerr << "usage: record PTX CUBIN RESULTS [all]\n";
    return 2;
  }
  std::stringstream Ptx;
  Ptx << std::ifstream(Arguments[1]).rdbuf();
  cudaLibrary_t Library = nullptr;
  check(cudaLibraryLoadFromFile(&Library, Arguments[2], nullptr, nullptr, 0,
                                nullptr, nullptr, 0));
  cudaDeviceProp Device;
  check(cudaGetDeviceProperties(&Device, 0));
  std::ofstream Out(Arguments[3]);
  Out << "# Recorded by record.cu on an " << Device.name << ".\n" << std::hex;
  for (const Kernel &Each : kernelsIn(Ptx.str())) {
    std::vector<uint64_t> Results = run(Library, Each);
    if (Count == 4 && Each.RightBits)
      Results.resize(RecordedValues);
    else if (Count == 4)
      Results = {hashOf(Results)};
    Out << Each.Name;
    for (const uint64_t Value : Results)
      Out << ' ' << Value;
    Out << '\n';
  }
  return !Out.flush();
}
