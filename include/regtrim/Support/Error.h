// Makes errors whose messages are meant for the user.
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

/// An output would replace a file that must not be lost. The error has a type
/// so that no report of the failure is written there either.
class RefusedOutput : public llvm::ErrorInfo<RefusedOutput, llvm::StringError> {
public:
  /// \p Why continues the sentence, as in "which this run reads".
  RefusedOutput(llvm::StringRef Output, llvm::StringRef Why)
      : ErrorInfo("an output would overwrite '" + Output + "', " + Why,
                  llvm::inconvertibleErrorCode()) {}

  // NOLINTNEXTLINE(readability-identifier-naming): llvm::Error looks for it.
  static inline char ID = 0;
};

} // namespace regtrim
