// Runs one instruction in the lanes of a warp that are at it.
#include "Warp.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {

Warp::Warp(BlockState &Block, uint32_t Number)
    : Number(Number), Block(Block),
      Ptx(Block.Options.Ptx ? &*Block.Options.Ptx : nullptr),
      Bits(Block.Code.Registers) {
  std::array<uint32_t, WarpLanes> Undefined;
  Undefined.fill(history::Undefined);
  Came.assign(Ptx ? Block.Code.Registers : FirstFreeRegister, Undefined);
  for (uint32_t Register = 0; Register < FirstFreeRegister; ++Register) {
    const bool IsShape = Register >= BlockDim && Register < GridDim;
    const bool IsIndex = Register < BlockIdx || Register == LaneId;
    Came[Register].fill(!Block.Shape.BlockIsKnown ? history::Varies
                        : IsShape                 ? history::Fixed
                        : IsIndex                 ? history::PerThread
                                                  : history::Varies);
    for (unsigned Lane = 0; Lane < WarpLanes; ++Lane)
      Bits[Register][Lane] =
          Block.Shape.registerValue(Register, threadOf(Lane));
  }
}

uint64_t Warp::read(const Operand &From, unsigned Lane) const {
  if (!From.isRegister())
    return From.Value;
  return Make_64(From.IsWide ? Bits[From.Value + 1][Lane] : 0,
                 Bits[From.Value][Lane]);
}

void Warp::write(const Operand &To, unsigned Lane, Value What) {
  for (unsigned Half = 0; To.isRegister() && Half <= To.IsWide; ++Half) {
    Bits[To.Value + Half][Lane] = What.Bits >> 32 * Half;
    if (Ptx)
      Came[To.Value + Half][Lane] = Half ? What.Came.High : What.Came.Low;
  }
}

Trace *Warp::traceOf(uint32_t Thread) const {
  return Ptx && Ptx->Traces && Ptx->Traces->Thread == Thread ? Ptx->Traces
                                                             : nullptr;
}

uint32_t Warp::applyGuard(uint32_t At, uint32_t Mask) {
  const Instruction &Step = Block.Code.Code[At];
  uint32_t Passing = Step.Guard.exists() ? 0 : Mask;
  if (Step.Guard.exists())
    forEachLane(Mask, [&](unsigned Lane) {
      const bool Holds = read(Step.Guard, Lane);
      Passing |= static_cast<uint32_t>(Holds != Step.GuardIsNegated) << Lane;
      if (!Ptx || !Step.Guard.isRegister())
        return;
      const Event By = {At, threadOf(Lane)};
      const History From = Came[Step.Guard.Value][Lane];
      if (From == history::Undefined && Step.Does != Op::Move)
        Block.Result.Hazards.try_emplace(Hazard::UninitialisedUse, By);
      if (Ptx->Observes)
        Ptx->Observes->noteGuard(By, Holds, From);
      if (Trace *Traced = traceOf(By.Thread))
        Traced->noteGuard(Step, At, Holds);
    });
  if (Passing && Ptx && Ptx->Observes)
    Ptx->Observes->Facts[At].Ran = true;
  return Passing;
}

void Warp::gather(const Instruction &Step, uint32_t Mask) {
  unsigned Packed = 0;
  forEachLane(Mask, [&](unsigned Lane) { LaneAt[Packed++] = Lane; });
  Count = Packed;
  if (Block.Options.IsReversed)
    std::reverse(LaneAt.begin(), LaneAt.begin() + Packed);
  for (unsigned Which = 0; Which < Step.Args.size(); ++Which) {
    const Operand &From = Step.Args[Which];
    Lanes &Values = In[Which];
    if (!From.isRegister()) {
      std::fill_n(Values.begin(), Packed, From.Value);
      std::fill_n(InCame[Which].begin(), Ptx ? Packed : 0, ValueHistory());
    } else {
      const uint64_t High = From.Value + From.IsWide;
      const auto &Lows = Bits[From.Value], &Highs = Bits[High];
      const uint32_t HighMask = From.IsWide ? ~0U : 0;
      for (unsigned Place = 0; Place < Packed; ++Place)
        Values[Place] =
            Make_64(Highs[LaneAt[Place]] & HighMask, Lows[LaneAt[Place]]);
      for (unsigned Place = 0; Ptx && Place < Packed; ++Place)
        InCame[Which][Place] = {Came[From.Value][LaneAt[Place]],
                                Came[High][LaneAt[Place]]};
    }
    if (From.Absolute || From.Negate)
      for (unsigned Place = 0; Place < Packed; ++Place)
        Values[Place] = withModifiers(Values[Place], From, argumentType(Step));
  }
}

