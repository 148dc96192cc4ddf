// What the outputs of an explanation share.
#pragma once

#include "regtrim/Output/ExplainOutput.h"
#include "regtrim/Support/Json.h"

namespace regtrim {

/// The lines of a file, without its byte-order mark and its line endings.
std::vector<llvm::StringRef> linesOf(llvm::StringRef Text);

/// `line 12` in the file \p OwnFile, and `other.h:12` elsewhere.
std::string describePlace(const Location &Where, llvm::StringRef OwnFile);
/// `line 4 from line 12`. The middle of a long chain is left out.
std::string describeChain(const InlineChain &Chain, llvm::StringRef OwnFile);
/// `60 live at line 4 from line 12`
std::string describePeak(const KernelExplanation &Kernel);
/// `24 for addresses, 8 for loaded data`
std::string describeKinds(const Peak &AtPeak);
std::string describeCause(const StackCause &Cause);
/// `address`, `loaded data`
const char *describeKind(ValueKind Kind);

/// Whether registers limit the kernel, and what follows from that.
std::array<std::string, 2> verdictOn(const KernelExplanation &Kernel);

void putSteps(llvm::json::OStream &Out, llvm::ArrayRef<OccupancyStep> Steps,
              int MaxWarps);
/// The keys that `explain` adds to a kernel's.
void putExplanation(llvm::json::OStream &Out, const KernelExplanation &Kernel,
                    ExplainDetail Shown);

} // namespace regtrim
