// The rules for when the runs have shown enough.
//
// Every instruction that an input could reach must have run. A condition must
// be settled, or else forced in both builds alike: otherwise a changed
// threshold would go unseen. A sum that ptxas may fuse must have run on a real
// input, since the machine code cannot be forced.
#include "Coverage.h"

#include "FusableSums.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

/// For a condition that is not settled.
uint32_t timesToForce(const Instruction &Step, const InstructionFacts &Seen) {
  // A changed one slips through each forcing with a chance of at most half.
  if (Seen.IsUnmatched)
    return 12;
  // Where the other way leads to code, that code has to be reached anyway,
  // unless the guard seems to be one that no input moves.
  return Step.Does != Op::Compare || Seen.ConditionCame <= history::PerThread;
}

bool isVisibleStore(const Instruction &Step) {
  // Arguments of calls are stored to fixed addresses in local memory.
  return (Step.Does == Op::Store || Step.Does == Op::Atomic) &&
         Step.Where != Space::Local &&
         (Step.Args[0].isRegister() ||
          !inWindow(Step.Args[0].Value, LocalWindow));
}

bool wentBothWays(const InstructionFacts &Seen) {
  return Seen.ConditionWent[0] && Seen.ConditionWent[1];
}

/// Each `max(x, 0)` whose x is a sum of products of the thread's indices and
/// the launch's sizes, which no input makes negative.
BitVector findIdleLimits(const Program &Ptx) {
  const std::vector<unsigned> Writes = countWrites(Ptx);
  BitVector IsCount(Ptx.Registers), Idle(Ptx.Code.size());
  IsCount.set(0, LaneId);
  for (const auto [At, Step] : enumerate(Ptx.Code)) {
    const bool ReadsCounts = all_of(Step.Args, [&](const Operand &Each) {
      return Each.isRegister() ? IsCount[Each.Value] : isUInt<16>(Each.Value);
    });
    if (!ReadsCounts || isFloat(Step.Of) || bitsOf(Step.Of) < 32)
      continue;
    const Operand &Limit = Step.Args[1];
    Idle[At] = Step.Does == Op::Maximum && !Limit.isRegister() && !Limit.Value;
    if (Step.Result.isRegister() && Writes[Step.Result.Value] == 1 &&
        (is_contained({Op::Move, Op::Add, Op::Multiply, Op::MultiplyAdd},
                      Step.Does) ||
         (Step.Does == Op::ShiftLeft && !Limit.isRegister() &&
          Limit.Value < 8)))
      IsCount.set(Step.Result.Value);
  }
  return Idle;
}

/// The integer instructions that compute with a float rounded to an integer,
/// and not with its bits.
BitVector findUsesOfRoundedFloats(const Program &Ptx) {
  BitVector IsRounded(Ptx.Registers), Uses(Ptx.Code.size());
  for (size_t Before = ~size_t{0};
       std::exchange(Before, IsRounded.count()) != IsRounded.count();)
    for (const auto [At, Step] : enumerate(Ptx.Code)) {
      if (!isArithmetic(Step.Does) || isFloat(Step.Of))
        continue;
      Uses[At] = isFloat(argumentType(Step)) ||
                 any_of(Step.Args, [&](const Operand &Each) {
                   return Each.isRegister() && IsRounded[Each.Value];
                 });
      if (Uses[At] && Step.Does != Op::Compare && Step.Result.isRegister())
        IsRounded.set(Step.Result.Value);
    }
  return Uses;
}

} // namespace

Coverage::Coverage(const Program &Ptx, const FlowGraph &Flow,
                   Strictness Compares, const Waivers &Waived)
    : Ptx(&Ptx), Flow(&Flow), Compares(Compares),
      WaivesBoundaries(Waived.Boundaries),
      Fusable(findFusable(Ptx).reset(Waived.FusedAlike)),
      FusionSeen(Ptx.Code.size()), IdleLimits(findIdleLimits(Ptx)),
      OnRoundedFloats(findUsesOfRoundedFloats(Ptx)), Real(Ptx.Code.size()),
      RealOrForced(Ptx.Code.size()) {}

