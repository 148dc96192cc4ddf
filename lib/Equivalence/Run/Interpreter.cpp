// Decides which threads run next. Warps take turns between barriers. In a warp,
// each lane has its own place in the code, and those that are furthest behind
// run together, so lanes that a branch parted meet again as they do on a GPU.
#include "Interpreter.h"

#include "Warp.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

/// What one instruction costs whatever its lanes, in the units of
/// Outcome::Work.
constexpr uint64_t WorkPerInstruction = 6;
/// These keep a run under a few hundred megabytes.
constexpr size_t MostCells = 600'000, MostSums = 2'500'000;
constexpr size_t MostRegisterBytes = 300 << 20;
constexpr unsigned BarrierCount = 16;

struct WarpProgress {
  std::unique_ptr<Warp> Registers; ///< Only while it has threads left.
  std::array<uint32_t, WarpLanes> Next = {};
  uint32_t Alive = 0, AtWarpSync = 0, AtBarrier = 0;

  uint32_t runnable() const { return Alive & ~AtWarpSync & ~AtBarrier; }
};

struct Barrier {
  uint32_t Arrived = 0, Expected = 0, Holding = 0;
};

class Scheduler {
public:
  Scheduler(const Program &Code, InputMemory &Given, const RunOptions &Options,
            Outcome &Result)
      : Block{.Code = Code,
              .Shape = Given.Given.Shape,
              .Options = Options,
              .Result = Result,
              .Space = {Code, Given, Options.ZeroVariables,
                        Options.Ptx.has_value(), Result}},
        Warps(divideCeil(volume(Block.Shape.Block), WarpLanes)) {
    assert(Block.Shape.FirstThread + Block.Shape.Threads <=
           volume(Block.Shape.Block));
    for (const uint32_t Number : seq(Block.Shape.Threads)) {
      const uint32_t Thread = Block.Shape.FirstThread + Number;
      Warps[Thread / WarpLanes].Alive |= 1U << Thread % WarpLanes;
    }
    Result.Messages.resize(Warps.size() * WarpLanes);
    Result.Synchronisation.resize(Warps.size() * WarpLanes);
  }

  void run() {
    do {
      for (const size_t Turn : seq(Warps.size()))
        if (!runWarp(Block.Options.IsReversed ? Warps.size() - 1 - Turn : Turn))
          return;
    } while (releaseBarriers());
    for (const WarpProgress &Each : Warps)
      if (Each.Alive)
        return (void)stop(Ending::Stuck, Each.Next[countr_zero(Each.Alive)]);
    Block.Space.listStores();
  }

private:
  bool stop(Ending Why, uint32_t At) {
    Block.Result.Ends = Why;
    Block.Result.EndsAt = std::min<size_t>(At, Block.Code.Code.size() - 1);
    return false;
  }

  /// Until all its threads have exited or wait. False if the run must end.
  bool runWarp(size_t Number) {
    WarpProgress &Of = Warps[Number];
    if (Of.Alive && !Of.Registers) {
      if (++LiveWarps * Block.Code.Registers * WarpLanes * 8 >
          MostRegisterBytes)
        return stop(Ending::OverBudget, 0);
      Of.Registers = std::make_unique<Warp>(Block, Number);
    }
    while (Of.runnable() || releaseStrays(Of)) {
      uint32_t At = ~0U, Others = ~0U, Mask = 0;
      forEachLane(Of.runnable(),
                  [&](unsigned Lane) { At = std::min(At, Of.Next[Lane]); });
      forEachLane(Of.runnable(), [&](unsigned Lane) {
        if (Of.Next[Lane] == At)
          Mask |= 1U << Lane;
        else
          Others = std::min(Others, Of.Next[Lane]);
      });
      if (!runTogether(Of, Mask, At, Others))
        return false;
    }
    if (!Of.Alive && Of.Registers) {
      Of.Registers.reset();
      --LiveWarps;
    }
    return true;
  }

  /// Up to the next change of course, or to where \p Others wait.
  bool runTogether(WarpProgress &Of, uint32_t Mask, uint32_t At,
                   uint32_t Others) {
    const std::vector<Instruction> &Code = Block.Code.Code;
    const RunOptions &Options = Block.Options;
    const uint64_t Work = WorkPerInstruction + popcount(Mask);
    for (; At < Others; ++At) {
      if (At >= Code.size())
        return stop(Ending::Stuck, At);
      Block.Result.Work += Work;
      if (Block.Result.Work > Options.MostWork ||
          Block.Space.size() > MostCells ||
          (Options.Sums && Options.Sums->size() > MostSums))
        return stop(Ending::OverBudget, At);
      if (!At || Code[At].Origin != Code[At - 1].Origin)
        Block.Result.Executed.Instructions += popcount(Mask);
      const uint32_t Passing = Of.Registers->applyGuard(At, Mask);
      if (!Passing)
        continue;
      if (Code[At].Does < Op::LeaveMask || Code[At].Does == Op::Print) {
        Of.Registers->execute(At, Passing);
        continue;
      }
      forEachLane(Mask, [&](unsigned Lane) { Of.Next[Lane] = At + 1; });
      return changeCourse(Of, At, Passing);
    }
    forEachLane(Mask, [&](unsigned Lane) { Of.Next[Lane] = At; });
    return true;
  }

  void note(std::vector<uint64_t> &Hashes, const WarpProgress &Of,
            uint32_t Mask, const Instruction &Step) {
    forEachLane(Mask, [&](unsigned Lane) {
      uint64_t &Hash = Hashes[Of.Registers->threadOf(Lane)];
      Hash = mix(Hash + static_cast<uint64_t>(Step.Does), Step.Offset);
    });
  }

