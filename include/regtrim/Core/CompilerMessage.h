// A warning or a note that ptxas or nvlink has printed about a kernel.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace regtrim {

struct CompilerMessage {
  std::string Source; ///< Such as "ptxas warning" or "ptxas note".
  std::string Text;
  /// The text without its names, numbers and reasons, by which two builds have
  /// the same message.
  std::string Kind;
  std::string Advice = {}; ///< What it means for this kernel, or empty.

  std::string textWithAdvice() const {
    return Advice.empty() ? Text : Text + " (" + Advice + ")";
  }
  std::string inFull() const { return Source + ": " + textWithAdvice(); }
};

/// The messages of \p After whose kind is not in \p Before.
inline std::vector<CompilerMessage>
newMessages(const std::vector<CompilerMessage> &Before,
            std::vector<CompilerMessage> After) {
  std::erase_if(After, [&](const CompilerMessage &Each) {
    return std::ranges::count(Before, Each.Kind, &CompilerMessage::Kind);
  });
  return After;
}

} // namespace regtrim
