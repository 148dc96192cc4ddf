// Reads Content-Length headers, and recovers from wrong ones.
#include "regtrim/LSP/Framing.h"

#include "regtrim/Support/Json.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

static constexpr StringLiteral LengthField = "Content-Length:";

bool MessageReader::readHeader() {
  while (!Length) {
    const size_t Start = StringRef(Buffer).find_insensitive(LengthField);
    if (Start == StringRef::npos) {
      Buffer = StringRef(Buffer).take_back(LengthField.size()).str();
      return false;
    }
    const size_t Plain = Buffer.find("\n\n", Start);
    const size_t End = std::min(Buffer.find("\n\r\n", Start), Plain);
    if (End == std::string::npos)
      return false;
    const StringRef Value =
        StringRef(Buffer).substr(Start + LengthField.size()).split('\n').first;
    if (size_t Number = 0; !Value.trim().getAsInteger(10, Number))
      Length = Number;
    Buffer.erase(0, Length ? End + (End == Plain ? 2 : 3) : Start + 1);
  }
  return true;
}

std::optional<std::string> MessageReader::next() {
  if (!readHeader())
    return std::nullopt;
  // No JSON has a line that ends as a header does: the message was cut short.
  size_t End = *Length;
  for (size_t At = Buffer.find(LengthField, Searched); At < End;
       At = Buffer.find(LengthField, At + 1)) {
    const StringRef Rest =
        StringRef(Buffer).substr(At + LengthField.size()).ltrim(" 0123456789");
    if (Rest.starts_with("\r") || Rest.starts_with("\n"))
      End = At;
  }
  if (Buffer.size() < End) {
    constexpr size_t LongestHeaderLine = 64;
    Searched = Buffer.size() - std::min(Buffer.size(), LongestHeaderLine);
    return std::nullopt;
  }
  std::string Body = Buffer.substr(0, End);
  Buffer.erase(0, End);
  Length.reset();
  Searched = 0;
  return Body;
}

Expected<json::Value> parseMessage(StringRef Body) {
  return parseJson(asUtf8(Body));
}

} // namespace regtrim
