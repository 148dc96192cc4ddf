// Decodes, matches and words short texts.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace regtrim {

constexpr llvm::StringLiteral ByteOrderMark = "\xEF\xBB\xBF";

llvm::StringRef withoutByteOrderMark(llvm::StringRef Text);

/// Whether an identifier may have it.
bool isInWord(char Letter);

/// \p Text as JSON can hold it: file names and messages need not be UTF-8.
std::string asUtf8(llvm::StringRef Text);

/// Empty if \p Text is not Base64.
std::string fromBase64(llvm::StringRef Text);

/// A pattern that is no glob matches nothing.
bool matchesGlob(llvm::StringRef Pattern, llvm::StringRef Text);

/// "1 group", "2 groups".
std::string counted(size_t Count, llvm::StringRef Noun,
                    llvm::StringRef Plural = "");

std::string percent(int Part, int Whole);

/// For a message about \p Typed: "did you mean 'x'?" if one of \p Known is
/// near, and otherwise a list of them all.
std::string suggestionFor(llvm::StringRef Typed,
                          llvm::ArrayRef<llvm::StringRef> Known);

} // namespace regtrim
