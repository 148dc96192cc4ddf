#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace regtrim {

constexpr llvm::StringLiteral ByteOrderMark = "\xEF\xBB\xBF";

llvm::StringRef withoutByteOrderMark(llvm::StringRef Text);

/// \p Text as JSON can hold it: file names and messages need not be UTF-8.
std::string asUtf8(llvm::StringRef Text);

/// A pattern that is no glob matches nothing.
bool matchesGlob(llvm::StringRef Pattern, llvm::StringRef Text);

/// "1 group", "2 groups".
std::string counted(size_t Count, llvm::StringRef Noun,
                    llvm::StringRef Plural = "");

std::string percent(int Part, int Whole);

} // namespace regtrim