  bool changeCourse(WarpProgress &Of, uint32_t At, uint32_t Mask) {
    const Instruction &Step = Block.Code.Code[At];
    Warp &Lanes = *Of.Registers;
    switch (Step.Does) {
    case Op::Branch:
      forEachLane(Mask, [&](unsigned Lane) { Of.Next[Lane] = Step.Target; });
      return true;
    case Op::Jump:
      forEachLane(Mask, [&](unsigned Lane) {
        const auto Found = Block.Code.JumpTargets.find(
            Lanes.read(Step.Args[0], Lane) + Step.Offset);
        Of.Next[Lane] =
            Found == Block.Code.JumpTargets.end() ? ~1U : Found->second;
      });
      return true;
    case Op::Trap:
      note(Block.Result.Messages, Of, Mask, Step);
      [[fallthrough]];
    case Op::Exit:
      Of.Alive &= ~Mask;
      break;
    case Op::LeaveMask:
      forEachLane(~0U, [&](unsigned Lane) {
        Lanes.write(Step.Result, Lane, {Lanes.read(Step.Result, Lane) & ~Mask});
      });
      break;
    case Op::WarpSync:
      Of.AtWarpSync |= Mask;
      break;
    case Op::Barrier:
      Of.AtBarrier |= Mask;
      [[fallthrough]];
    case Op::Arrive:
      forEachLane(Mask, [&](unsigned Lane) {
        Barrier &Which =
            Barriers[Lanes.read(Step.Args[0], Lane) % BarrierCount];
        ++Which.Arrived;
        Which.Expected = Lanes.read(Step.Args[1], Lane);
        Which.Holding += Lanes.read(Step.Args[2], Lane) != 0;
      });
      // A thread that waits is noted when it is released.
      if (Step.Does == Op::Barrier)
        return true;
      [[fallthrough]];
    case Op::Fence:
      note(Block.Result.Synchronisation, Of, Mask, Step);
      return true;
    default:
      return stop(Ending::NotModelled, At);
    }
    releaseWarpSyncs(Of);
    return true;
  }

  /// The living lanes that a waiting lane waits for.
  uint32_t awaitedBy(const WarpProgress &Of, unsigned Lane) const {
    return Of.Alive &
           Of.Registers->read(Block.Code.Code[Of.Next[Lane] - 1].Args[0], Lane);
  }

  void releaseWarpSyncs(WarpProgress &Of) {
    for (uint32_t Left = Of.AtWarpSync; Left;) {
      const unsigned First = countr_zero(Left);
      uint32_t Here = 0, Ready = 0;
      forEachLane(Left, [&](unsigned Lane) {
        Here |= static_cast<uint32_t>(Of.Next[Lane] == Of.Next[First]) << Lane;
      });
      forEachLane(Here, [&](unsigned Lane) {
        Ready |= static_cast<uint32_t>(!(awaitedBy(Of, Lane) & ~Here)) << Lane;
      });
      Of.Registers->Phase += Ready != 0;
      Of.AtWarpSync &= ~Ready;
      Left &= ~Here;
    }
  }

  /// Lanes may also wait for each other at different instructions.
  bool releaseStrays(WarpProgress &Of) {
    uint32_t Ready = 0;
    forEachLane(Of.AtWarpSync, [&](unsigned Lane) {
      Ready |= static_cast<uint32_t>(!(awaitedBy(Of, Lane) & ~Of.AtWarpSync))
               << Lane;
    });
    if (Ready)
      ++Of.Registers->Phase;
    Of.AtWarpSync &= ~Ready;
    return Ready;
  }

  /// Whether every thread waits at one barrier, having synchronised in no other
  /// way so far.
  bool isAtPlainBarrier() const {
    SmallVector<uint32_t> Places;
    for (const WarpProgress &Each : Warps)
      forEachLane(Each.AtBarrier,
                  [&](unsigned Lane) { Places.push_back(Each.Next[Lane]); });
    return Places.size() == Block.Shape.Threads && all_equal(Places) &&
           none_of(Block.Result.Synchronisation, std::identity());
  }

  bool releaseBarriers() {
    uint32_t Alive = 0;
    for (const WarpProgress &Each : Warps)
      Alive += popcount(Each.Alive);
    bool Released = false;
    for (const auto [Number, Which] : enumerate(Barriers)) {
      if (!Which.Arrived ||
          Which.Arrived <
              (Which.Expected ? std::min(Which.Expected, Alive) : Alive))
        continue;
      const bool IsPlain = Which.Arrived == Alive && isAtPlainBarrier();
      Block.Result.PlainBarriers += IsPlain;
      for (WarpProgress &Each : Warps)
        forEachLane(Each.AtBarrier, [&](unsigned Lane) {
          const Instruction &Step = Block.Code.Code[Each.Next[Lane] - 1];
          if (Each.Registers->read(Step.Args[0], Lane) % BarrierCount != Number)
            return;
          Each.AtBarrier &= ~(1U << Lane);
          if (!IsPlain)
            note(Block.Result.Synchronisation, Each, 1U << Lane, Step);
          Each.Registers->write(
              Step.Result, Lane,
              {Which.Holding, {history::Varies, history::Varies}});
        });
      Which = {};
      Released = true;
    }
    Block.Phase += Released;
    return Released;
  }

  BlockState Block;
  std::vector<WarpProgress> Warps;
  size_t LiveWarps = 0;
  std::array<Barrier, BarrierCount> Barriers;
};

} // namespace

Outcome runBlock(const Program &Code, InputMemory &Given,
                 const RunOptions &Options) {
  assert(!Code.Code.empty() && (Options.Sums || !Options.Guide));
  Outcome Result;
  Scheduler(Code, Given, Options, Result).run();
  return Result;
}

} // namespace regtrim::emu
