// Answers questions about one instruction of SASS.
#include "regtrim/MachineCode/Sass.h"

#include "regtrim/MachineCode/Symbol.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

SmallVector<unsigned, 8> membersOf(const RegisterSet &Set, unsigned End) {
  constexpr unsigned WordBits = 64;
  const RegisterSet LowWord(~0ULL);
  SmallVector<unsigned, 8> Members;
  for (unsigned First = 0; First < End; First += WordBits)
    for (uint64_t Word = ((Set >> First) & LowWord).to_ullong(); Word;
         Word &= Word - 1)
      if (const unsigned Member = First + countr_zero(Word); Member < End)
        Members.push_back(Member);
  return Members;
}

int countGeneral(const RegisterSet &Set) {
  return static_cast<int>((Set << (RegisterCount - FirstUniform)).count());
}

static bool isOneOf(StringRef Word, std::initializer_list<StringRef> Words) {
  return is_contained(Words, Word);
}

bool SassInstruction::has(StringRef Modifier) const {
  return is_contained(split(Modifiers, '.'), Modifier);
}

bool SassInstruction::isLoad() const {
  if (Opcode == "LDC")
    return addressRegisters().any();
  return isOneOf(Opcode, {"LD", "LDG", "LDL", "LDS", "LDSM", "ATOM", "ATOMG",
                          "ATOMS", "TEX", "TLD", "TLD4", "TXD", "SULD"});
}

bool SassInstruction::isStore() const {
  return isOneOf(Opcode, {"ST", "STG", "STL", "STS", "STSM", "RED", "REDG",
                          "LDGSTS", "SUST"});
}

bool SassInstruction::isIntegerArithmetic() const {
  StringRef Name = Opcode;
  Name.consume_front("U");
  return isOneOf(Name, {"IADD",   "IADD3", "IADD32I", "VIADD",  "IMAD",
                        "IMUL",   "XMAD",  "ISCADD",  "LEA",    "SHF",
                        "SHL",    "SHR",   "LOP",     "LOP3",   "MOV",
                        "MOV32I", "SEL",   "IMNMX",   "VIMNMX", "VIADDMNMX",
                        "IABS",   "SGXT",  "R2UR",    "S2R",    "S2UR"});
}

int SassInstruction::bytes() const {
  return has("128")                 ? 16
         : has("64")                ? 8
         : has("U16") || has("S16") ? 2
         : has("U8") || has("S8")   ? 1
                                    : 4;
}

std::optional<unsigned> SassInstruction::registerIn(StringRef Operand) {
  Operand = Operand.ltrim("-~|!");
  const unsigned First = Operand.consume_front("U") ? FirstUniform : 0;
  unsigned Number = 0;
  if (!Operand.consume_front("R") || Operand.consumeInteger(10, Number) ||
      First + Number + 1 >= FirstPredicate)
    return std::nullopt;
  return First + Number;
}

RegisterSet SassInstruction::addressRegisters() const {
  RegisterSet Found;
  for (const StringRef Operand : Operands) {
    if (!Operand.ends_with("]"))
      continue;
    // What precedes the last brackets is a descriptor or a bank.
    for (const StringRef Term : split(Operand.rsplit('[').second, '+'))
      if (const auto Named = registerIn(Term)) {
        Found.set(*Named);
        if (Term.contains(".64") || (has("E") && !Term.contains('.')))
          Found.set(*Named + 1);
      }
  }
  return Found & Reads;
}

std::optional<unsigned> SassInstruction::frameOffset() const {
  if (!isOneOf(Opcode, {"LDL", "STL"}))
    return std::nullopt;
  for (StringRef Operand : Operands) {
    unsigned Number = 0;
    if (Operand == "[R1]" ||
        (Operand.consume_front("[R1+") && !Operand.consumeInteger(0, Number)))
      return Number;
  }
  return std::nullopt;
}

std::optional<unsigned> SassInstruction::constantOffset() const {
  for (const StringRef Operand : Operands) {
    StringRef Rest = Operand.split("c[0x0][").second;
    if (unsigned Number = 0; !Rest.consumeInteger(0, Number))
      return Number;
  }
  return std::nullopt;
}

std::string describeFunction(StringRef Symbol) {
  // A function that is linked into a kernel is `$kernel$function`.
  if (Symbol.starts_with("$"))
    Symbol = Symbol.rsplit('$').second;
  if (!Symbol.starts_with("__cuda_") && !Symbol.starts_with("__internal_"))
    return demangleKernel(Symbol).Instance;
  const std::pair<StringRef, const char *> Known[] = {
      {"_div_", "the subroutine for division"},
      {"_rem_", "the subroutine for remainders"},
      {"rcp_", "the subroutine for reciprocals"},
      {"sqrt_", "the subroutine for square roots"},
      {"_trig_", "the subroutine for large angles"},
      {"_pow", "the subroutine for powers"}};
  for (const auto &[Part, Description] : Known)
    if (Symbol.contains(Part))
      return Description;
  return Symbol.str();
}

} // namespace regtrim
