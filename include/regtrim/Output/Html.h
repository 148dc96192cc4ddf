// One page that needs no other file and no network.
#pragma once

#include "regtrim/Output/ExplainOutput.h"

namespace regtrim {

void printHtml(const Report &Result, llvm::raw_ostream &Out);
void printHtml(const Explanation &Result, ExplainDetail Shown,
               llvm::raw_ostream &Out);

} // namespace regtrim
