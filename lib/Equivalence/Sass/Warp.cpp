// What a thread learns of the launch and of other threads: special registers,
// shuffles, votes and barriers.
#include "Translator.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::sass {
namespace {

Operand specialRegister(Translator &T, StringRef Name) {
  const auto Shifted = [&](uint32_t Bits) {
    return T.compute(Op::ShiftLeft, U32, number(Bits), Operand::reg(LaneId));
  };
  const auto Below = [&](uint32_t Bit) {
    return T.compute(Op::Subtract, U32, Shifted(Bit), number(1));
  };
  if (Name == "SR_EQMASK" || Name == "SR_GEMASK" || Name == "SR_GTMASK")
    return Shifted(Name == "SR_EQMASK" ? 1 : Name == "SR_GEMASK" ? ~0U : ~1U);
  if (Name == "SR_LTMASK" || Name == "SR_LEMASK")
    return Below(Name == "SR_LTMASK" ? 1 : 2);
  return StringSwitch<Operand>(Name)
      .Case("SR_TID.X", Operand::reg(ThreadIdx))
      .Case("SR_TID.Y", Operand::reg(ThreadIdx + 1))
      .Case("SR_TID.Z", Operand::reg(ThreadIdx + 2))
      .Case("SR_CTAID.X", Operand::reg(BlockIdx))
      .Case("SR_CTAID.Y", Operand::reg(BlockIdx + 1))
      .Case("SR_CTAID.Z", Operand::reg(BlockIdx + 2))
      .Case("SR_LANEID", Operand::reg(LaneId))
      .Case("SR_SWINHI", number(Hi_32(SharedWindow)))
      // Unoptimised code checks the stack pointer against this limit.
      .Case("SR_LMEMHIOFF", number(0))
      // A block is in no cluster, and has the first place in it.
      .Cases({"SRZ", "SR_CgaCtaId", "SR_CgaSize"}, number(0))
      .Default({});
}

void readSpecialRegister(Translator &T, unsigned Bits) {
  const Operand Result = T.result(Bits);
  const StringRef Name = T.text();
  const Operand Value = specialRegister(T, Name);
  T.require(Value.exists() && (Bits == 32 || Name == "SRZ"));
  T.set(Result, Value);
}

/// The operands mean what those of `shfl.sync` do.
void translateShuffle(Translator &T) {
  enum Mode { Index, Up, Down, Butterfly };
  const Mode Is = T.need<Mode>(
      {{"IDX", Index}, {"UP", Up}, {"DOWN", Down}, {"BFLY", Butterfly}});
  const Operand InRange = T.predicateResult(), Result = T.result(),
                Value = T.integer(), Lane = Operand::reg(LaneId);
  const auto FiveBits = [&](Operand Word, unsigned First) {
    return Word.isRegister() ? T.field(U32, Word, First, 5)
                             : number(Word.Value >> First & 31);
  };
  const Operand Step = FiveBits(T.integer(), 0), Limits = T.integer(),
                Segment = FiveBits(Limits, 8);
  // The bits of Segment come from the lane's own number.
  const auto InSegment = [&](Operand Others) {
    return isNumber(Segment, 0) ? Others
                                : T.compute({.Does = Op::Lookup,
                                             .Args = {Segment, Lane, Others},
                                             .Offset = 0xca});
  };
  const Operand From = Is == Index ? InSegment(Step)
                                   : T.compute(Is == Up     ? Op::Subtract
                                               : Is == Down ? Op::Add
                                                            : Op::Xor,
                                               U32, Lane, Step);
  const Operand IsValid =
      T.compare(Type::S32, Equal | (Is == Up ? Greater : Less), From,
                InSegment(FiveBits(Limits, 0)));
  T.set(Result,
        T.compute(Op::Shuffle, U32, Value, T.select({IsValid}, From, Lane)));
  T.set(InRange, IsValid);
}

void translateVote(Translator &T) {
  enum Mode { Any, All, Alike };
  const Mode Is = T.need<Mode>({{"ANY", Any}, {"ALL", All}, {"EQ", Alike}});
  const Operand Result = T.nextIsPredicate() ? Operand() : T.result();
  const Operand Outcome = T.predicateResult();
  const Operand Ayes =
      T.compute(Op::Ballot, U32, T.valueOf(T.predicate()), T.Group);
  if (Outcome.exists()) {
    const Predicate None{T.compare(U32, Equal, Ayes, number(0))};
    const Operand Every =
        Is == Any ? Operand()
                  : T.compare(U32, Equal, Ayes,
                              T.compute(Op::Ballot, U32, number(1), T.Group));
    T.set(Outcome, Is == Any   ? T.valueOf(!None)
                   : Is == All ? Every
                               : T.select(None, number(1), Every));
  }
  T.set(Result, Ayes);
}

void translateMatch(Translator &T) {
  const Type Of = T.take("U64") ? Type::U64 : U32;
  const bool NeedsAll = T.need<bool>({{"ANY", false}, {"ALL", true}});
  const Operand Outcome =
      NeedsAll && T.nextIsPredicate() ? T.predicateResult() : Operand();
  const Operand Result = T.result();
  const Operand Alike =
      lowHalf(T.compute(Op::Match, Of, T.integer(bitsOf(Of)), T.Group));
  if (!NeedsAll)
    return T.set(Result, Alike);
  const Operand AreAll = T.compare(
      U32, Equal, Alike, T.compute(Op::Ballot, U32, number(1), T.Group));
  T.set(Result, T.select({AreAll}, Alike, number(0)));
  T.set(Outcome, AreAll);
}

/// Its predicate says that the lanes do not all have the same value.
void translateMoveToUniform(Translator &T) {
  const Operand Differs = T.nextIsPredicate() ? T.predicateResult() : Operand();
  const Operand Result = T.result(), Value = T.integer();
  if (Differs.exists()) {
    T.require(!Result.exists());
    const Operand Alike = T.compute(Op::Match, U32, Value);
    T.set(Differs, T.compare(U32, Less | Greater, Alike,
                             T.compute(Op::Ballot, U32, number(1))));
  }
  T.set(Result, Value);
}

void translateReduce(Translator &T) {
  const Update Does = T.take<Update>({{"SUM", Update::Add},
                                      {"MIN", Update::Minimum},
                                      {"MAX", Update::Maximum},
                                      {"OR", Update::Or},
                                      {"XOR", Update::Xor}})
                          .value_or(Update::And);
  const Operand Result = T.result();
  T.set(Result, T.compute({.Does = Op::Reduce,
                           .Of = T.take("S32") ? Type::S32 : U32,
                           .Args = {T.integer(), T.Group},
                           .Updates = Does}));
}

/// RED leaves a result for B2R to fetch.
void translateBarrier(Translator &T) {
  T.ignore({"DEFER_BLOCKING"});
  const bool Reduces = T.take("RED");
  Instruction What{.Does = Reduces ? Op::Barrier
                                   : T.need<Op>({{"SYNC", Op::Barrier},
                                                 {"ARV", Op::Arrive}}),
                   .Args = {T.integer()}};
  if (T.hasOperand() && !T.nextIsPredicate())
    What.Args[1] = T.integer();
  if (!Reduces)
    return T.emit(What);
  enum Mode { Count, All, Any };
  const Mode Is = T.need<Mode>({{"POPC", Count}, {"AND", All}, {"OR", Any}});
  const Predicate Holds = T.predicate();
  What.Args[2] = T.valueOf(Is == All ? !Holds : Holds);
  const Operand Counted = T.compute(What);
  T.set(Operand::reg(BarrierResult),
        Is == Count
            ? Counted
            : T.compare(U32, Is == All ? Equal : Greater, Counted, number(0)));
}

void translateBarrierResult(Translator &T) {
  T.require(T.take("RESULT"));
  T.set(T.result(), Operand::reg(BarrierResult));
  if (T.hasOperand())
    T.set(T.predicateResult(),
          T.compare(U32, Greater, Operand::reg(BarrierResult), number(0)));
}

} // namespace

Handler warpHandler(StringRef Opcode) {
  return StringSwitch<Handler>(Opcode)
      .Cases({"S2R", "S2UR"}, [](Translator &T) { readSpecialRegister(T, 32); })
      .Cases(
          {"CS2R", "CS2UR"},
          [](Translator &T) { readSpecialRegister(T, T.take("32") ? 32 : 64); })
      .Case("SHFL", translateShuffle)
      .Cases({"VOTE", "VOTEU"}, translateVote)
      .Case("R2UR", translateMoveToUniform)
      .Case("MATCH", translateMatch)
      .Cases({"REDUX", "CREDUX"}, translateReduce)
      .Case("BAR", translateBarrier)
      .Case("B2R", translateBarrierResult)
      .Default(nullptr);
}

} // namespace regtrim::emu::sass