bool Coverage::isSettled(uint32_t At, const InstructionFacts &Seen) const {
  if (IdleLimits[At])
    return true;
  if (!wentBothWays(Seen)) {
    // No input moves it, unless an input makes its loop longer.
    const bool IsSteady = !Seen.Stride || Seen.FewestVisits == Seen.MostVisits;
    return IsSteady &&
           (Seen.ConditionCame == history::Fixed ||
            (Seen.ConditionCame == history::PerThread && Seen.ByAllThreads));
  }
  const Instruction &Step = Ptx->Code[At];
  if (!Seen.IsUnmatched)
    return true;
  // A changed limit must have held back a value that led to a store.
  if (Step.Does != Op::Compare)
    return isFloat(Step.Of) || !is_contained(Seen.NearestBeforeStore, ~0ULL);
  if (isFloat(Step.Of))
    return Seen.ConditionCame == history::Fixed;
  if (!isOrdering(Step))
    return true;
  // It has changed, so it must have been tried on both sides of its boundary,
  // by threads that other conditions did not keep from storing.
  const uint64_t Apart = Seen.Nearest[0] + Seen.Nearest[1] + 1;
  return (Apart == 1 || Apart == Seen.Stride) && all_of(seq(2), [&](int Side) {
           return is_contained({Seen.Nearest[Side], uint64_t{~0ULL}},
                               Seen.NearestBeforeStore[Side]);
         });
}

bool Coverage::isNews(const Observer &Run) const {
  for (const auto [At, New] : enumerate(Run.Facts)) {
    if (!New.wasVisited())
      continue;
    const InstructionFacts &Old = Real[At];
    InstructionFacts Both = Old;
    Both.add(New);
    if (Both.Ran != Old.Ran || Both.GuardWent != Old.GuardWent ||
        Both.ConditionWent != Old.ConditionWent ||
        (isVisibleStore(Ptx->Code[At]) &&
         Both.NonZeroIndices != Old.NonZeroIndices) ||
        (New.WasInformative &&
         (Fusable[At]
              ? !FusionSeen[At]
              : !Old.WasInformative && isVisibleStore(Ptx->Code[At]))) ||
        (Ptx->Code[At].IsCondition &&
         (isSettled(At, Both) != isSettled(At, Old) ||
          (!isSettled(At, Old) && Both.IsUnmatched &&
           !isFloat(Ptx->Code[At].Of) &&
           count(Both.Nearest, 0) + count(Both.NearestBeforeStore, 0) >
               count(Old.Nearest, 0) + count(Old.NearestBeforeStore, 0)))))
      return true;
  }
  return false;
}

void Coverage::add(const Observer &Run, bool WasForced,
                   ArrayRef<InstructionFacts> AsCompiled) {
  for (const auto [At, Seen] : enumerate(AsCompiled))
    FusionSeen[At] = FusionSeen[At] || Seen.WasInformative;
  for (const auto [At, New] : enumerate(Run.Facts)) {
    RealOrForced[At].add(New);
    if (!WasForced)
      Real[At].add(New);
  }
}

void Coverage::replaceForcedRuns(const Coverage &Other) {
  RealOrForced = Other.RealOrForced;
  for (const auto [All, Own] : zip(RealOrForced, Real))
    All.add(Own);
}

bool Coverage::mayGo(uint32_t At, bool Passes) const {
  const InstructionFacts &Seen = RealOrForced[At];
  const bool Holds = Passes != Ptx->Code[At].GuardIsNegated;
  return Seen.GuardWent[Holds] || !Seen.GuardWent[!Holds] ||
         Seen.GuardCame > history::PerThread;
}

BitVector Coverage::required() const {
  BitVector Required = Flow->reachable(
      [&](uint32_t At, bool Passes) { return mayGo(At, Passes); });
  for (const auto [At, Step] : enumerate(Ptx->Code))
    if (!mayGo(At, /*Passes=*/true) ||
        is_contained({Op::Branch, Op::Jump, Op::Exit}, Step.Does))
      Required.reset(At);
  if (Compares == Strictness::OnlyFusion)
    Required &= Fusable;
  return Required;
}

