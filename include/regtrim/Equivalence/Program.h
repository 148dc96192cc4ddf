// The form in which a kernel runs on the CPU. PTX and SASS are both translated
// to it, so one interpreter serves both.
#pragma once

#include "regtrim/Core/Explanation.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstdint>
#include <map>

namespace regtrim::emu {

enum class Type : uint8_t {
  U8,
  S8,
  U16,
  S16,
  U32,
  S32,
  U64,
  S64,
  F16,
  BF16,
  F32,
  F64
};

constexpr bool isFloat(Type Of) { return Of >= Type::F16; }
constexpr bool isSigned(Type Of) {
  return !isFloat(Of) && static_cast<unsigned>(Of) % 2;
}
constexpr unsigned bitsOf(Type Of) {
  return !isFloat(Of)      ? 8U << (static_cast<unsigned>(Of) / 2)
         : Of == Type::F64 ? 64
         : Of == Type::F32 ? 32
                           : 16;
}

/// A, B and C are an instruction's arguments.
///
/// An integer operation cuts A and B to its type, and extends them to 64 bits
/// as that type's sign says. It does the same to its result, which is then cut
/// to the width of the register. A predicate is 0 or 1.
enum class Op : uint8_t {
  Move,   ///< Copies all the bits of A, whatever the type.
  Select, ///< C ? A : B, with all their bits.
  Pack,   ///< A in the low 32 bits, B in the high.
  Add,
  Subtract, ///< Of integers. For floats, negate B.
  Multiply,
  MultiplyAdd, ///< Of floats: A * B + C, rounded once.
  Divide,      ///< An integer divided by zero gives all ones.
  Minimum,     ///< A NaN loses to a number, and -0 is less than +0.
  Maximum,
  MultiplyHigh,
  Remainder, ///< By zero, it gives all ones.
  And,
  Or,
  Xor,
  ShiftLeft,  ///< By the 32 bits of B. Too large a count shifts all bits out.
  ShiftRight, ///< Likewise, keeping the sign of a signed type.
  Lookup,     ///< `lop3`: any function of three bits, whose table is in Offset.
  Permute,    ///< `prmt` in its default mode: the bytes of B:A that C picks.
  CountOnes,
  HighestOne, ///< Its position, or all ones if A is zero.
  ReverseBits,
  Compare, ///< Whether A and B are in one of the relations of Accepts.
  /// From the type From. A float becomes an integer with clamping, and a NaN as
  /// `cvt` has it. Between equal float types it only applies the flags.
  Convert,
  RoundToIntegral,
  SquareRoot,
  Approximate, ///< A function of the special function unit, in F32 or F64.

  // The address is A + Offset, in the space Where.
  Load,
  Store,  ///< Of B.
  Atomic, ///< Does Update with B, and gives the old value.

  // These read other lanes. All lanes that are at the instruction take part.
  Shuffle, ///< The 32 bits of A in lane B.
  // The next three look only at the lanes whose B, if any, is the same.
  Ballot, ///< The lanes in which A holds.
  Match,  ///< The lanes that have the same A.
  Reduce, ///< Update over the A of all lanes.
  /// Takes the lanes out of the mask that the register Result holds, in the
  /// whole warp: those who wait on it no longer wait for them.
  LeaveMask,

  /// Waits for the lanes of the mask A that have not exited.
  WarpSync,
  /// Waits at barrier A for B threads, or for the whole block if there is no B.
  /// The result is the number of them whose C holds.
  Barrier,
  Arrive, ///< Like Barrier, but goes on at once.
  /// Orders memory, which a single interpreter need not do. Offset tells one
  /// kind from another.
  Fence,
  Print, ///< vprintf, with generic addresses of the format in A and values in
         ///< B.

  Branch, ///< To Target.
  Jump,   ///< To the instruction that Program::JumpTargets has for A + Offset.
  Exit,
  Trap,       ///< Also a failed assertion.
  NotModelled ///< Ends the run if a thread comes to it.
};

/// The operations whose result depends on their arguments alone.
constexpr bool isArithmetic(Op Does) { return Does <= Op::Approximate; }

enum class Rounding : uint8_t { Nearest, TowardZero, Down, Up };

/// Bits of Instruction::Accepts.
enum Relation : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

/// The hardware's last bits are not documented, so these give the nearest value
/// to the true one. In F32, subnormal arguments and results become zero. In F64
/// they read and write the high 32 bits alone, as MUFU.RCP64H does.
enum class Function : uint8_t {
  Reciprocal,
  ReciprocalRoot,
  Root,
  Exp2,
  Log2,
  Sine, ///< Of an angle in turns, not radians.
  Cosine,
  Tanh
};

enum class Update : uint8_t {
  Add,
  Minimum,
  Maximum,
  And,
  Or,
  Xor,
  Increment,
  Decrement,
  Exchange,
  CompareAndSwap ///< Stores C if the old value is B.
};

/// An address in any space but the first is cut to 32 bits, and counts from the
/// start of that space's window in the generic one.
enum class Space : uint8_t { Generic, Shared, Local, Constant };

// The generic address space is made of regions of 2^40 bytes. These are fixed,
// and made-up pointers point to the others.
constexpr unsigned RegionBits = 40;
constexpr uint64_t SharedWindow = 1ULL << RegionBits,
                   LocalWindow = 2ULL << RegionBits,
                   ConstantWindow = 3ULL << RegionBits,
                   ParameterAddress = 4ULL << RegionBits,
                   TextureWindow = 5ULL << RegionBits;
constexpr bool inWindow(uint64_t Address, uint64_t Window) {
  return Address >> RegionBits == Window >> RegionBits;
}
/// Each thread's local memory has the addresses below this.
constexpr uint32_t LocalBytes = 1U << 20;
constexpr unsigned FrameObjectShift = 22, MostFrameObjects = 500;

/// Where every build has the __device__ or __constant__ variable \p Symbol.
uint64_t addressOfVariable(llvm::StringRef Symbol);

/// Registers have 32 bits, and these are set when a thread starts. Each of the
/// first four is followed by its y and z.
enum LaunchRegister : uint32_t {
  ThreadIdx = 0,
  BlockIdx = 3,
  BlockDim = 6,
  GridDim = 9,
  LaneId = 12,
  DynamicSharedBytes,
  FirstFreeRegister
};

struct Operand {
  enum class Kind : uint8_t { None, Register, Immediate };
  Kind Is = Kind::None;
  /// It has 64 bits. The high half of a register's is in the next register.
  bool IsWide = false;
  /// For an argument of a float type, and applied in this order. A Move with a
  /// float type applies them too.
  bool Absolute = false, Negate = false;
  /// The register's number, or the immediate's bits.
  uint64_t Value = 0;

