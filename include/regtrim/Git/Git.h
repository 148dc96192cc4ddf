#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace regtrim {

/// What git prints; its messages are the error.
llvm::Expected<std::string> askGit(llvm::StringRef Directory,
                                   llvm::ArrayRef<std::string> Arguments);

/// The entries of a listing that was asked for with -z.
llvm::SmallVector<llvm::StringRef> fieldsOf(llvm::StringRef Listing);

llvm::Expected<std::string> commitNamed(llvm::StringRef WorkTree,
                                        llvm::StringRef Revision);

} // namespace regtrim
