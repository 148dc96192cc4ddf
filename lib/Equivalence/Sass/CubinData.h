// What a kernel's instructions refer to in the rest of the cubin: the banks of
// constants, and the symbols that are left for the linker.
#pragma once

#include "regtrim/Equivalence/Program.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace regtrim::emu::sass {

/// Bank 0 describes the launch and holds the parameters. Bank 2 has the
/// compiler's constants, bank 3 the __constant__ variables, and bank 4 the
/// addresses of the __device__ ones.
enum Bank : uint32_t {
  LaunchBank = 0,
  CompilerBank = 2,
  UserBank = 3,
  AddressBank = 4
};

/// The banks lie one after another in the constant space.
constexpr uint32_t BankBytes = 1U << 16, BankCount = 32;

class CubinData {
public:
  /// Adds the banks to \p Into, which already has its parameters. The result
  /// refers to \p Cubin.
  static llvm::Expected<CubinData> read(llvm::StringRef Cubin,
                                        llvm::StringRef Kernel, Program &Into);

  /// The 32 bits at an address of the constant space, if no load is needed.
  Operand knownWord(uint32_t Address) const;
  /// Where \p Bytes of the constant space are in the generic one.
  std::optional<uint64_t> genericAddress(uint32_t Address,
                                         uint32_t Bytes) const;
  /// Where the linker may put a __shared__ or __constant__ variable.
  std::optional<uint32_t> offsetOf(llvm::StringRef Symbol) const;
  /// The immediate operand as it is encoded in an instruction of the section
  /// that \p Function begins.
  std::optional<uint32_t> encodedImmediate(llvm::StringRef Function,
                                           unsigned Offset) const;

private:
  friend class CubinReader;

  std::map<uint32_t, Operand> KnownWords;
  std::vector<ConstantAlias> Aliases;
  llvm::StringMap<uint32_t> Offsets;
  llvm::StringMap<llvm::StringRef> Sections;
};

} // namespace regtrim::emu::sass
