#pragma once

#include "regtrim/Core/Report.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace regtrim {

void printText(const Report &Result, llvm::raw_ostream &Out);
void printJson(const Report &Result, llvm::raw_ostream &Out);
void printText(const RecordReport &Result, llvm::raw_ostream &Out);
void printJson(const RecordReport &Result, llvm::raw_ostream &Out);

/// One line for each place that a pass left alone, with the reason.
void printRefusals(const Report &Result, llvm::raw_ostream &Out);

/// Where the paths in a patch of \p Changes start: at the top of their git work
/// tree, else in the working directory if it holds them all, else in the
/// directory that they share.
std::string patchRoot(llvm::ArrayRef<FileChange> Changes);
/// Paths start at \p Root.
std::string patchText(llvm::ArrayRef<FileChange> Changes, llvm::StringRef Root);
void printPatch(llvm::ArrayRef<FileChange> Changes, llvm::raw_ostream &Out);

} // namespace regtrim
