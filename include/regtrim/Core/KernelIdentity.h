// What tells a kernel from others when its name changes, or means nothing, as
// the number in a lambda's name does.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace regtrim {

struct KernelIdentity {
  /// What the source calls the lambda or the function object that the kernel
  /// runs, or empty.
  std::string Label;
  /// From hashBody, for that lambda or object, or else for the kernel itself.
  /// Empty if it is unknown.
  std::string Body;

  auto operator<=>(const KernelIdentity &) const = default;
};

/// A short hash of a function's \p Tokens that changes little when they do.
/// Baselines keep it, so what it gives must never change.
std::string hashBody(llvm::ArrayRef<llvm::StringRef> Tokens);

/// How much two bodies have in common, estimated from their hashes.
struct BodyOverlap {
  double OfBoth = 0;    ///< The shared part of all their text, from 0 to 1.
  double OfSmaller = 0; ///< The same, of the smaller one's alone.
  unsigned Samples = 0; ///< How many runs of tokens were found in both.
};

BodyOverlap overlapOf(llvm::StringRef OneHash, llvm::StringRef OtherHash);

} // namespace regtrim
