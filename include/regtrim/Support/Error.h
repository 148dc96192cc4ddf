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

/// Turns what \p Action throws, as the modules without LLVM do, into its error.
template <typename Function>
auto catching(Function Action) -> decltype(Action()) {
  try {
    return Action();
  } catch (const std::exception &Problem) {
    return failure("{0}", Problem.what());
  }
}

} // namespace regtrim