  static Operand reg(uint32_t Number) {
    return {.Is = Kind::Register, .Value = Number};
  }
  static Operand pair(uint32_t Low) {
    return {.Is = Kind::Register, .IsWide = true, .Value = Low};
  }
  static Operand immediate(uint64_t Bits) {
    return {.Is = Kind::Immediate, .IsWide = true, .Value = Bits};
  }
  bool exists() const { return Is != Kind::None; }
  bool isRegister() const { return Is == Kind::Register; }
};

struct Instruction {
  Op Does = Op::NotModelled;
  Type Of = Type::U32;
  Operand Result; ///< It may be left out, and may be one of the arguments.
  std::array<Operand, 3> Args;
  /// Only the lanes in which this predicate differs from GuardIsNegated run it.
  Operand Guard;
  bool GuardIsNegated = false;

  Type From = Type::U32;
  Rounding Round = Rounding::Nearest;
  bool FlushesSubnormals = false;
  /// Clamps a float to [0, 1], and a converted integer to its type's range.
  bool Saturates = false;
  /// Makes a MultiplyAdd round twice, as two instructions would.
  bool RoundsProduct = false;
  /// SASS scales this product by a power of two before it rounds.
  bool IsScaledAtOnce = false;
  uint8_t Accepts = 0;
  Function Approximates = Function::Reciprocal;
  Update Updates = Update::Add;

  Space Where = Space::Generic;
  /// What the address must be a multiple of, if more than the type's size.
  uint8_t Alignment = 0;
  int64_t Offset = 0;
  uint32_t Target = 0;

  // Only PTX says these.
  bool MayFuse = false; ///< A float add or multiply with no rounding named.
  bool HasExactProduct = false; ///< Whatever the input.
  bool IsCondition = false; ///< A comparison, minimum or maximum of the source.
  bool IsVolatile = false;  ///< Or relaxed, acquiring or releasing.
  bool IsReadOnly = false;  ///< A load of what the kernel must never write.
  bool IsAddress = false;   ///< A move of what is known to be a pointer.

  uint32_t Origin = 0; ///< In Program::Origins.

  bool comparesAndSwaps() const {
    return Does == Op::Atomic && Updates == Update::CompareAndSwap;
  }
};

/// An instruction of the PTX or the SASS. It may have become several.
struct Origin {
  std::string Text;
  InlineChain Where;
  unsigned PtxLine = 0; ///< In the PTX of its module; 0 if that is unknown.

  /// The text from the opcode on.
  llvm::StringRef withoutGuard() const {
    const llvm::StringRef Whole = Text;
    return Whole.starts_with("@") ? Whole.split(' ').second.ltrim() : Whole;
  }
};

/// A __device__ or __constant__ variable, or a bank of the compiler's
/// constants.
struct Variable {
  std::string Symbol;
  uint64_t Bytes = 0;
  /// What it starts as, followed by zeros. Absent if it has no initialiser.
  std::optional<std::string> Initial;
  bool IsConstant = false; ///< Only the host can write it.
};

struct Extent {
  uint32_t Begin = 0, Bytes = 0;
  bool operator==(const Extent &) const = default;
};

/// Part of the constant space, as another name for generic addresses.
struct ConstantAlias {
  Extent Constant;
  uint64_t Generic = 0;
};

/// One kernel with all that it calls. It starts at its first instruction.
struct Program {
  std::vector<Instruction> Code;
  std::vector<Origin> Origins;
  uint32_t Registers = FirstFreeRegister;
  std::map<uint64_t, uint32_t> JumpTargets;

  std::vector<Extent> Parameters; ///< From ParameterAddress.
  std::vector<Variable> Variables;
  std::vector<ConstantAlias> ConstantAliases;

  // Only PTX says these. With no arrays listed, any address is allowed.
  std::vector<Extent> SharedArrays, LocalArrays;
  /// The variables that share one of the local arrays. A pointer to the Nth has
  /// N, counted from 1, in the bits of its address from FrameObjectShift.
  std::vector<Extent> FrameObjects;
  /// Where the array begins whose size the launch gives.
  std::optional<uint32_t> DynamicShared;
  std::optional<unsigned> MostThreads;
  std::optional<std::array<uint32_t, 3>> RequiredBlock;
};

} // namespace regtrim::emu
