// What all the outputs of a gate say alike.
#pragma once

#include "regtrim/Output/GateOutput.h"

namespace regtrim {

/// A waived finding is shown as a note.
inline Severity shownLevel(const Finding &Found) {
  return Found.Waiver.empty() ? Found.Level : Severity::Note;
}

/// The message, with the waiver or the remedy.
std::string detailOf(const Finding &Found);
/// That, after the kernel's name.
std::string sentenceOf(const Finding &Found);
/// "failed: 5 kernels against ...; 1 error, 2 notes"
std::string summaryOf(const GateReport &Gate);

/// \p File relative to the gate's root.
std::string pathInRoot(const GateReport &Gate, llvm::StringRef File);

/// With each control character as a space, so that it cannot start a line.
std::string onOneLine(llvm::StringRef Text);

std::string patchOf(const GateReport &Gate);

} // namespace regtrim
