// The commands' results in the words that an editor shows.
#pragma once

#include "Job.h"
#include "regtrim/Core/Explanation.h"

namespace regtrim {

/// \p Text as Markdown in which none of it has a meaning.
std::string codeBlock(llvm::StringRef Text);

FileFigures describeInspection(FileInspection Found, llvm::StringRef File);
/// Why \p File was not measured, on the line that \p Message blames.
LineDiagnostic describeFailure(llvm::StringRef Message, llvm::StringRef File);

LiveRegisters describePressure(const Explanation &Found, llvm::StringRef File);

Offer describeSearch(const Report &Fixed);
Offer describeRefactoring(const Refactoring &Tried);

} // namespace regtrim
