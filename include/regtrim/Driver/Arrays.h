// Copies between a CUDA array, whose layout is the driver's, and plain device
// memory that holds the same elements row after row.
#pragma once

#include "regtrim/Driver/Driver.h"

namespace regtrim {

/// 0 for a format that is not a plain number, such as a compressed one.
size_t bytesOfArray(const CUDA_ARRAY3D_DESCRIPTOR &Shape);

void copyFromArray(CUarray Array, CUdeviceptr Elements);
void copyToArray(CUarray Array, CUdeviceptr Elements);

} // namespace regtrim
