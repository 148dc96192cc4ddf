#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace regtrim {

/// An error whose message, in formatv syntax, is meant for the user.
template <typename... Args>
llvm::Error failure(const char *Format, Args &&...Values) {
  return llvm::createStringError(
      llvm::formatv(Format, std::forward<Args>(Values)...).str());
}

} // namespace regtrim
