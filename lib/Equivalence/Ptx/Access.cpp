// PTX's loads, stores, atomics and fences.
#include "../Run/Arithmetic.h"
#include "Statement.h"

using namespace llvm;

namespace regtrim::emu::ptx {
namespace {

Space takeSpace(Statement &S) {
  if (S.takeOneOf({"shared", "shared::cta"}))
    return Space::Shared;
  if (S.take("local"))
    return Space::Local;
  S.takeOneOf({"global", "const", "param", "param::entry", "param::func"});
  return Space::Generic;
}

/// Numbers the ordering and its scope, so that a change in them shows.
int64_t takeOrdering(Statement &S) {
  const auto Ordering =
      S.takeOneOf({"relaxed", "acquire", "release", "acq_rel", "sc"});
  const auto Scope = S.takeOneOf({"cta", "gpu", "gl", "sys", "cluster"});
  return static_cast<int64_t>((Ordering ? *Ordering + 1 : 0) +
                              (Scope ? 8 * (*Scope + 1) : 0));
}

/// What all accesses have in common. Hints about caches change no value.
Instruction takeAccess(Statement &S, Op Does) {
  const int64_t Ordering = takeOrdering(S);
  if (Ordering)
    S.emit({.Does = Op::Fence, .Offset = Ordering});
  S.takeAllOf({"weak", "ca", "cg", "cs", "lu", "cv", "wb", "wt", "L1", "L2"});
  return {.Does = Does,
          .Of = S.takeType(),
          .Where = takeSpace(S),
          .IsVolatile = S.take("volatile") || Ordering,
          .IsReadOnly = S.take("nc")};
}

void loadOrStore(Statement &S, Op Does) {
  Instruction Step = takeAccess(S, Does);
  const bool Loads = Does == Op::Load;
  S.address(Loads, Step);
  S.takeOneOf({"v2", "v4", "v8"});
  const auto Values = membersOf(S.text(!Loads));
  if (!is_contained({1U, 2U, 4U, 8U}, Values.size()) || S.IsPacked)
    return S.refuse();
  const unsigned Bytes = bitsOf(Step.Of) / 8;
  Step.Alignment = Values.size() * Bytes;
  if (Loads && Values.size() > 1 && any_of(Values, [&](StringRef Each) {
        return S.result(Each).Value == Step.Args[0].Value;
      }))
    Step.Args[0] = S.compute(Op::Move, Type::U64, Step.Args[0]);
  for (const StringRef Each : Values) {
    if (Loads)
      Step.Result = S.result(Each);
    else
      Step.Args[1] = S.source(Each, Step.Of);
    S.emit(Step);
    Step.Offset = static_cast<int64_t>(Step.Offset + uint64_t{Bytes});
    Step.Alignment = 0;
  }
}

void atomic(Statement &S) {
  Instruction Step = takeAccess(S, Op::Atomic);
  const auto Does = S.takeOneOf(
      {"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
  const size_t First = S.Name == "atom";
  if (!Does || (S.IsPacked && *Does))
    return S.refuse();
  Step.Updates = static_cast<Update>(*Does);
  S.take("noftz");
  Step.FlushesSubnormals = Step.Of == Type::F32 && Step.Where != Space::Shared;
  S.address(First, Step);
  Step.Result = First ? S.result() : Operand();
  Step.Args[1] = S.source(First + 1, Step.Of);
  if (Step.Updates == Update::CompareAndSwap)
    Step.Args[2] = S.source(First + 2, Step.Of);
  if (!S.IsPacked)
    return S.emit(Step);
  const Operand Result = Step.Result, Low = S.compute(Step);
  Step.Args[1] = highHalf(S, S.source(First + 1, Type::U32));
  Step.Offset = static_cast<int64_t>(Step.Offset + uint64_t{2});
  S.assign(Result, joinHalves(S, Low, S.compute(Step)));
}

/// The last operand of `cp.async` says how many bytes to read. The rest are
/// zeros, and \p Done come before this load.
Operand loadFirstBytes(Statement &S, Instruction Load, uint64_t Done) {
  const Operand Left =
      S.compute(Op::Subtract, Type::S32, S.source(3, Type::U32), number(Done));
  if (S.Known.isPredicate(S.text(3)))
    S.refuse();
  const Operand Reads = S.compare(Greater, Type::S32, Left, number(0));
  if (Reads.isRegister())
    Load.Guard = Reads;
  else if (!Reads.Value)
    return number(0);
  Load.Result = S.Known.newRegister(/*IsWide=*/true);
  S.emit({.Does = Op::Move, .Result = Load.Result, .Args = {number(0)}});
  S.emit(Load);
  const Operand Above =
      S.compute(Op::ShiftLeft, Type::U64, number(~0ULL),
                S.compute(Op::Multiply, Type::U32, Left, number(8)));
  return S.compute(Op::And, Type::U64, Load.Result,
                   S.compute(Op::Xor, Type::U64, Above, number(~0ULL)));
}

/// The copy is made at once, and waiting for it counts as a fence.
void copyAsynchronously(Statement &S) {
  if (const auto Waits =
          S.takeOneOf({"commit_group", "wait_group", "wait_all"})) {
    const uint64_t Groups = *Waits == 1 ? S.source(0, Type::U32).Value : 0;
    return S.emit({.Does = Op::Fence,
                   .Offset = static_cast<int64_t>(64 + *Waits + 4 * Groups)});
  }
  S.takeAllOf({"ca", "cg", "global", "L2"});
  Instruction Load = {.Does = Op::Load},
              Store = {.Does = Op::Store, .Where = takeSpace(S)};
  S.address(0, Store);
  S.address(1, Load);
  const uint64_t Bytes = S.source(2, Type::U32).Value;
  if (!is_contained({4U, 8U, 16U}, Bytes) || S.Operands.size() > 4)
    return S.refuse();
  Load.Of = Store.Of = Bytes == 4 ? Type::U32 : Type::U64;
  for (uint64_t Done = 0; Done < Bytes;
       Done += 8, Load.Offset += 8, Store.Offset += 8) {
    Store.Args[1] = S.Operands.size() > 3 && S.text(3) != S.text(2)
                        ? loadFirstBytes(S, Load, Done)
                        : S.compute(Load);
    S.emit(Store);
  }
}

} // namespace

bool translateAccess(Statement &S) {
  if (S.Name == "ld" || S.Name == "ldu")
    loadOrStore(S, Op::Load);
  else if (S.Name == "st")
    loadOrStore(S, Op::Store);
  else if (S.Name == "atom" || S.Name == "red")
    atomic(S);
  else if (S.Name == "membar" || S.Name == "fence")
    S.emit({.Does = Op::Fence, .Offset = takeOrdering(S)});
  else if (S.Name == "cp" && S.take("async"))
    copyAsynchronously(S);
  else if (S.Name == "prefetch" || S.Name == "prefetchu" ||
           S.Name == "nanosleep")
    S.takeAllOf({"global", "local", "L1", "L2", "u32"});
  else
    return false;
  return true;
}

} // namespace regtrim::emu::ptx
