// Splits the editor's input into messages.
#pragma once

#include "llvm/Support/JSON.h"

namespace regtrim {

/// Cuts a stream into the bodies of its messages. It skips what is no message,
/// and a length that is wrong costs only the message that has it.
class MessageReader {
public:
  void feed(llvm::StringRef Bytes) { Buffer += Bytes; }
  /// Absent until another is complete.
  std::optional<std::string> next();

private:
  bool readHeader();

  std::string Buffer;
  std::optional<size_t> Length; ///< Of the body that Buffer starts with.
  size_t Searched = 0;          ///< How much of that holds no header.
};

/// Bytes that are not UTF-8 become U+FFFD.
llvm::Expected<llvm::json::Value> parseMessage(llvm::StringRef Body);

} // namespace regtrim