void Warp::scatter(const Operand &To) {
  const unsigned Packed = Count;
  for (unsigned Half = 0; To.isRegister() && Half <= To.IsWide; ++Half) {
    auto &Words = Bits[To.Value + Half];
    for (unsigned Place = 0; Place < Packed; ++Place)
      Words[LaneAt[Place]] = Out[Place] >> 32 * Half;
    for (unsigned Place = 0; Ptx && Place < Packed; ++Place)
      Came[To.Value + Half][LaneAt[Place]] =
          Half ? OutCame[Place].High : OutCame[Place].Low;
  }
}

void Warp::compute(const Instruction &Step, uint32_t At) {
  evaluate(Step, In, Count, Out);
  if (Ptx)
    deriveHistories(Step, In, InCame, Count, Ptx->Kinds, OutCame);
  // Which of two constants is chosen may depend on the input.
  if (Ptx && Step.Does == Op::Move && Step.Guard.isRegister())
    for (unsigned Place = 0; Place < Count; ++Place) {
      const History Least = Came[Step.Guard.Value][LaneAt[Place]];
      OutCame[Place] = {std::max(OutCame[Place].Low, Least),
                        std::max(OutCame[Place].High, Least)};
    }
  const RunOptions &Options = Block.Options;
  if (Options.Sums && isFloat(Step.Of) &&
      is_contained({Op::Add, Op::Multiply, Op::MultiplyAdd}, Step.Does)) {
    Block.Result.Work += 3 * Count;
    uint32_t Line = 0;
    for (const Location &Each : Block.Code.Origins[Step.Origin].Where)
      Line = mix(Line, Each.Line);
    for (unsigned Place = 0; Place < Count; ++Place)
      Options.Sums->observe(Step, {At, Line, threadOf(LaneAt[Place])},
                            {In[0][Place], In[1][Place], In[2][Place]},
                            Options.Guide, Out[Place]);
  }
  for (unsigned Place = 0; Step.Does == Op::Approximate && Place < Count;
       ++Place)
    if (!Ptx || is_contained({history::Fixed, history::Tabulated},
                             InCame[0][Place].whole()))
      Block.Result.Approximations.try_emplace(
          mix(Step.Of == Type::F64 ? Hi_32(In[0][Place]) : In[0][Place],
              static_cast<uint64_t>(Step.Approximates)),
          At);
  if (!isFloat(Step.Of) &&
      (Step.Does == Op::Divide || Step.Does == Op::Remainder))
    for (unsigned Place = 0; Place < Count; ++Place)
      if (!extend(In[1][Place], Step.Of))
        Block.Result.Hazards.try_emplace(Hazard::DivisionByZero,
                                         Event{At, threadOf(LaneAt[Place])});
}

/// Tells the observer and the trace of an arithmetic instruction.
void Warp::observe(const Instruction &Step, uint32_t At, uint32_t Mask) {
  for (unsigned Place = 0; Ptx->Traces && Place < Count; ++Place)
    if (Trace *Traced = traceOf(threadOf(LaneAt[Place])))
      Traced->noteArithmetic(
          Step, At, {In[0][Place], In[1][Place], In[2][Place]}, Out[Place]);
  Observer *const Observes = Ptx->Observes;
  if (Observes && Step.IsCondition) {
    Observes->noteVisit(At, Number, Mask);
    Block.Result.Work += 2 * Count;
    for (unsigned Place = 0; Place < Count; ++Place) {
      Value Result = {Out[Place], OutCame[Place]};
      Observes->noteCondition(Step, {At, threadOf(LaneAt[Place])},
                              argument(0, Place), argument(1, Place), Result);
      Out[Place] = Result.Bits;
      OutCame[Place] = Result.Came;
    }
  }
  if (Observes && isFloat(Step.Of) &&
      (Step.Does == Op::Minimum || Step.Does == Op::Maximum))
    for (unsigned Place = 0; Place < Count; ++Place)
      Observes->noteClamp(Step, At, argument(0, Place), argument(1, Place));
  if (!Observes || !Step.MayFuse)
    return;
  // The log of fusion passes over a sum that is not finite.
  auto Counts = [&](Value Term) {
    return Term.Came.whole() <= history::Tabulated ||
           magnitudeOf(Term.Bits, Step.Of) < infinityOf(Step.Of);
  };
  bool &WasInformative = Observes->Facts[At].WasInformative;
  for (unsigned Place = 0; !WasInformative && Place < Count; ++Place)
    WasInformative = Counts(argument(0, Place)) && Counts(argument(1, Place));
}

/// A wide access has become several instructions, and counts once.
static bool startsAccess(ArrayRef<Instruction> Code, uint32_t At) {
  for (const Instruction &Earlier : reverse(Code.take_front(At))) {
    if (Earlier.Origin != Code[At].Origin)
      break;
    if (Earlier.Does == Code[At].Does && Earlier.Where == Code[At].Where)
      return false;
  }
  return true;
}

static void countAccess(uint64_t Address, ResultsCheck::Counts &Into) {
  Into.GlobalAccesses += isGlobal(Address);
  Into.SharedAccesses += inWindow(Address, SharedWindow);
  Into.LocalAccesses += inWindow(Address, LocalWindow);
}

