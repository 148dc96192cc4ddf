// How each kind of instruction passes on the history of its arguments.
#include "History.h"

#include "Input.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

using namespace history;

struct Term {
  uint64_t Bits;
  History Came;
};

History hashed(uint64_t Hash, History A, History B) {
  const History Most = std::max(A, B);
  return Most < FloatData || Most == Undefined ? Most : fromHash(Hash);
}

uint64_t identify(Term Which, Type Of) {
  return mix(std::min(magnitudeOf(Which.Bits, Of), infinityOf(Of) + 1),
             hashIn(Which.Came));
}

/// Zero, infinity or a power of two. Multiplying by one hides nothing.
bool isExactFactor(uint64_t Bits, Type Of) {
  return !(Bits & maxUIntN(fractionBits(Of)));
}

bool haveOppositeSigns(Term A, Term B, Type Of) {
  return (A.Bits ^ B.Bits) & signBit(Of) && !isNaN(A.Bits, Of) &&
         !isNaN(B.Bits, Of);
}

uint64_t kindOf(Op Does, const Instruction &Step) {
  return static_cast<uint64_t>(Does) | static_cast<uint64_t>(Step.Of) << 8 |
         static_cast<uint64_t>(Step.Round) << 16 |
         static_cast<uint64_t>(Step.Approximates) << 24;
}

History ofProduct(const Instruction &Step, Term A, Term B) {
  if (isExactFactor(A.Bits, Step.Of) || isExactFactor(B.Bits, Step.Of))
    return std::max(A.Came, B.Came);
  return hashed(mix(kindOf(Op::Multiply, Step),
                    identify(A, Step.Of) + identify(B, Step.Of)),
                A.Came, B.Came);
}

History ofSum(const Instruction &Step, Term A, Term B) {
  const Type Of = Step.Of;
  const bool Doubles =
      identify(A, Of) == identify(B, Of) && !haveOppositeSigns(A, B, Of);
  if (Doubles || !magnitudeOf(A.Bits, Of) || !magnitudeOf(B.Bits, Of))
    return std::max(A.Came, B.Came);
  return hashed(mix(kindOf(Op::Add, Step) + haveOppositeSigns(A, B, Of),
                    identify(A, Of) + identify(B, Of)),
                A.Came, B.Came);
}

/// Compilers drop a second clamp to the same constant, so that one must not
/// show. The low bits of the hash say which value was last clamped, and how.
History ofClamp(const Instruction &Step, Term A, Term Limit) {
  constexpr History MarkBits = 0xfff;
  if (A.Came < FloatData || A.Came == Undefined || A.Bits == Limit.Bits)
    return A.Came;
  const uint64_t Clamp = mix(kindOf(Step.Does, Step), identify(Limit, Step.Of));
  const History Mark = mix(Clamp, magnitudeOf(A.Bits, Step.Of)) % MarkBits + 1;
  if ((A.Came & MarkBits) == Mark)
    return A.Came;
  const History Hash = fromHash(mix(Clamp, identify(A, Step.Of)));
  return std::min(Hash & ~MarkBits, Undefined - 2 * MarkBits - 1) | Mark;
}

History ofFloatOperation(const Instruction &Step, Term A, Term B, Term C) {
  const Type Of = argumentType(Step);
  switch (Step.Does) {
  case Op::Add:
    return ofSum(Step, A, B);
  case Op::Multiply:
    return ofProduct(Step, A, B);
  case Op::MultiplyAdd:
    return ofSum(
        Step, {roundedProduct(Step, A.Bits, B.Bits), ofProduct(Step, A, B)}, C);
  case Op::Minimum:
  case Op::Maximum:
    if (A.Came == Fixed)
      std::swap(A, B);
    if (B.Came == Fixed)
      return ofClamp(Step, A, B);
    return hashed(
        mix(kindOf(Step.Does, Step), identify(A, Of) + identify(B, Of)), A.Came,
        B.Came);
  case Op::Compare:
    return std::max(A.Came, B.Came) == Undefined
               ? Undefined
               : std::min(std::max(A.Came, B.Came), Varies);
  case Op::Divide:
    if (isExactFactor(B.Bits, Of))
      return std::max(A.Came, B.Came);
    break;
  case Op::Convert:
    if (isFloat(Step.Of) && bitsOf(Step.Of) >= bitsOf(Of) && !Step.Saturates)
      return A.Came;
    break;
  default:
    break;
  }
  return hashed(
      mix(mix(kindOf(Step.Does, Step), identify(A, Of)), identify(B, Of)),
      A.Came, B.Came);
}

