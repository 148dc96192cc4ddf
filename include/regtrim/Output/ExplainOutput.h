// The result of `explain` as text, JSON and Markdown, and the HTML page.
#pragma once

#include "regtrim/Core/Explanation.h"
#include "llvm/Support/raw_ostream.h"

namespace regtrim {

struct ExplainDetail {
  bool Instructions = false;
  bool AllRefusals = false; ///< Text otherwise gives the first of each pass.
};

void printText(const Explanation &Result, ExplainDetail Shown,
               llvm::raw_ostream &Out);
void printJson(const Explanation &Result, ExplainDetail Shown,
               llvm::raw_ostream &Out);

/// One page that needs no other file and no network.
void printHtml(const Report &Result, llvm::raw_ostream &Out);
void printHtml(const Explanation &Result, ExplainDetail Shown,
               llvm::raw_ostream &Out);

/// A short summary in Markdown, for a hover. The user's names stay text.
std::string summariseInMarkdown(const KernelExplanation &Kernel);

} // namespace regtrim
