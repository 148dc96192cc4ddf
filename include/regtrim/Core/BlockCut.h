// How a patch makes the blocks of a kernel's launches smaller.
#pragma once

#include <array>
#include <compare>

namespace regtrim {

/// Each block becomes this many along each axis, and the grid grows to match.
/// So the launch has the very same threads.
struct BlockCut {
  int X = 1, Y = 1, Z = 1;
  auto operator<=>(const BlockCut &) const = default;

  int pieces() const { return X * Y * Z; }
  std::array<int, 3> byAxis() const { return {X, Y, Z}; }
  BlockCut &operator*=(BlockCut More) {
    return *this = {X * More.X, Y * More.Y, Z * More.Z};
  }
};

} // namespace regtrim
