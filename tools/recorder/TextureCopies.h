// Adds the program's texture and surface objects to a capture.
#pragma once

#include "DriverState.h"

#include <memory>

namespace regtrim {

/// An array has no address, so its elements are copied to a buffer that the
/// capture then treats like any other. The buffers last as long as this object.
class TextureCopies {
public:
  /// It leaves out an object whose array is mipmapped or compressed.
  TextureCopies(const DriverState &State, Capture &Into);

  /// Copies the arrays again, after a launch that may have written them.
  void update() const;

private:
  /// False if the array cannot be copied.
  bool addArray(CUarray Array, TextureObject &Object, Capture &Into);

  std::map<CUarray, std::shared_ptr<CUdeviceptr>> Buffers;
};

} // namespace regtrim
