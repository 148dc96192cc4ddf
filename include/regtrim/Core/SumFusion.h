// How a build fuses each sum of the source with a product. Line information
// cannot tell the sums of one statement apart, so a build that is never written
// gives each a label, which shows in its PTX.
#pragma once

#include <cstdint>
#include <map>

namespace regtrim {

/// The term of a sum that is a product and is not rounded.
enum class FusedTerm : char {
  Neither,
  Left,
  Right,
  Varies ///< The code has copies of the sum, which are not all fused alike.
};

/// By label.
using SumFusions = std::map<uint64_t, FusedTerm>;

/// The result of a labelled sum is in a register with this name and its label.
constexpr const char *LabelledSumPrefix = "regtrim_sum_";

} // namespace regtrim
