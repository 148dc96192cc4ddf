// The results of the commands as text, as JSON and as a patch.
#pragma once

#include "regtrim/Core/Report.h"
#include "llvm/Support/JSON.h"

namespace regtrim {

/// Each is called with a kernel's number, to print more about it.
struct TextAdditions {
  llvm::function_ref<void(size_t)> BeforeRows, AfterRows;
};

void printText(const Report &Result, llvm::raw_ostream &Out,
               TextAdditions More = {});
/// \p AddToKernel is called with each kernel's number, while its object is
/// open.
void printJson(const Report &Result, llvm::raw_ostream &Stream,
               llvm::function_ref<void(llvm::json::OStream &, size_t)>
                   AddToKernel = nullptr);
void printText(const RecordReport &Result, llvm::raw_ostream &Out);
void printJson(const RecordReport &Result, llvm::raw_ostream &Out);
void printText(llvm::ArrayRef<ToolStatus> Results, llvm::raw_ostream &Out);
void printJson(llvm::ArrayRef<ToolStatus> Results, llvm::raw_ostream &Out);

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
