// Numbers are stored as LEB128, and the whole archive is compressed.
#include "regtrim/Support/Archive.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;

namespace regtrim {

void ArchiveWriter::putNumber(uint64_t Number) {
  raw_string_ostream Out(Bytes);
  encodeULEB128(Number, Out);
}

void ArchiveWriter::put(const std::string &Text) {
  putNumber(Text.size());
  Bytes += Text;
}

std::string ArchiveWriter::finish() const {
  SmallVector<uint8_t, 0> Packed;
  compression::zlib::compress(arrayRefFromStringRef(Bytes), Packed,
                              compression::zlib::BestSpeedCompression);
  return utostr(Bytes.size()) + ":" + toStringRef(Packed).str();
}

ArchiveReader::ArchiveReader(StringRef Archive) {
  // Deflate cannot do better, so a larger size is damage.
  constexpr size_t BestRatio = 1032;
  size_t Size = 0;
  SmallVector<uint8_t, 0> Plain;
  Failed = Archive.consumeInteger(10, Size) || !Archive.consume_front(":") ||
           Size > BestRatio * Archive.size() ||
           errorToBool(compression::zlib::decompress(
               arrayRefFromStringRef(Archive), Plain, Size));
  if (!Failed)
    Bytes = toStringRef(Plain);
}

uint64_t ArchiveReader::getNumber() {
  const ArrayRef<uint8_t> Rest =
      arrayRefFromStringRef(Bytes).drop_front(Position);
  unsigned Length = 0;
  const char *Problem = nullptr;
  const uint64_t Number =
      decodeULEB128(Rest.begin(), &Length, Rest.end(), &Problem);
  Position += Length;
  Failed |= Problem != nullptr;
  return Failed ? 0 : Number;
}

size_t ArchiveReader::getCount() {
  const uint64_t Count = getNumber();
  Failed |= Count > Bytes.size() - Position;
  return Failed ? 0 : Count;
}

void ArchiveReader::get(std::string &Text) {
  const size_t Length = getCount();
  Text = Bytes.substr(Position, Length);
  Position += Length;
}

} // namespace regtrim
