// The operands of the kernels in kernels.cu, and the form in which their
// results are recorded. The program that runs them on a GPU shares this with
// the one that runs them on the CPU.
#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

namespace cases {

constexpr uint32_t Blocks = 8, BlockThreads = 256,
                   Threads = Blocks * BlockThreads, DynamicSharedBytes = 48;
/// Of a kernel that is not exact, this many results are recorded.
constexpr uint32_t RecordedValues = 64;

/// What a word of 64 bits holds: an integer, or as many floats as fit in it.
struct Kind {
  explicit Kind(const std::string &Name)
      : Bits(Name == "f64" || Name == "int"     ? 64
             : Name == "f16" || Name == "bf16" ? 16
                                               : 32),
        FractionBits(Name == "int"    ? 0
                     : Name == "f64"  ? 52
                     : Name == "f16"  ? 10
                     : Name == "bf16" ? 7
                                      : 23),
        IsModerate(Name == "mid32") {}

  uint64_t sign() const { return 1ULL << (Bits - 1); }
  uint64_t leastNormal() const { return 1ULL << FractionBits; }
  uint64_t infinity() const { return sign() - leastNormal(); }
  uint64_t one() const { return sign() / 2 - leastNormal(); }

  unsigned Bits, FractionBits;
  bool IsModerate; ///< From 1/16 to 4, of either sign.
};

/// A kernel named `f32_f64_within20_what` takes floats and gives a double, of
/// which 20 bits must be right. With `exact`, all must be. So too with
/// `machine`, but only the machine code is run: the PTX is not modelled, or
/// leaves the result to ptxas.
struct Kernel {
  std::string Name;
  Kind Operands, Result;
  int RightBits; ///< 0 if it is exact.
  bool HasPtx;
};

inline std::vector<Kernel> kernelsIn(const std::string &Ptx) {
  std::vector<Kernel> Found;
  std::istringstream Words(Ptx);
  for (std::string Word; Words >> Word;) {
    if (Word != ".entry" || !(Words >> Word))
      continue;
    std::istringstream Parts(Word);
    std::string Operands, Result, Precision;
    for (std::string *Part : {&Operands, &Result, &Precision})
      std::getline(Parts, *Part, '_');
    Found.push_back({Word.substr(0, Word.find('(')), Kind(Operands),
                     Kind(Result),
                     Precision.find("within") ? 0 : std::stoi(Precision.substr(6)), Precision != "machine"});
  }
  return Found;
}

/// Gives the same numbers on every machine.
class Random {
public:
  uint64_t bits() {
    State = State * 6364136223846793005 + 1442695040888963407;
    const uint64_t Mixed = (State ^ State >> 32) * 0xd6e8feb86659fd93;
    return Mixed ^ Mixed >> 32;
  }
  uint64_t below(uint64_t End) { return bits() % End; }

private:
  uint64_t State = 0;
};

inline uint64_t makeInteger(Random &Dice) {
  const uint64_t Bits = Dice.bits(), Count = Dice.below(64);
  const uint64_t Step = Dice.below(3) - 1, Bytes = 1ULL << Dice.below(4);
  const uint64_t Choices[] = {Bits,
                              Bits,
                              Bits >> Count,
                              -(Bits >> Count),
                              (1ULL << Count) + Step,
                              (1ULL << (8 * Bytes - 1)) + Step,
                              Bits << 32 | (Step & 0xffffffff),
                              Step};
  return Choices[Dice.below(std::size(Choices))];
}

inline uint64_t makeFloat(Random &Dice, const Kind &Of) {
  const uint64_t Unit = Of.leastNormal(), Sign = Dice.below(2) * Of.sign();
  const uint64_t Fraction = Dice.below(Unit), Step = Dice.below(3) - 1;
  const uint64_t Moderate = Of.one() + (Dice.below(6) - 4) * Unit + Fraction;
  if (Of.IsModerate)
    return Sign | Moderate;
  // With few digits, a sum or a conversion often lies halfway between two values.
  const uint64_t Short = Fraction & -(1ULL << Dice.below(Of.FractionBits + 1));
  const uint64_t Large = Of.one() + Dice.below(Of.Bits + 34) * Unit;
  const uint64_t Edges[] = {0,
                            1,
                            Unit + Step,
                            Of.one() + Step,
                            Of.infinity() - 1,
                            Of.infinity(),
                            Of.infinity() + Unit / 2,
                            Large + Step};
  const uint64_t Choices[] = {Moderate,
                              Moderate,
                              Of.one() + (Dice.below(12) - 2) * Unit + Short,
                              Large + Short,
                              Dice.below(Of.infinity()),
                              Dice.below(3 * Unit),
                              Edges[Dice.below(std::size(Edges))],
                              Edges[Dice.below(std::size(Edges))]};
  return Sign | Choices[Dice.below(std::size(Choices))] % Of.sign();
}

/// Three words for each thread.
inline std::vector<uint64_t> makeOperands(const Kind &Of) {
  Random Dice;
  std::vector<uint64_t> Words(3 * Threads);
  for (size_t Index = 0; Index < Words.size(); ++Index) {
    if (Index % 3 && !Dice.below(12))
      Words[Index] = Words[Index - 1] ^ Dice.below(2);
    else if (!Of.FractionBits)
      Words[Index] = makeInteger(Dice);
    else
      for (unsigned First = 0; First < 64; First += Of.Bits)
        Words[Index] |= makeFloat(Dice, Of) << First;
  }
  return Words;
}

/// Makes all NaNs alike.
inline uint64_t withoutPayloads(uint64_t Word, const Kind &Of) {
  for (unsigned First = 0; Of.FractionBits && First < 64; First += Of.Bits)
    if ((Word >> First & (Of.sign() - 1)) > Of.infinity())
      Word |= (2 * Of.sign() - 1) << First;
  return Word;
}

inline uint64_t hashOf(const std::vector<uint64_t> &Results) {
  uint64_t Hash = 0;
  for (const uint64_t Each : Results) {
    Hash = (Hash + Each + 1) * 0xd6e8feb86659fd93;
    Hash ^= Hash >> 32;
  }
  return Hash;
}

} // namespace cases
