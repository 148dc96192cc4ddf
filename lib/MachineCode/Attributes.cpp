// The section is a list of attributes, each of a format, a name, and two bytes
// that are either its value or the size of its value.
#include "regtrim/MachineCode/Attributes.h"

#include "llvm/Support/DataExtractor.h"

using namespace llvm;

namespace regtrim {

FunctionAttributes parseAttributes(StringRef Section) {
  constexpr uint8_t SizedFormat = 4, ParameterBank = 0x0a, Annotations = 0x55,
                    Parameter = 0x17, LargeParameter = 0x45,
                    RegisterCount = 0x54, RegistersOfFunction = 0x2f;
  constexpr uint32_t SpillOrReload = 1;
  FunctionAttributes Found;
  const DataExtractor Bytes(Section, /*IsLittleEndian=*/true, 8);
  for (uint64_t At = 0; Bytes.isValidOffsetForDataOfSize(At, 4);) {
    const uint8_t Format = Bytes.getU8(&At), Name = Bytes.getU8(&At);
    const uint16_t Size = Bytes.getU16(&At);
    Found.SetsRegisterCount |= Name == RegisterCount;
    if (Format != SizedFormat)
      continue;
    const uint64_t End = At + Size;
    if (Name == ParameterBank) {
      Bytes.getU32(&At);
      Found.ParameterOffset = Bytes.getU16(&At);
    }
    if (Name == Parameter || Name == LargeParameter) {
      Bytes.getU32(&At);
      const uint16_t Position = Bytes.getU16(&At);
      Found.Parameters[Position] = Bytes.getU16(&At);
    }
    if (Name == RegistersOfFunction) {
      const uint32_t Symbol = Bytes.getU32(&At);
      Found.Registers[Symbol] = static_cast<int>(Bytes.getU32(&At));
    }
    if (Name == Annotations)
      while (At < End && Bytes.getU32(&At) == SpillOrReload)
        Found.Spills.insert(Bytes.getU32(&At));
    At = End;
  }
  return Found;
}

} // namespace regtrim