bool overflows(const Instruction &Step, int32_t A, int32_t B) {
  int32_t Result = 0;
  // A shift has no sign in PTX, but it is often a product of signed integers.
  if (Step.Does == Op::ShiftLeft && Step.Of == Type::U32)
    return B > 0 && B < 32 && !isInt<32>(int64_t{A} << B);
  if (Step.Of != Type::S32)
    return false;
  return Step.Does == Op::Add        ? AddOverflow(A, B, Result)
         : Step.Does == Op::Subtract ? SubOverflow(A, B, Result)
         : Step.Does == Op::Multiply ? MulOverflow(A, B, Result)
                                     : false;
}

History ofIntegerOperation(const Instruction &Step, Term A, Term B, Term C) {
  // A fixed argument can settle the result alone. Predicates have type U8.
  for (const Term Each : {A, B})
    if (Each.Came == Fixed &&
        (Step.Does == Op::And  ? !Each.Bits
         : Step.Does == Op::Or ? Step.Of == Type::U8 && Each.Bits
                               : false))
      return Fixed;
  // Compilers pack bytes into a register that they have not set.
  if (Step.Does == Op::Permute &&
      (A.Came == Undefined) != (B.Came == Undefined))
    return std::max(std::min(A.Came, B.Came), C.Came);
  const History Most = std::max({A.Came, B.Came, C.Came});
  if (Step.Does == Op::Compare && Most != Undefined)
    return std::min(Most, Varies);
  return Most == Varies && overflows(Step, static_cast<int32_t>(A.Bits),
                                     static_cast<int32_t>(B.Bits))
             ? Wrapped
             : Most;
}

/// An input that is added to may yet turn out to be a pointer.
std::optional<ValueHistory> possibleBase(uint64_t A, uint64_t B,
                                         ValueHistory First,
                                         ValueHistory Second,
                                         const InputKinds &Kinds) {
  if (static_cast<int64_t>(A + B) >= static_cast<int64_t>(SharedWindow))
    return std::nullopt;
  if (isSlot(Second.Low) && Kinds.of(Second.Low) == InputKind::Pointer)
    return Second;
  for (const ValueHistory Each : {First, Second})
    if (isSlot(Each.Low) && Each.High == Each.Low + 1)
      return Each;
  return std::nullopt;
}

} // namespace

void deriveHistories(const Instruction &Step, const Arguments &In,
                     const ArgumentHistories &From, unsigned Count,
                     InputKinds &Kinds, HistoryLanes &Out) {
  const Type Reads = argumentType(Step);
  for (unsigned Lane = 0; Lane < Count; ++Lane) {
    const ValueHistory A = From[0][Lane], B = From[1][Lane], C = From[2][Lane];
    if (Step.Does == Op::Move) {
      if (Step.IsAddress)
        Kinds.learn(A, InputKind::Pointer);
      Out[Lane] = A;
      continue;
    }
    if (Step.Does == Op::Pack) {
      Out[Lane] = {A.Low, B.Low};
      continue;
    }
    if (Step.Does == Op::Select) {
      const ValueHistory Chosen = In[2][Lane] ? A : B;
      Out[Lane] = {std::max(Chosen.Low, C.derived()),
                   std::max(Chosen.High, C.derived())};
      continue;
    }
    auto Read = [&](unsigned Number) -> Term {
      const ValueHistory Came = From[Number][Lane];
      if (isSlot(Came.whole()))
        Kinds.learn(Came, kindOfType(Reads));
      return {In[Number][Lane], Came.derived()};
    };
    const Term First = Read(0), Second = Read(1), Third = Read(2);
    const History Result = isFloat(Reads)
                               ? ofFloatOperation(Step, First, Second, Third)
                               : ofIntegerOperation(Step, First, Second, Third);
    Out[Lane] = {Result, Result};
    if (Step.Does == Op::Add && Result == Varies && bitsOf(Reads) == 64 &&
        !isFloat(Reads))
      Out[Lane] = possibleBase(First.Bits, Second.Bits, A, B, Kinds)
                      .value_or(Out[Lane]);
  }
}

} // namespace regtrim::emu
