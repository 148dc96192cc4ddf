// Describes a whole array to cuMemcpy3D.
#include "regtrim/Driver/Arrays.h"

#include <algorithm>

namespace regtrim {

static size_t bytesOfChannel(CUarray_format Format) {
  switch (Format) {
  case CU_AD_FORMAT_UNSIGNED_INT8:
  case CU_AD_FORMAT_SIGNED_INT8:
    return 1;
  case CU_AD_FORMAT_UNSIGNED_INT16:
  case CU_AD_FORMAT_SIGNED_INT16:
  case CU_AD_FORMAT_HALF:
    return 2;
  case CU_AD_FORMAT_UNSIGNED_INT32:
  case CU_AD_FORMAT_SIGNED_INT32:
  case CU_AD_FORMAT_FLOAT:
    return 4;
  default:
    return 0;
  }
}

static CUDA_MEMCPY3D copyOfAll(const CUDA_ARRAY3D_DESCRIPTOR &Shape) {
  CUDA_MEMCPY3D Copy = {.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                        .dstMemoryType = CU_MEMORYTYPE_ARRAY};
  Copy.WidthInBytes = Copy.srcPitch = Copy.dstPitch =
      Shape.Width * Shape.NumChannels * bytesOfChannel(Shape.Format);
  Copy.Height = Copy.srcHeight = Copy.dstHeight =
      std::max<size_t>(Shape.Height, 1);
  Copy.Depth = std::max<size_t>(Shape.Depth, 1);
  return Copy;
}

static CUDA_MEMCPY3D copyOfAll(CUarray Array) {
  CUDA_ARRAY3D_DESCRIPTOR Shape = {.Format = CU_AD_FORMAT_FLOAT};
  CUDA_CALL(cuArray3DGetDescriptor, &Shape, Array);
  return copyOfAll(Shape);
}

size_t bytesOfArray(const CUDA_ARRAY3D_DESCRIPTOR &Shape) {
  const CUDA_MEMCPY3D Copy = copyOfAll(Shape);
  return Copy.WidthInBytes * Copy.Height * Copy.Depth;
}

void copyFromArray(CUarray Array, CUdeviceptr Elements) {
  CUDA_MEMCPY3D Copy = copyOfAll(Array);
  Copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  Copy.srcArray = Array;
  Copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  Copy.dstDevice = Elements;
  CUDA_CALL(cuMemcpy3D, &Copy);
}

void copyToArray(CUarray Array, CUdeviceptr Elements) {
  CUDA_MEMCPY3D Copy = copyOfAll(Array);
  Copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  Copy.srcDevice = Elements;
  Copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  Copy.dstArray = Array;
  CUDA_CALL(cuMemcpy3D, &Copy);
}

} // namespace regtrim