std::vector<Gap> Coverage::gaps(uint8_t IndicesInUse) const {
  std::vector<Gap> Found;
  const BitVector Required = required();
  std::optional<uint32_t> LastStore;
  for (const uint32_t At : Required.set_bits()) {
    const Instruction &Step = Ptx->Code[At];
    const InstructionFacts &Seen = RealOrForced[At];
    if (isVisibleStore(Step) && Step.Where == Space::Generic) {
      LastStore = At;
      IndicesInUse &= ~Seen.NonZeroIndices;
    }
    const bool IsForceable =
        Real[At].Ran || Seen.ConditionCame > history::PerThread;
    if (isVisibleStore(Step) && !Seen.WasInformative)
      Found.push_back({Gap::Kind::Store, At});
    else if (!Seen.Ran && Compares != Strictness::OnlyFusion)
      Found.push_back({Gap::Kind::Instruction, At});
    else if (Step.IsCondition && IsForceable && !WaivesBoundaries &&
             Seen.TimesForced < timesToForce(Step, Seen) &&
             !isSettled(At, Real[At]))
      Found.push_back({Gap::Kind::Condition, At, Seen.IsUnmatched});
    else if (Fusable[At] && !FusionSeen[At])
      Found.push_back({Gap::Kind::Fusion, At});
  }
  if (LastStore && IndicesInUse)
    Found.push_back({Gap::Kind::Index, *LastStore});
  return Found;
}

/// The guards that real runs came to, whose other way leads to \p Wanted.
SmallVector<Goal> Coverage::entrancesTo(BitVector Wanted) const {
  BitVector Visited(Real.size());
  for (const auto [At, Seen] : enumerate(Real))
    Visited[At] = Seen.wasVisited();
  BitVector Unvisited = Wanted;
  const BitVector Leading = Flow->leadingTo(Unvisited.reset(Visited), Visited);
  SmallVector<Goal> Found;
  for (const uint32_t At : Visited.set_bits())
    for (const bool Passes : {false, true}) {
      const bool Holds = Passes != Ptx->Code[At].GuardIsNegated;
      if (Ptx->Code[At].Guard.exists() && !Real[At].GuardWent[Holds] &&
          mayGo(At, Passes) &&
          ((Passes && Wanted[At]) ||
           any_of(Flow->successors(At, Passes),
                  [&](uint32_t Next) { return Leading[Next]; })))
        Found.push_back({At, Holds});
    }
  return Found;
}

std::vector<Goal> Coverage::goals(bool ForEveryGap) const {
  BitVector Wanted = required();
  for (const auto [At, Step] : enumerate(Ptx->Code))
    if (Real[At].Ran || !(Fusable[At] || isVisibleStore(Step) ||
                          (ForEveryGap && !RealOrForced[At].Ran)))
      Wanted.reset(At);
  std::vector<Goal> Found;
  append_range(Found, entrancesTo(Wanted));
  for (const auto [At, Seen] : enumerate(Real))
    if (Compares != Strictness::OnlyFusion && Seen.Ran &&
        Ptx->Code[At].IsCondition && !isSettled(At, Seen) &&
        (Seen.IsUnmatched || Seen.ConditionCame < history::FloatData))
      Found.push_back({static_cast<uint32_t>(At)});
  return Found;
}

std::vector<Goal> Coverage::changedConditions() const {
  std::vector<Goal> Found;
  for (const auto [At, Seen] : enumerate(Real))
    if (Seen.IsUnmatched && Seen.ConditionCame > history::Fixed &&
        Seen.ConditionCame < history::FloatData)
      Found.push_back({static_cast<uint32_t>(At)});
  return Found;
}

std::map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>>
Coverage::integerConditionsByWitness() const {
  std::map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>> Found;
  for (const auto [At, Seen] : enumerate(Real))
    if (Compares == Strictness::EveryBit && !isFloat(Ptx->Code[At].Of) &&
        Seen.ConditionCame > history::PerThread && !Seen.Witnesses.empty())
      Found[{Seen.Witnesses.front().Input, Seen.Witnesses.front().Thread}]
          .push_back(At);
  return Found;
}

