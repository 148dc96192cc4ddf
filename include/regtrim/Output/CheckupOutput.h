#pragma once

#include "regtrim/Core/Checkup.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace regtrim {

void printText(llvm::ArrayRef<Checkup> Results, llvm::raw_ostream &Out);
void printJson(llvm::ArrayRef<Checkup> Results, llvm::raw_ostream &Stream);

} // namespace regtrim
