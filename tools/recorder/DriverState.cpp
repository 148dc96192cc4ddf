// Reads what each driver call has made or freed from its arguments.
#include "DriverState.h"

#include "regtrim/Recording/CubinSymbols.h"

namespace regtrim {

void DriverState::noteRelease(CUpti_CallbackId Call, const void *Arguments,
                              CUcontext Context) {
  const std::scoped_lock Guard(Lock);
  switch (Call) {
  case DRIVER_CALL(cuMemFree_v2):
    Allocations.erase(as<cuMemFree_v2_params>(Arguments).dptr);
    break;
  case DRIVER_CALL(cuMemFreeAsync):
  case DRIVER_CALL(cuMemFreeAsync_ptsz):
    Allocations.erase(as<cuMemFreeAsync_params>(Arguments).dptr);
    break;
  case DRIVER_CALL(cuMemUnmap): {
    const auto &Range = as<cuMemUnmap_params>(Arguments);
    Allocations.erase(Allocations.lower_bound(Range.ptr),
                      Allocations.lower_bound(Range.ptr + Range.size));
    break;
  }
  case DRIVER_CALL(cuTexObjectDestroy):
    Textures[Context].erase(
        {.Handle = as<cuTexObjectDestroy_params>(Arguments).texObject,
         .IsSurface = false});
    break;
  case DRIVER_CALL(cuSurfObjectDestroy):
    Textures[Context].erase(
        {.Handle = as<cuSurfObjectDestroy_params>(Arguments).surfObject,
         .IsSurface = true});
    break;
  default:
    break;
  }
}

void DriverState::noteSuccess(CUpti_CallbackId Call, const void *Arguments,
                              CUcontext Context) {
  const std::scoped_lock Guard(Lock);
  auto Add = [&](uint64_t Address, uint64_t Bytes) {
    if (Address && Bytes)
      Allocations[Address] = {Bytes, Context};
  };
  // A graph's own memory exists only while the graph runs.
  auto AddUnlessInGraph = [&](const auto &Request) {
    auto State = CU_STREAM_CAPTURE_STATUS_NONE;
    if (GraphsBeingBuilt)
      CUDA_TRY(cuStreamIsCapturing,
               Request.hStream ? Request.hStream : CU_STREAM_PER_THREAD,
               &State);
    if (State == CU_STREAM_CAPTURE_STATUS_NONE)
      Add(*Request.dptr, Request.bytesize);
  };
  switch (Call) {
  case DRIVER_CALL(cuMemAlloc_v2): {
    const auto &Request = as<cuMemAlloc_v2_params>(Arguments);
    return Add(*Request.dptr, Request.bytesize);
  }
  case DRIVER_CALL(cuMemAllocManaged): {
    const auto &Request = as<cuMemAllocManaged_params>(Arguments);
    return Add(*Request.dptr, Request.bytesize);
  }
  case DRIVER_CALL(cuMemAllocPitch_v2): {
    const auto &Request = as<cuMemAllocPitch_v2_params>(Arguments);
    return Add(*Request.dptr, *Request.pPitch * Request.Height);
  }
  case DRIVER_CALL(cuMemAllocAsync):
  case DRIVER_CALL(cuMemAllocAsync_ptsz):
    return AddUnlessInGraph(as<cuMemAllocAsync_params>(Arguments));
  case DRIVER_CALL(cuMemAllocFromPoolAsync):
  case DRIVER_CALL(cuMemAllocFromPoolAsync_ptsz):
    return AddUnlessInGraph(as<cuMemAllocFromPoolAsync_params>(Arguments));
  case DRIVER_CALL(cuMemMap):
    return Add(as<cuMemMap_params>(Arguments).ptr,
               as<cuMemMap_params>(Arguments).size);
  case DRIVER_CALL(cuTexObjectCreate):
    Textures[Context].insert(
        {.Handle = *as<cuTexObjectCreate_params>(Arguments).pTexObject,
         .IsSurface = false});
    break;
  case DRIVER_CALL(cuSurfObjectCreate):
    Textures[Context].insert(
        {.Handle = *as<cuSurfObjectCreate_params>(Arguments).pSurfObject,
         .IsSurface = true});
    break;
  case DRIVER_CALL(cuFuncSetCacheConfig): {
    const auto &Request = as<cuFuncSetCacheConfig_params>(Arguments);
    CacheConfigs[Request.hfunc] = Request.config;
    break;
  }
  case DRIVER_CALL(cuKernelSetCacheConfig): {
    const auto &Request = as<cuKernelSetCacheConfig_params>(Arguments);
    CacheConfigs[Request.kernel] = Request.config;
    break;
  }
  case DRIVER_CALL(cuStreamBeginCapture_v2):
  case DRIVER_CALL(cuStreamBeginCapture_v2_ptsz):
  case DRIVER_CALL(cuStreamBeginCaptureToGraph):
  case DRIVER_CALL(cuStreamBeginCaptureToGraph_ptsz):
    ++GraphsBeingBuilt;
    break;
  case DRIVER_CALL(cuCtxEnablePeerAccess):
    UsesPeers = true;
    break;
  default:
    if (endsGraph(Call))
      GraphsBeingBuilt = std::max(GraphsBeingBuilt - 1, 0);
  }
}

bool DriverState::endsGraph(CUpti_CallbackId Call) {
  return Call == DRIVER_CALL(cuStreamEndCapture) ||
         Call == DRIVER_CALL(cuStreamEndCapture_ptsz);
}

void DriverState::noteModule(std::string_view Cubin) {
  const CubinSymbols Symbols = readCubinSymbols(Cubin);
  const std::scoped_lock Guard(Lock);
  for (const std::string &Function : Symbols.Functions)
    ModulesOfKernel.emplace(Function, ModuleVariables.size());
  std::vector<std::string> &Names = ModuleVariables.emplace_back();
  for (const CubinVariable &Variable : Symbols.Variables)
    Names.push_back(Variable.Symbol);
}

void DriverState::forget(CUcontext Context) {
  const std::scoped_lock Guard(Lock);
  Textures.erase(Context);
  std::erase_if(Allocations, [&](const auto &Entry) {
    return Entry.second.Context == Context;
  });
}

std::vector<DeviceBuffer> DriverState::allocations(CUcontext Context) const {
  const std::scoped_lock Guard(Lock);
  std::vector<DeviceBuffer> Buffers;
  // Waiting for such a kernel could keep another GPU's from being launched.
  if (UsesPeers)
    throw std::runtime_error("the process lets one GPU use another's memory");
  for (const auto &[Address, Each] : Allocations)
    if (!Each.Context || Each.Context == Context)
      Buffers.push_back({Address, Each.Bytes, ""});
  return Buffers;
}

std::set<std::string>
DriverState::variablesBeside(const std::string &Kernel) const {
  const std::scoped_lock Guard(Lock);
  auto [Module, End] = ModulesOfKernel.equal_range(Kernel);
  if (Module == End)
    throw std::runtime_error("its module was not seen being loaded");
  std::set<std::string> Names;
  for (; Module != End; ++Module)
    Names.insert(ModuleVariables[Module->second].begin(),
                 ModuleVariables[Module->second].end());
  return Names;
}

std::set<DriverState::TextureHandle>
DriverState::textures(CUcontext Context) const {
  const std::scoped_lock Guard(Lock);
  const auto Found = Textures.find(Context);
  return Found == Textures.end() ? std::set<TextureHandle>() : Found->second;
}

bool DriverState::isBuildingGraph() const {
  const std::scoped_lock Guard(Lock);
  return GraphsBeingBuilt > 0;
}

std::optional<int> DriverState::cacheConfigOf(CUfunction Handle) const {
  const std::scoped_lock Guard(Lock);
  const auto Found = CacheConfigs.find(Handle);
  return Found == CacheConfigs.end() ? std::nullopt
                                     : std::optional(Found->second);
}

} // namespace regtrim