std::vector<Goal> Coverage::goalsForIndices(uint8_t IndicesInUse) const {
  std::vector<Goal> Found;
  for (const auto [At, Seen] : enumerate(Real))
    if (const uint8_t Lacking = IndicesInUse & ~Seen.NonZeroIndices;
        Lacking && Compares != Strictness::OnlyFusion && Seen.WasInformative &&
        isVisibleStore(Ptx->Code[At]))
      Found.push_back({.At = static_cast<uint32_t>(At), .Indices = Lacking});
  return Found;
}

std::vector<Witness> Coverage::startsForForcing() const {
  BitVector Wanted(Real.size());
  std::vector<Witness> Found;
  for (const Gap &Each : gaps())
    if (Each.Lacks != Gap::Kind::Fusion) {
      Wanted.set(Each.At);
      append_range(Found, Real[Each.At].Witnesses);
    }
  for (const Goal &Each : entrancesTo(Wanted))
    append_range(Found, Real[Each.At].Witnesses);
  return Found;
}

/// Those that are gaps, and those that decide a guard in front of one.
BitVector Coverage::conditionsNearGaps() const {
  BitVector Near(Real.size()), Deciding(Ptx->Registers);
  for (const Gap &Each : gaps())
    Near[Each.At] = Each.Lacks != Gap::Kind::Fusion;
  for (const Goal &Each : entrancesTo(Near))
    Deciding.set(Ptx->Code[Each.At].Guard.Value);
  // Code that only forcing has reached may use any earlier predicate.
  for (const auto [At, Step] : enumerate(Ptx->Code))
    if (Step.Guard.isRegister() && !Real[At].GuardWent[0] &&
        !Real[At].GuardWent[1] &&
        RealOrForced[At].GuardWent[0] != RealOrForced[At].GuardWent[1])
      Deciding.set(Step.Guard.Value);
  for (size_t Before = 0;
       std::exchange(Before, Deciding.count()) != Deciding.count();)
    for (const auto [At, Step] : enumerate(Ptx->Code)) {
      if (!Step.Result.isRegister() || !Deciding[Step.Result.Value])
        continue;
      Near[At] = Near[At] || Step.IsCondition;
      for (const Operand &Each : Step.Args)
        if (Each.isRegister() && !Step.IsCondition)
          Deciding.set(Each.Value);
    }
  return Near;
}

Forcing Coverage::forcing(ForcingPlan Plan) const {
  using Conditions = ForcingPlan::Conditions;
  Forcing Forces = {.OnRoundedFloats = OnRoundedFloats,
                    .Seed = Plan.Seed,
                    .CountsRepeats = Plan.Forces == Conditions::AllApart};
  const BitVector Near = conditionsNearGaps();
  for (const auto [At, Seen] : enumerate(Real)) {
    const bool IsPlanned = Plan.Forces >= (RealOrForced[At].IsUnmatched
                                               ? Conditions::All
                                               : Conditions::OfBothBuilds);
    // All conditions on floats are forced, since one copy of an unrolled test
    // may be settled while another is not.
    const Forcing::Mode Least =
        OnRoundedFloats[At] ? Forcing::Mode::Never : Forcing::Mode::IfOnFloats;
    Forces.Conditions.push_back(
        !IsPlanned || (Seen.Ran && (!Near[At] || isSettled(At, Seen))) ? Least
        : Seen.Ran ? Forcing::Mode::Always
                   : Forcing::Mode::IfVarying);
  }
  return Forces;
}

ResultsCheck::Coverage Coverage::figures() const {
  ResultsCheck::Coverage Counts;
  const BitVector Required = required();
  // One instruction of the PTX may have become several.
  std::optional<uint32_t> Previous;
  for (const uint32_t At : Required.set_bits()) {
    const Instruction &Step = Ptx->Code[At];
    if (std::exchange(Previous, Step.Origin) == Step.Origin)
      continue;
    ++Counts.Instructions;
    Counts.InstructionsReached += RealOrForced[At].Ran;
    Counts.InstructionsForced += RealOrForced[At].Ran && !Real[At].Ran;
    Counts.Stores += isVisibleStore(Step);
    Counts.StoresReached += isVisibleStore(Step) && RealOrForced[At].Ran;
  }
  return Counts;
}

} // namespace regtrim::emu
