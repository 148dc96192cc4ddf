// The parts of a report's text that other outputs repeat.
#pragma once

#include "regtrim/Core/Report.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace regtrim {

std::string describe(const Figures &Kernel);

void printRow(llvm::raw_ostream &Out, llvm::StringRef Label,
              llvm::StringRef Text);
void printEdits(llvm::ArrayRef<EditEffect> Edits, llvm::raw_ostream &Out);
void printCompilerOnly(const std::optional<CompilerOnly> &Alone,
                       llvm::raw_ostream &Out);

/// What a patch edits and promises, and what more there is to try.
void printClosing(const Report &Result, llvm::raw_ostream &Out);

/// Calls \p AfterKernel with each kernel's number, once its rows are printed.
void printText(const Report &Result, llvm::raw_ostream &Out,
               llvm::function_ref<void(size_t)> AfterKernel);

} // namespace regtrim
