#pragma once

#include "llvm/Support/JSON.h"

namespace regtrim {

/// File names and compiler messages need not be UTF-8.
inline llvm::json::Value asJson(llvm::StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

inline void putText(llvm::json::OStream &Out, llvm::StringRef Key,
                    llvm::StringRef Text) {
  Out.attribute(Key, asJson(Text));
}

inline void putTexts(llvm::json::OStream &Out, llvm::StringRef Key,
                     llvm::ArrayRef<std::string> Texts) {
  Out.attributeArray(Key, [&] {
    for (const std::string &Text : Texts)
      Out.value(asJson(Text));
  });
}

} // namespace regtrim
