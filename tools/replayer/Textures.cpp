// Creates each object until the driver happens to give it the recorded handle.
#include "Textures.h"

#include "regtrim/Driver/Arrays.h"

#include <algorithm>
#include <cstring>

namespace regtrim {

template <typename Struct> static Struct structOf(const Bytes &Recorded) {
  Struct Value;
  std::memset(&Value, 0, sizeof Value);
  std::memcpy(&Value, Recorded.data(), std::min(Recorded.size(), sizeof Value));
  return Value;
}

Textures::Textures(const std::vector<TextureObject> &Recorded) {
  // The driver hands out small numbers, and takes freed ones again.
  constexpr size_t MostTries = 4096;
  for (const TextureObject &Each : Recorded) {
    std::vector<Handle> Tried;
    while (Tried.size() < MostTries && Tried.emplace_back(create(Each)))
      if (*Tried.back() == Each.Handle) {
        Objects.push_back(Tried.back());
        break;
      }
  }
}

CUarray Textures::arrayOf(const TextureObject &Recorded) {
  if (!Arrays.contains(Recorded.ElementsAt)) {
    const auto Shape = structOf<CUDA_ARRAY3D_DESCRIPTOR>(Recorded.Array);
    CUarray Array = nullptr;
    CUDA_CALL(cuArray3DCreate, &Array, &Shape);
    Arrays[Recorded.ElementsAt].reset(
        Array, [](CUarray Own) { CUDA_TRY(cuArrayDestroy, Own); });
  }
  return Arrays[Recorded.ElementsAt].get();
}

Textures::Handle Textures::create(const TextureObject &Recorded) {
  auto Resource = structOf<CUDA_RESOURCE_DESC>(Recorded.Resource);
  if (!Recorded.Array.empty())
    Resource.res.array.hArray = arrayOf(Recorded);
  const bool IsSurface = Recorded.Sampling.empty();
  unsigned long long Made = 0;
  if (IsSurface) {
    Writable.insert(Recorded.ElementsAt);
    CUDA_TRY(cuSurfObjectCreate, &Made, &Resource);
  } else {
    const auto Sampling = structOf<CUDA_TEXTURE_DESC>(Recorded.Sampling);
    const auto View = structOf<CUDA_RESOURCE_VIEW_DESC>(Recorded.View);
    CUDA_TRY(cuTexObjectCreate, &Made, &Resource, &Sampling,
             Recorded.View.empty() ? nullptr : &View);
  }
  if (!Made)
    return nullptr;
  return {new unsigned long long(Made),
          [IsSurface](const unsigned long long *Own) {
            if (IsSurface)
              CUDA_TRY(cuSurfObjectDestroy, *Own);
            else
              CUDA_TRY(cuTexObjectDestroy, *Own);
            delete Own;
          }};
}

void Textures::fillArrays() const {
  for (const auto &[Elements, Array] : Arrays)
    copyToArray(Array.get(), Elements);
}

void Textures::saveSurfaces() const {
  for (const auto &[Elements, Array] : Arrays)
    if (Writable.contains(Elements))
      copyFromArray(Array.get(), Elements);
}

} // namespace regtrim
