// Where a kernel's parameters and variables hold numbers and pointers.
#pragma once

#include "regtrim/Recording/ElementDifference.h"

#include <map>
#include <string>
#include <vector>

namespace regtrim {

/// What a type says of the bytes of a value, and of what they point to.
struct ValueLayout {
  struct Pointer;
  uint64_t Size = 0;
  /// Unknown unless the value consists of one kind of number.
  ElementType Element = ElementType::Unknown;
  std::vector<Pointer> Pointers;
};

struct ValueLayout::Pointer {
  uint64_t Offset = 0;
  std::string Path; ///< From the value to the pointer, such as `.rows[2]`.
  ValueLayout Target;
};

/// The values through which a kernel reaches memory.
struct KernelRoots {
  std::vector<std::pair<std::string, ValueLayout>> Parameters;
  std::map<std::string, ValueLayout> Variables; ///< By qualified name.
};

} // namespace regtrim
