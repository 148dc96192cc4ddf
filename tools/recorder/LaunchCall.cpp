// Reads a launch's arguments, settings and buffers.
#include "LaunchCall.h"

#include <algorithm>
#include <cstring>

namespace regtrim {
namespace {

// The other attributes order a launch among its neighbours, and a replay has
// none.
constexpr int KeptAttributes[] = {
    CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
    CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
    CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
    CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
    CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
    11}; // The preferred cluster dimension, which CUDA 12.5 has no name for.

template <typename Config> LaunchShape shapeOf(const Config &Given) {
  return {{Given.gridDimX, Given.gridDimY, Given.gridDimZ},
          {Given.blockDimX, Given.blockDimY, Given.blockDimZ},
          Given.sharedMemBytes};
}

Bytes bytesAt(const void *Start, size_t Size) {
  const auto *First = static_cast<const unsigned char *>(Start);
  return {First, First + Size};
}

std::vector<Bytes> readArguments(const LaunchCall &Call, CUfunction Function) {
  const char *Packed = nullptr;
  for (void **Entry = Call.Extra; Entry && *Entry != CU_LAUNCH_PARAM_END;
       Entry += 2)
    if (reinterpret_cast<uintptr_t>(*Entry) ==
        CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
      Packed = static_cast<const char *>(Entry[1]);
  std::vector<Bytes> Arguments;
  size_t Offset = 0, Size = 0;
  while (CUDA_TRY(cuFuncGetParamInfo, Function, Arguments.size(), &Offset,
                  &Size) == CUDA_SUCCESS) {
    if (!Call.Parameters && !Packed)
      throw std::runtime_error("it was launched without its arguments");
    Arguments.push_back(bytesAt(
        Call.Parameters ? Call.Parameters[Arguments.size()] : Packed + Offset,
        Size));
  }
  return Arguments;
}

void readSettings(const LaunchCall &Call, CUfunction Function, Capture &Into) {
  for (const auto Attribute :
       {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE})
    if (int Value = 0; CUDA_TRY(cuFuncGetAttribute, &Value, Attribute,
                                Function) == CUDA_SUCCESS)
      Into.FunctionAttributes[Attribute] = Value;
  // Unless the program set this limit, it is what static shared memory leaves,
  // which differs from build to build.
  constexpr int WithoutOptIn = 48 << 10;
  int Static = 0;
  CUDA_CALL(cuFuncGetAttribute, &Static, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            Function);
  if (Static + Into.FunctionAttributes
                   [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] ==
      WithoutOptIn)
    Into.FunctionAttributes.erase(
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  for (const auto Limit : {CU_LIMIT_STACK_SIZE, CU_LIMIT_MALLOC_HEAP_SIZE,
                           CU_LIMIT_PERSISTING_L2_CACHE_SIZE})
    if (size_t Value = 0;
        CUDA_TRY(cuCtxGetLimit, &Value, Limit) == CUDA_SUCCESS)
      Into.Limits[Limit] = Value;

  for (const CUlaunchAttribute &Each : Call.Attributes)
    if (std::ranges::count(KeptAttributes, Each.id))
      Into.LaunchAttributes[Each.id] = bytesAt(&Each.value, sizeof Each.value);
  if (const int On = 1; Call.IsCooperative)
    Into.LaunchAttributes[CU_LAUNCH_ATTRIBUTE_COOPERATIVE] =
        bytesAt(&On, sizeof On);
}

/// Looks at what an argument points to outside the known buffers. A struct may
/// carry a handle or a host pointer that the kernel never uses, so only a whole
/// argument counts against the launch.
void followWord(uint64_t Word, bool IsWholeArgument,
                std::vector<DeviceBuffer> &Buffers) {
  if (std::ranges::any_of(Buffers, [&](const DeviceBuffer &Each) {
        return Word - Each.Address <= Each.Bytes;
      }))
    return;
  unsigned Kind = 0;
  if (CUDA_TRY(cuPointerGetAttribute, &Kind, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
               Word) != CUDA_SUCCESS)
    return;
  if (Kind == CU_MEMORYTYPE_HOST && IsWholeArgument)
    throw std::runtime_error("it is passed a pointer to host memory");
  CUdeviceptr Base = 0;
  size_t Size = 0;
  if (Kind == CU_MEMORYTYPE_DEVICE &&
      CUDA_TRY(cuMemGetAddressRange, &Base, &Size, Word) == CUDA_SUCCESS)
    Buffers.push_back({Base, Size, ""});
}

std::optional<LaunchCall> withSymbol(LaunchCall Found) {
  if (!Found.Handle)
    return std::nullopt;
  const char *Name = nullptr;
  Found.IsLibraryKernel =
      CUDA_TRY(cuFuncGetName, &Name, Found.Handle) != CUDA_SUCCESS;
  if (Found.IsLibraryKernel &&
      CUDA_TRY(cuKernelGetName, &Name,
               reinterpret_cast<CUkernel>(Found.Handle)) != CUDA_SUCCESS)
    return std::nullopt;
  Found.Symbol = Name;
  return Found;
}

CUfunction functionOf(const LaunchCall &Call) {
  CUfunction Function = Call.Handle;
  if (Call.IsLibraryKernel)
    CUDA_CALL(cuKernelGetFunction, &Function,
              reinterpret_cast<CUkernel>(Call.Handle));
  return Function;
}

} // namespace

std::optional<LaunchCall> LaunchCall::of(CUpti_CallbackId Call,
                                         const void *Arguments) {
  LaunchCall Found;
  auto Read = [&](const auto *Given, const auto &Config) {
    Found.Handle = Given->f;
    Found.Parameters = Given->kernelParams;
    Found.Shape = shapeOf(Config);
  };
  if (Call == DRIVER_CALL(cuLaunchKernel) ||
      Call == DRIVER_CALL(cuLaunchKernel_ptsz)) {
    const auto *Given = static_cast<const cuLaunchKernel_params *>(Arguments);
    Read(Given, *Given);
    Found.Extra = Given->extra;
  } else if (Call == DRIVER_CALL(cuLaunchCooperativeKernel) ||
             Call == DRIVER_CALL(cuLaunchCooperativeKernel_ptsz)) {
    const auto *Given =
        static_cast<const cuLaunchCooperativeKernel_params *>(Arguments);
    Read(Given, *Given);
    Found.IsCooperative = true;
  } else if (Call == DRIVER_CALL(cuLaunchKernelEx) ||
             Call == DRIVER_CALL(cuLaunchKernelEx_ptsz)) {
    const auto *Given = static_cast<const cuLaunchKernelEx_params *>(Arguments);
    if (!Given->config)
      return std::nullopt;
    Read(Given, *Given->config);
    Found.Extra = Given->extra;
    Found.Attributes.assign(Given->config->attrs,
                            Given->config->attrs + Given->config->numAttrs);
  }
  return withSymbol(std::move(Found));
}

std::optional<LaunchCall> LaunchCall::of(CUgraphNode Node,
                                         const CUDA_KERNEL_NODE_PARAMS &Given) {
  std::optional<LaunchCall> Found = withSymbol(
      {.Handle =
           Given.func ? Given.func : reinterpret_cast<CUfunction>(Given.kern),
       .Shape = shapeOf(Given),
       .Parameters = Given.kernelParams,
       .Extra = Given.extra});
  if (!Found)
    return Found;
  Found->CopiedArguments = readArguments(*Found, functionOf(*Found));
  for (const int Id : KeptAttributes) {
    CUlaunchAttribute Each = {static_cast<CUlaunchAttributeID>(Id)};
    // An attribute that was never set reads as zeros.
    if (CUDA_TRY(cuGraphKernelNodeGetAttribute, Node, Each.id, &Each.value) ==
            CUDA_SUCCESS &&
        bytesAt(&Each.value, sizeof Each.value) != Bytes(sizeof Each.value))
      Found->Attributes.push_back(Each);
  }
  return Found;
}

Capture LaunchCall::describe(const DriverState &State) const {
  CUfunction Function = functionOf(*this);
  CUcontext Context = nullptr;
  CUmodule Module = nullptr;
  CUfunc_cache OfContext = CU_FUNC_CACHE_PREFER_NONE;
  CUDA_CALL(cuCtxGetCurrent, &Context);
  CUDA_CALL(cuFuncGetModule, &Module, Function);
  CUDA_CALL(cuCtxGetCacheConfig, &OfContext);

  Capture Launch = {.Shape = Shape,
                    .Arguments = CopiedArguments
                                     ? *CopiedArguments
                                     : readArguments(*this, Function)};
  readSettings(*this, Function, Launch);
  Launch.CacheConfig = State.cacheConfigOf(Function).value_or(
      State.cacheConfigOf(Handle).value_or(OfContext));
  Launch.Buffers = State.allocations(Context);
  for (const std::string &Name : State.variablesBeside(Symbol)) {
    CUdeviceptr Address = 0;
    size_t Size = 0;
    if (CUDA_TRY(cuModuleGetGlobal, &Address, &Size, Module, Name.c_str()) ==
        CUDA_SUCCESS)
      Launch.Buffers.push_back({Address, Size, Name});
  }
  for (const Bytes &Argument : Launch.Arguments)
    for (uint64_t Offset = 0, Word = 0; Offset + sizeof Word <= Argument.size();
         Offset += sizeof Word) {
      std::memcpy(&Word, &Argument[Offset], sizeof Word);
      followWord(Word, Argument.size() == sizeof Word, Launch.Buffers);
    }
  std::sort(Launch.Buffers.begin(), Launch.Buffers.end());
  return Launch;
}

} // namespace regtrim
