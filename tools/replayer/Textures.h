// Makes the texture and surface objects of a capture again.
#pragma once

#include "regtrim/Driver/Driver.h"
#include "regtrim/Recording/Manifest.h"

#include <memory>

namespace regtrim {

/// The objects get their recorded handles, because a handle can be stored
/// anywhere. One that cannot is left out: a kernel that needs it then does not
/// repeat its recorded output, and is refused.
class Textures {
public:
  /// The recorded memory must be mapped.
  explicit Textures(const std::vector<TextureObject> &Recorded);

  /// Copies the elements of each array from their recorded buffer.
  void fillArrays() const;
  /// Copies back those that a kernel can write, so that they are compared.
  void saveSurfaces() const;

private:
  /// Destroys the object when the last copy goes.
  using Handle = std::shared_ptr<const unsigned long long>;
  CUarray arrayOf(const TextureObject &Recorded);
  Handle create(const TextureObject &Recorded);

  /// By the address of their elements.
  std::map<uint64_t, std::shared_ptr<CUarray_st>> Arrays;
  std::set<uint64_t> Writable;
  std::vector<Handle> Objects;
};

} // namespace regtrim
