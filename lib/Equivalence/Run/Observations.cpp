// Records which ways conditions go, and forces them when asked to.
#include "Observations.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace llvm;

namespace regtrim::emu {
namespace {

constexpr size_t MostWitnesses = 4;

uint8_t mirrored(uint8_t Accepts) {
  return (Accepts & (Equal | Unordered)) | (Accepts & Less ? Greater : 0) |
         (Accepts & Greater ? Less : 0);
}

uint64_t floatKey(uint64_t A, uint64_t B, uint8_t Accepts, Type Of) {
  if (isNaN(A, Of) || isNaN(B, Of))
    return 0;
  if (Accepts & Unordered)
    Accepts ^= Less | Equal | Greater | Unordered;
  if (magnitudeOf(A, Of) > magnitudeOf(B, Of)) {
    std::swap(A, B);
    Accepts = mirrored(Accepts);
  }
  const bool SignsDiffer = magnitudeOf(A, Of) && (A ^ B) & signBit(Of);
  if (magnitudeOf(B, Of) && B & signBit(Of))
    Accepts = mirrored(Accepts);
  return mix(mix(magnitudeOf(A, Of), magnitudeOf(B, Of)),
             2 * Accepts + SignsDiffer);
}

/// The sum of the two sides. It is the same for `x > 0` and `x < 1`, since a
/// constant counts as the least x that is above the boundary.
uint32_t sumAtBoundary(const Instruction &Step, Value A, Value B) {
  const bool FirstIsFixed = A.Came.whole() == history::Fixed;
  if (!isOrdering(Step) || FirstIsFixed == (B.Came.whole() == history::Fixed))
    return A.Bits + B.Bits;
  const uint8_t Accepts = FirstIsFixed ? mirrored(Step.Accepts) : Step.Accepts;
  return A.Bits + B.Bits + (!(Accepts & Equal) == !(Accepts & Less));
}

void addWitness(InstructionFacts &To, Witness New) {
  auto &All = To.Witnesses;
  if (All.size() == MostWitnesses)
    All.pop_back();
  All.insert(partition_point(All,
                             [&](Witness Each) {
                               return std::pair(!Each.WentOnToStore,
                                                Each.Work) <
                                      std::pair(!New.WentOnToStore, New.Work);
                             }),
             New);
}

void addKey(InstructionFacts &To, bool Side, uint64_t Key) {
  uint64_t &Nearest = To.Nearest[Side];
  if (To.ConditionWent[Side] && To.Stride != 1)
    To.Stride = std::gcd(To.Stride, AbsoluteDifference(Key, Nearest));
  Nearest = std::min(Nearest, Key);
  To.ConditionWent[Side] = true;
}

} // namespace

Comparison describeComparison(const Instruction &Step, uint64_t A, uint64_t B) {
  const Relation Found = relate(Step, A, B);
  const bool Chooses = Step.Does != Op::Compare;
  const bool Holds = Found & (Chooses ? uint8_t{Less} : Step.Accepts);
  if (isFloat(Step.Of))
    return {Holds, floatKey(A, B, Step.Accepts, Step.Of)};
  A = extend(A, Step.Of), B = extend(B, Step.Of);
  const uint64_t Apart = Found == Less ? B - A : A - B;
  // Equal values are on one side of an ordering; the other side starts at 1.
  const bool WithEqual = Holds == static_cast<bool>(Step.Accepts & Equal);
  return {Holds, isOrdering(Step) && !WithEqual ? Apart - 1 : Apart};
}

void InstructionFacts::add(const InstructionFacts &Later) {
  Ran |= Later.Ran;
  WasInformative |= Later.WasInformative;
  NonZeroIndices |= Later.NonZeroIndices;
  for (const bool Side : {false, true}) {
    GuardWent[Side] |= Later.GuardWent[Side];
    NearestBeforeStore[Side] =
        std::min(NearestBeforeStore[Side], Later.NearestBeforeStore[Side]);
    if (Later.ConditionWent[Side])
      addKey(*this, Side, Later.Nearest[Side]);
  }
  Stride = std::gcd(Stride, Later.Stride);
  GuardCame = std::max(GuardCame, Later.GuardCame);
  ConditionCame = std::max(ConditionCame, Later.ConditionCame);
  IsUnmatched |= Later.IsUnmatched;
  TimesForced += Later.TimesForced;
  ByAllThreads |= Later.ByAllThreads;
  FewestVisits = std::min(FewestVisits, Later.FewestVisits);
  MostVisits = std::max(MostVisits, Later.MostVisits);
  for (const Witness Each : Later.Witnesses)
    addWitness(*this, Each);
}

Observer::Observer(const Program &Code, const Launch &Shape,
                   const Forcing *Forces)
    : Facts(Code.Code.size()), Shape(Shape), Forces(Forces),
      NonZeroIndices(volume(Shape.Block)), LastStore(volume(Shape.Block)) {
  for (const uint32_t Thread :
       seq(Shape.FirstThread, Shape.FirstThread + Shape.Threads))
    for (const uint32_t Register : seq<uint32_t>(BlockDim))
      NonZeroIndices[Thread] |= (Shape.registerValue(Register, Thread) != 0)
                                << Register;
}

void Observer::noteStore(Event By, bool IsLocal) {
  if (!IsLocal)
    LastStore[By.Thread] = Evaluations.size();
  InstructionFacts &Here = Facts[By.At];
  Here.NonZeroIndices |= NonZeroIndices[By.Thread];
  if (!std::exchange(Here.WasInformative, true))
    Here.Witnesses.assign({{.Thread = By.Thread}});
}

void Observer::noteGuard(Event By, bool Holds, History Came) {
  InstructionFacts &Here = Facts[By.At];
  Here.GuardWent[Holds] = true;
  Here.GuardCame = std::max(Here.GuardCame, std::min(Came, history::Varies));
  if (Here.Witnesses.empty())
    addWitness(Here, {.Thread = By.Thread});
}

void Observer::noteCondition(const Instruction &Step, Event By, Value A,
                             Value B, Value &Result) {
  InstructionFacts &Here = Facts[By.At];
  const History Came = std::max(A.Came.derived(), B.Came.derived());
  // A compiler may test a value early, before it knows that it is needed.
  if (Came == history::Undefined)
    return;
  const Comparison Made = describeComparison(Step, A.Bits, B.Bits);
  if (Made.Key < std::min(Here.Nearest[0], Here.Nearest[1]) ||
      Here.Witnesses.empty())
    Here.Witnesses.assign({{.Thread = By.Thread}});
  addKey(Here, Made.Holds, Made.Key);
  Here.ConditionCame =
      std::max(Here.ConditionCame, std::min(Came, history::FloatData));
  const uint64_t Key =
      mix(Made.Key, 2 * By.Thread + (!isFloat(Step.Of) && isOrdering(Step)));
  // Small distances coincide too easily to show that a condition is unchanged.
  // What is a constant in one build may be hidden in the other.
  std::array<uint64_t, 2> Own = {Key, Key};
  if (!isFloat(Step.Of))
    Own = {mix(Key, Lo_32(A.Bits + B.Bits)),
           mix(Key, sumAtBoundary(Step, A, B) + (1ULL << 32))};
  Identities.insert_range(Own);
  Evaluations.push_back({By, Made, Own});
  if (!Forces)
    return;

  const uint32_t Repeats = TimesCompared[Key]++;
  const Forcing::Mode Mode = Forces->Conditions[By.At];
  if (Mode == Forcing::Mode::Never ||
      (Mode == Forcing::Mode::IfOnFloats && Came < history::FloatData) ||
      (Mode == Forcing::Mode::IfVarying && Came <= history::PerThread))
    return;
  Result.Came.Low = Result.Came.High =
      std::max(Result.Came.whole(), history::Varies);
  // Some threads force often, to get deep. Others seldom, to get far.
  const uint64_t OneIn = 2ULL << (By.Thread + Forces->Seed) % 5;
  if (mix(Key + (Forces->CountsRepeats ? Repeats : 0), Forces->Seed) % OneIn)
    return;
  ++Here.TimesForced;
  if (Came < history::FloatData || Forces->CountsRepeats ||
      Forces->OnRoundedFloats[By.At])
    ForcedByChoice.insert(mix(Key, Forces->CountsRepeats ? Repeats : 0));
  Result.Bits = Step.Does == Op::Compare
                    ? !Result.Bits
                    : extend(A.Bits ^ B.Bits ^ Result.Bits, Step.Of);
}

void Observer::noteClamp(const Instruction &Step, uint32_t At, Value A,
                         Value B) {
  if (A.Came.whole() == history::Fixed)
    std::swap(A, B);
  if (B.Came.whole() == history::Fixed && A.Came.whole() >= history::Varies &&
      A.Came.whole() != history::Undefined)
    FloatLimits.try_emplace({Step.Does, Step.Of, magnitudeOf(B.Bits, Step.Of)},
                            At);
}

void Observer::noteVisit(uint32_t At, uint32_t Warp, uint32_t LaneMask) {
  Visits &SoFar = VisitsByWarp[{At, Warp}];
  SoFar.LaneMask |= LaneMask;
  ++SoFar.Count;
}

void Observer::finish(const Observer &Other, uint32_t InputNumber,
                      uint64_t Work) {
  for (const auto [Number, Each] : enumerate(Evaluations)) {
    InstructionFacts &Here = Facts[Each.By.At];
    Here.IsUnmatched =
        Here.IsUnmatched || none_of(Each.Identities, [&](uint64_t One) {
          return Other.Identities.contains(One);
        });
    auto &Nearest = Here.NearestBeforeStore;
    if (Number >= LastStore[Each.By.Thread])
      continue;
    if (Each.Made.Key < std::min(Nearest[0], Nearest[1]))
      Here.Witnesses.assign(
          {{.Thread = Each.By.Thread, .WentOnToStore = true}});
    Nearest[Each.Made.Holds] =
        std::min(Nearest[Each.Made.Holds], Each.Made.Key);
  }
  DenseMap<uint32_t, uint32_t> Threads;
  for (const auto &[Place, Seen] : VisitsByWarp) {
    InstructionFacts &Here = Facts[Place.first];
    Here.FewestVisits = Here.MostVisits = std::max(Here.MostVisits, Seen.Count);
    Here.ByAllThreads = (Threads[Place.first] += popcount(Seen.LaneMask)) ==
                        volume(Shape.Block);
  }
  for (InstructionFacts &Each : Facts)
    for (Witness &Saw : Each.Witnesses)
      std::tie(Saw.Input, Saw.Work) = std::pair(InputNumber, Work);
}

} // namespace regtrim::emu
