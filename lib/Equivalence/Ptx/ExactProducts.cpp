// Bounds the significant bits of each register. A double that was a float has
// 24 of them and is far from the ends of a double's range, so its product with
// another, or with 0.5, is exact.
#include "ExactProducts.h"

#include "../Run/Arithmetic.h"

using namespace llvm;

namespace regtrim::emu::ptx {
namespace {

constexpr unsigned BitsOfDouble = 53, Unbounded = BitsOfDouble + 1;
/// So small that no chain of exact products leaves the normal doubles.
constexpr int MostExponent = 16;

class SignificantBits {
public:
  explicit SignificantBits(const Program &Code) : ByRegister(Code.Registers) {
    std::fill_n(ByRegister.begin(), FirstFreeRegister, Unbounded);
    for (bool Grew = true; std::exchange(Grew, false);)
      for (const Instruction &Step : Code.Code) {
        const unsigned Bits = ofResult(Step);
        for (unsigned Half = 0;
             Step.Result.isRegister() && Half <= Step.Result.IsWide; ++Half)
          if (uint8_t &Most = ByRegister[Step.Result.Value + Half];
              Most < Bits) {
            Most = Bits;
            Grew = true;
          }
      }
  }

  /// Zero is exact in any type.
  bool hasExactProduct(const Instruction &Step) const {
    return !of(Step.Args[0]) || !of(Step.Args[1]) ||
           (Step.Of == Type::F64 && ofProduct(Step) < Unbounded);
  }

private:
  unsigned of(const Operand &Value) const {
    if (Value.isRegister())
      return std::max(ByRegister[Value.Value],
                      ByRegister[Value.Value + Value.IsWide]);
    if (!Value.Value)
      return 0;
    const int Exponent = static_cast<int>(Value.Value >> 52 & 0x7ff) - 1023;
    return std::abs(Exponent) > MostExponent
               ? Unbounded
               : BitsOfDouble - countr_zero(Value.Value | 1ULL << 52);
  }

  unsigned ofProduct(const Instruction &Step) const {
    return std::min(of(Step.Args[0]) + of(Step.Args[1]), Unbounded);
  }

  unsigned ofResult(const Instruction &Step) const {
    unsigned Bits = Unbounded;
    if (Step.Does == Op::Move || Step.Does == Op::Select)
      Bits = std::max(of(Step.Args[0]), of(Step.Args[1]));
    else if (Step.Of == Type::F64 && Step.Does == Op::Multiply)
      Bits = std::max(ofProduct(Step), 1U);
    else if (Step.Of == Type::F64 && Step.Does == Op::Convert &&
             bitsOf(Step.From) <= 32)
      Bits = isFloat(Step.From) ? 24 : bitsOf(Step.From);
    // Half of a double is some other number.
    return Bits && !Step.Result.IsWide ? Unbounded : Bits;
  }

  std::vector<uint8_t> ByRegister;
};

} // namespace

void markExactProducts(Program &Code) {
  const SignificantBits Known(Code);
  for (Instruction &Step : Code.Code)
    Step.HasExactProduct =
        (Step.Does == Op::Multiply || Step.Does == Op::MultiplyAdd) &&
        isFloat(Step.Of) && Known.hasExactProduct(Step);
}

} // namespace regtrim::emu::ptx