void Warp::access(const Instruction &Step, uint32_t At) {
  Block.Result.Work += 3 * Count;
  const bool IsCounted =
      Step.Where != Space::Constant && startsAccess(Block.Code.Code, At);
  for (unsigned Place = 0; Place < Count; ++Place) {
    const Event By = {At, threadOf(LaneAt[Place])};
    const Access Here = {.Step = Step,
                         .By = By,
                         .Address = Block.Space.resolve(Step, In[0][Place], By),
                         .BlockPhase = Block.Phase,
                         .WarpPhase = Phase,
                         .Slot = Ptx ? std::optional(Ptx->FirstSlot + 2 * At)
                                     : std::nullopt};
    if (IsCounted)
      countAccess(Here.Address, Block.Result.Executed);
    Trace *const Traced = traceOf(By.Thread);
    Value Loaded;
    if (Step.Does == Op::Load) {
      Loaded = Block.Space.load(Here);
      if (Traced)
        Traced->noteLoad(Here, In[0][Place], Loaded.Bits,
                         Block.Space.holdsInput(Here.Address));
    } else {
      if (Step.Does == Op::Store)
        Block.Space.store(Here, argument(1, Place));
      else
        Loaded = Block.Space.update(Here, argument(1, Place), In[2][Place]);
      if (Traced) {
        Traced->noteStore(Here);
        Traced->forget(Step.Result);
      }
    }
    Out[Place] = Loaded.Bits;
    if (!Ptx)
      continue;

    const ValueHistory Base = InCame[0][Place];
    // Which element is read is itself an input.
    const History Least = std::min(Base.derived(), history::Varies);
    const bool IsTable = Loaded.Came.whole() <= history::Tabulated;
    OutCame[Place] = IsTable ? ValueHistory{std::max(Loaded.Came.Low, Least),
                                            std::max(Loaded.Came.High, Least)}
                             : Loaded.Came;
    if (Step.Where == Space::Generic)
      Ptx->Kinds.learn(Base, InputKind::Pointer);
    if (Base.whole() == history::Wrapped)
      Block.Result.Hazards.try_emplace(Hazard::OverflowInAddress, By);
    if (Base.whole() == history::Undefined)
      Block.Result.Hazards.try_emplace(Hazard::UninitialisedUse, By);
    if ((Step.IsVolatile || Step.Does == Op::Atomic) &&
        isGlobal(Here.Address)) {
      uint64_t &Hash = Block.Result.Synchronisation[By.Thread];
      Hash = mix(Hash, Here.Address + static_cast<uint64_t>(Step.Does));
    }
    if (Ptx->Observes && Step.Does != Op::Load &&
        InCame[1][Place].whole() != history::Undefined)
      Ptx->Observes->noteStore(By, inWindow(Here.Address, LocalWindow));
  }
}

void Warp::exchange(const Instruction &Step, uint32_t At, uint32_t Mask) {
  for (unsigned Place = 0; Place < Count; ++Place) {
    Value Result = {0, {history::Varies, history::Varies}};
    if (Step.Does == Op::Shuffle) {
      const unsigned Source = In[1][Place] % WarpLanes;
      const History From = !(Mask >> Source & 1) ? history::Undefined
                           : Ptx && Step.Args[0].isRegister()
                               ? Came[Step.Args[0].Value][Source]
                               : history::Fixed;
      Result = {read(Step.Args[0], Source), {std::max(From, history::Varies)}};
      Result.Came.High = Result.Came.Low;
    }
    bool IsFirst = true;
    for (unsigned Other = 0; Step.Does != Op::Shuffle && Other < Count;
         ++Other) {
      if (In[1][Other] != In[1][Place])
        continue;
      if (Step.Does == Op::Reduce)
        Result.Bits = std::exchange(IsFirst, false)
                          ? In[0][Other]
                          : applyUpdate(Step, Result.Bits, In[0][Other], 0);
      else if (Step.Does == Op::Ballot ? In[0][Other]
                                       : In[0][Other] == In[0][Place])
        Result.Bits |= 1U << LaneAt[Other];
    }
    Out[Place] = Result.Bits;
    OutCame[Place] = Result.Came;
    if (Trace *Traced = traceOf(threadOf(LaneAt[Place])))
      Traced->forget(Block.Code.Code[At].Result);
  }
}

void Warp::execute(uint32_t At, uint32_t Mask) {
  const Instruction &Step = Block.Code.Code[At];
  gather(Step, Mask);
  if (isArithmetic(Step.Does)) {
    compute(Step, At);
    if (Ptx)
      observe(Step, At, Mask);
  } else if (Step.Does <= Op::Atomic) {
    access(Step, At);
  } else if (Step.Does == Op::Print) {
    print(At);
  } else {
    exchange(Step, At, Mask);
  }
  scatter(Step.Result);
}

} // namespace regtrim::emu
