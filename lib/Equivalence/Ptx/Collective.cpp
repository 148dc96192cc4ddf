// The PTX instructions that several threads run together: barriers, shuffles,
// votes and reductions.
#include "Statement.h"

using namespace llvm;

namespace regtrim::emu::ptx {
namespace {

constexpr Type Word = Type::U32;

/// Waits for the lanes that the last operand names, and returns their mask.
Operand synchroniseWarp(Statement &S) {
  if (!S.take("sync"))
    S.refuse();
  const Operand Mask = S.source(S.Operands.size() - 1, Word);
  S.emit({.Does = Op::WarpSync, .Args = {Mask}});
  return Mask;
}

void barrier(Statement &S) {
  if (S.take("warp")) {
    synchroniseWarp(S);
    return S.emit({.Does = Op::Fence, .Offset = -1});
  }
  S.takeAllOf({"cta", "aligned", "sync"});
  const size_t Reduces = S.take("red");
  Instruction Step = {.Does = S.take("arrive") ? Op::Arrive : Op::Barrier,
                      .Args = {S.source(Reduces, Word)}};
  if (S.Operands.size() > 2 * Reduces + 1)
    Step.Args[1] = S.source(Reduces + 1, Word);
  if (!Reduces)
    return S.emit(Step);
  const auto Kind = S.takeOneOf({"popc", "or", "and"});
  S.takeType();
  Step.Args[2] =
      S.compute(Op::Xor, Type::U8, S.source(S.Operands.size() - 1, Type::U8),
                number(Kind == 2));
  const Operand Count = S.compute(Step);
  S.give(Kind == 0
             ? Count
             : S.compare(Kind == 1 ? Greater : Equal, Word, Count, number(0)));
}

void shuffle(Statement &S) {
  synchroniseWarp(S);
  S.takeType();
  auto Field = [&](Operand Bits, unsigned Shift) {
    return S.compute(Op::And, Word,
                     S.compute(Op::ShiftRight, Word, Bits, number(Shift)),
                     number(31));
  };
  const Operand Lane = Operand::reg(LaneId), Step = Field(S.source(2, Word), 0);
  const Operand Segment = Field(S.source(3, Word), 8);
  auto InOwnSegment = [&](Operand Place) {
    return S.compute(
        {.Does = Op::Lookup, .Args = {Lane, Place, Segment}, .Offset = 0xe4});
  };
  const Operand Limit = InOwnSegment(Field(S.source(3, Word), 0));
  const size_t Mode = S.takeOneOf({"up", "down", "bfly", "idx"}).value_or(3);
  const Operand Wanted =
      Mode == 3 ? InOwnSegment(Step)
                : S.compute(std::array{Op::Subtract, Op::Add, Op::Xor}[Mode],
                            Word, Lane, Step);
  const Operand IsValid =
      S.compare(Equal | (Mode ? Less : Greater), Type::S32, Wanted, Limit);
  S.give(S.compute(Op::Shuffle, Word, S.source(1, Word),
                   S.compute(Op::Select, Word, Wanted, Lane, IsValid)));
  S.assign(S.secondResult(), IsValid);
}

void vote(Statement &S) {
  const Operand Mask = synchroniseWarp(S);
  S.takeType();
  auto Ballot = [&](Operand Holds) {
    return S.compute(Op::And, Word, S.compute(Op::Ballot, Word, Holds), Mask);
  };
  const Operand Yes = Ballot(S.source(1, Type::U8));
  if (S.take("ballot"))
    return S.give(Yes);
  if (S.take("any"))
    return S.give(S.compare(Greater, Word, Yes, number(0)));
  const Operand All = S.compare(Equal, Word, Yes, Ballot(number(1)));
  S.give(S.takeOneOf({"all", "uni"}) == 0
             ? All
             : S.compute(Op::Or, Type::U8, All,
                         S.compare(Equal, Word, Yes, number(0))));
}

void match(Statement &S) {
  const Operand Mask = synchroniseWarp(S);
  const Operand Alike =
      S.compute(Op::And, Word,
                S.compute(Op::Match, Word, S.source(1, S.takeType())), Mask);
  if (S.takeOneOf({"any", "all"}) == 0)
    return S.give(Alike);
  const Operand All = S.compare(
      Equal, Word, Alike,
      S.compute(Op::And, Word, S.compute(Op::Ballot, Word, number(1)), Mask));
  S.give(S.compute(Op::Select, Word, Alike, number(0), All));
  S.assign(S.secondResult(), All);
}

void reduce(Statement &S) {
  const Operand Mask = synchroniseWarp(S);
  const Type Of = S.takeType();
  const auto Does = S.takeOneOf({"add", "min", "max", "and", "or", "xor"});
  S.give(S.compute({.Does = Op::Reduce,
                    .Of = Of,
                    .Args = {S.source(1, Of), Mask},
                    .Updates = static_cast<Update>(Does.value_or(0))}));
}

} // namespace

bool translateCollective(Statement &S) {
  if (S.Name == "bar" || S.Name == "barrier")
    barrier(S);
  else if (S.Name == "shfl")
    shuffle(S);
  else if (S.Name == "vote")
    vote(S);
  else if (S.Name == "match")
    match(S);
  else if (S.Name == "redux")
    reduce(S);
  else if (S.Name == "activemask")
    S.give(S.compute(Op::Ballot, S.takeType(), number(1)));
  else
    return false;
  return true;
}

} // namespace regtrim::emu::ptx
