// Asks the driver how each object was made.
#include "TextureCopies.h"

#include "regtrim/Driver/Arrays.h"

#include <algorithm>

namespace regtrim {

template <typename Struct> static Bytes bytesOf(const Struct &Value) {
  const auto *First = reinterpret_cast<const unsigned char *>(&Value);
  return {First, First + sizeof Value};
}

static void readSampling(TextureObject &Texture) {
  CUDA_TEXTURE_DESC Sampling = {};
  CUDA_CALL(cuTexObjectGetTextureDesc, &Sampling, Texture.Handle);
  Texture.Sampling = bytesOf(Sampling);
  if (CUDA_RESOURCE_VIEW_DESC View = {};
      CUDA_TRY(cuTexObjectGetResourceViewDesc, &View, Texture.Handle) ==
          CUDA_SUCCESS &&
      View.width)
    Texture.View = bytesOf(View);
}

TextureCopies::TextureCopies(const DriverState &State, Capture &Into) {
  CUcontext Context = nullptr;
  CUDA_CALL(cuCtxGetCurrent, &Context);
  for (const auto [Handle, IsSurface] : State.textures(Context)) {
    CUDA_RESOURCE_DESC Resource = {};
    const CUresult Read =
        IsSurface ? CUDA_TRY(cuSurfObjectGetResourceDesc, &Resource, Handle)
                  : CUDA_TRY(cuTexObjectGetResourceDesc, &Resource, Handle);
    TextureObject Object = {.Handle = Handle, .Resource = bytesOf(Resource)};
    if (Read != CUDA_SUCCESS ||
        Resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY ||
        (Resource.resType == CU_RESOURCE_TYPE_ARRAY &&
         !addArray(Resource.res.array.hArray, Object, Into)))
      continue;
    if (!IsSurface)
      readSampling(Object);
    Into.Textures.push_back(std::move(Object));
  }
  std::ranges::sort(Into.Buffers);
  update();
}

bool TextureCopies::addArray(CUarray Array, TextureObject &Object,
                             Capture &Into) {
  CUDA_ARRAY3D_DESCRIPTOR Shape = {.Format = CU_AD_FORMAT_FLOAT};
  if (CUDA_TRY(cuArray3DGetDescriptor, &Shape, Array) != CUDA_SUCCESS ||
      !bytesOfArray(Shape))
    return false;
  if (!Buffers.contains(Array)) {
    CUdeviceptr Address = 0;
    CUDA_CALL(cuMemAlloc, &Address, bytesOfArray(Shape));
    Buffers[Array].reset(new CUdeviceptr(Address), [](const CUdeviceptr *Own) {
      CUDA_TRY(cuMemFree, *Own);
      delete Own;
    });
    Into.Buffers.push_back({Address, bytesOfArray(Shape), ""});
  }
  Object.Array = bytesOf(Shape);
  Object.ElementsAt = *Buffers[Array];
  return true;
}

void TextureCopies::update() const {
  for (const auto &[Array, Elements] : Buffers)
    copyFromArray(Array, *Elements);
}

} // namespace regtrim
