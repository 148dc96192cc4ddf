// Reads JSON that anyone may have written, and writes text as JSON.
#pragma once

#include "regtrim/Support/Text.h"
#include "llvm/Support/JSON.h"

namespace regtrim {

/// Skips a byte order mark, and refuses nesting that would exhaust the stack.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef Text);

inline void putText(llvm::json::OStream &Out, llvm::StringRef Key,
                    llvm::StringRef Text) {
  Out.attribute(Key, asUtf8(Text));
}

inline void putTexts(llvm::json::OStream &Out, llvm::StringRef Key,
                     llvm::ArrayRef<std::string> Texts) {
  Out.attributeArray(Key, [&] {
    for (const std::string &Text : Texts)
      Out.value(asUtf8(Text));
  });
}

} // namespace regtrim
