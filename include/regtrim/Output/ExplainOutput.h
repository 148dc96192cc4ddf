#pragma once

#include "regtrim/Core/Explanation.h"
#include "llvm/Support/raw_ostream.h"

namespace regtrim {

/// Whether to give each instruction as well.
enum class Detail : char { Source, MachineCode };

void printText(const Explanation &Result, Detail Shown, llvm::raw_ostream &Out);
void printJson(const Explanation &Result, Detail Shown, llvm::raw_ostream &Out);

/// A short summary in Markdown, for a hover. The user's names stay text.
std::string summariseInMarkdown(const KernelExplanation &Kernel);

} // namespace regtrim
