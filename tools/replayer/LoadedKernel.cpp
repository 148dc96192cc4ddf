// Launches a build as the recorded program did, and times it.
#include "LoadedKernel.h"

#include "Channel.h"

#include <cmath>
#include <cstring>

namespace regtrim {

using Failure = ReplayReply::Failure;

static std::shared_ptr<CUevent_st> newEvent() {
  CUevent Event = nullptr;
  CUDA_CALL(cuEventCreate, &Event, CU_EVENT_DEFAULT);
  return {Event, [](CUevent Made) { CUDA_TRY(cuEventDestroy, Made); }};
}

LoadedKernel::LoadedKernel(const KernelImage &Image,
                           const CaptureMemory &Memory, HelperKernels &Tools)
    : Memory(Memory), Tools(Tools),
      AddedDynamicShared(Image.AddedDynamicShared),
      Shape(Memory.capture().Shape), Module(loadModule(Image.CubinPath)),
      Start(newEvent()), Stop(newEvent()) {
  for (size_t Axis = 0; Axis < Shape.Block.size(); ++Axis) {
    Shape.Block[Axis] /= Image.BlockPieces[Axis];
    Shape.Grid[Axis] *= Image.BlockPieces[Axis];
  }
  addFunction(Image.Symbol);
  for (const std::string &Later : Image.LaterSymbols)
    addFunction(Later);
  for (const KernelImage::Variable &Each : Image.Variables) {
    Variable Next = {.RecordedAt = Each.RecordedAt,
                     .IsConstant = Each.IsConstant};
    if (!Each.RecordedAt && Each.IsConstant)
      continue;
    CUDA_CALL(cuModuleGetGlobal, &Next.Address, &Next.Bytes, Module.get(),
              Each.Symbol.c_str());
    if (!Each.RecordedAt)
      CUDA_CALL(cuMemcpyDtoD, Next.Initial.emplace(Next.Bytes).address(),
                Next.Address, Next.Bytes);
    Variables.push_back(std::move(Next));
  }
}

void LoadedKernel::addFunction(const std::string &Symbol) {
  CUfunction &Function = Functions.emplace_back();
  CUDA_CALL(cuModuleGetFunction, &Function, Module.get(), Symbol.c_str());
  checkParameters(Function);
  applyAttributes(Function);
}

void LoadedKernel::checkParameters(CUfunction Function) const {
  std::vector<size_t> Sizes, Recorded;
  for (size_t Offset = 0, Size = 0;
       CUDA_TRY(cuFuncGetParamInfo, Function, Sizes.size(), &Offset, &Size) ==
       CUDA_SUCCESS;)
    Sizes.push_back(Size);
  for (const Bytes &Argument : Memory.capture().Arguments)
    Recorded.push_back(Argument.size());
  if (Sizes != Recorded)
    throw ReplayError(
        Failure::Arguments,
        "its parameters differ in number or size from those recorded");
}

void LoadedKernel::applyAttributes(CUfunction Function) const {
  const Capture &Launch = Memory.capture();
  CUDA_CALL(cuFuncSetCacheConfig, Function,
            static_cast<CUfunc_cache>(Launch.CacheConfig));
  for (const auto &[Id, Recorded] : Launch.FunctionAttributes) {
    const auto Attribute = static_cast<CUfunction_attribute>(Id);
    int Present = 0;
    CUDA_CALL(cuFuncGetAttribute, &Present, Attribute, Function);
    if (Present != Recorded)
      CUDA_CALL(cuFuncSetAttribute, Function, Attribute, Recorded);
  }
  if (AddedDynamicShared)
    CUDA_CALL(
        cuFuncSetAttribute, Function,
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        static_cast<int>(Launch.Shape.DynamicShared + AddedDynamicShared));
}

void LoadedKernel::launch(CUfunction Function) const {
  const Capture &Launch = Memory.capture();
  std::vector<CUlaunchAttribute> Attributes;
  for (const auto &[Id, Value] : Launch.LaunchAttributes) {
    CUlaunchAttribute &Next = Attributes.emplace_back();
    Next.id = static_cast<CUlaunchAttributeID>(Id);
    std::memcpy(&Next.value, Value.data(),
                std::min(Value.size(), sizeof Next.value));
  }
  std::vector<void *> Arguments;
  Arguments.reserve(Launch.Arguments.size());
  for (const Bytes &Each : Launch.Arguments)
    Arguments.push_back(const_cast<unsigned char *>(Each.data()));
  const auto &[Grid, Block, Shared] = Shape;
  const CUlaunchConfig Config = {Grid[0],
                                 Grid[1],
                                 Grid[2],
                                 Block[0],
                                 Block[1],
                                 Block[2],
                                 Shared + AddedDynamicShared,
                                 nullptr,
                                 Attributes.data(),
                                 static_cast<unsigned>(Attributes.size())};
  check(
      CUDA_TRY(cuLaunchKernelEx, &Config, Function, Arguments.data(), nullptr),
      "at its launch");
}

double LoadedKernel::run(double MostSeconds) {
  for (const Variable &Each : Variables)
    CUDA_CALL(cuMemcpyDtoD, Each.Address,
              Each.Initial ? Each.Initial->address() : Each.RecordedAt,
              Each.Bytes);
  Memory.textures().fillArrays();
  Tools.evictCache();
  CUDA_CALL(cuEventRecord, Start.get(), nullptr);
  for (CUfunction Each : Functions)
    launch(Each);
  CUDA_CALL(cuEventRecord, Stop.get(), nullptr);
  if (!waitFor(Stop.get(), MostSeconds))
    replyAndExit(Failure::Image, "it had not finished after " +
                                     std::to_string(std::lround(MostSeconds)) +
                                     " s");
  Memory.textures().saveSurfaces();
  return 1000.0 * millisecondsBetween(Start.get(), Stop.get());
}

void LoadedKernel::mergeVariables() {
  for (const Variable &Each : Variables)
    for (uint64_t Done = 0;
         Each.RecordedAt && !Each.IsConstant && Done < Each.Bytes;) {
      const uint64_t At = Each.RecordedAt + Done;
      const uint64_t InPage =
          std::min(Each.Bytes - Done, PageBytes - (At % PageBytes));
      Tools.merge(At, Each.Address + Done, Memory.pristine(At), InPage);
      Done += InPage;
    }
}

} // namespace regtrim
