#include "Block.h"

#include "IndexVariables.h"
#include "Lanes.h"
#include "Poison.h"
#include "Report.h"

#include <bit>
#include <deque>

using namespace cpu_runner;

/// Ends the turn of a thread that spins while it waits for another.
static constexpr unsigned AccessesPerTurn = 4096;

/// Kept for the whole program, because mapping stacks is slow.
static std::deque<Fiber> &fibers() {
  static std::deque<Fiber> Fibers;
  return Fibers;
}

static unsigned firstOfWarp(unsigned Index) { return Index - Index % WarpSize; }

static bool isAtWarpCollective(const Stop &At) {
  return At.State == ThreadState::AtWarpBarrier ||
         At.State == ThreadState::AtWarpExchange;
}

Block::Block(const Kernel &K, void **Arguments, unsigned ThreadCount)
    : K(K), Arguments(Arguments), Threads(ThreadCount), Races(ThreadCount) {
  while (fibers().size() < ThreadCount)
    fibers().emplace_back(threadBody);
}

void Block::threadBody() {
  if (setjmp(Running->Threads[Running->Current].End) == 0)
    Running->K.Entry(Running->Arguments);
  Running->Threads[Running->Current].At = {ThreadState::Exited, {}};
}

void Block::exitThread() { std::longjmp(Threads[Current].End, 1); }

void Block::run() {
  Running = this;
  for (Thread &T : Threads)
    T.At = {};
  Races.syncBlock();
  // __activemask waits until nothing else can run, to gather the most lanes.
  while (runReadyThreads() || releaseActiveMasks() || releaseBlockBarrier())
    releaseWarpCollectives();
  failIfStuck();
  Running = nullptr;
}

const Thread &Block::wait(const Stop &At, void *Frame) {
  Thread &Self = Threads[Current];
  Fiber &Own = fibers()[Current];
  Self.At = At;
  Self.Path = Own.callPath(Frame);
  if (isAtWarpCollective(At) && !(At.Mask >> lane() & 1))
    fail("mask 0x%08x leaves out the calling lane\n  %s", At.Mask,
         describe(Current).c_str());
  Own.suspend();
  return Self;
}

void Block::noteAccess(AccessKind Kind, const void *Address, size_t Bytes,
                       void *Site) {
  Fiber &Own = fibers()[Current];
  if (Own.isOnStack(Address))
    return;
  Races.check(InAtomic ? AccessKind::Atomic : Kind,
              static_cast<const std::byte *>(Address), Bytes, Current, Site);
  // An atomic ends with its write, after which another thread may run.
  const bool Indivisible = InAtomic && Kind == AccessKind::Read;
  if (++AccessesThisTurn >= AccessesPerTurn && !Indivisible) {
    InAtomic = false;
    Own.suspend();
  }
}

std::string Block::currentThreadName() const { return threadName(Current); }

bool Block::runReadyThreads() {
  bool Ran = false;
  for (Current = 0; Current != Threads.size(); ++Current) {
    if (Threads[Current].At.State != ThreadState::Ready)
      continue;
    threadIdx = threadIndex(Current);
    AccessesThisTurn = 0;
    fibers()[Current].resume();
    Ran = true;
  }
  return Ran;
}

template <class Predicate>
unsigned Block::lanesWhere(unsigned Index, Predicate Test) const {
  const unsigned First = firstOfWarp(Index);
  unsigned Lanes = 0;
  for (unsigned Lane = 0; Lane != WarpSize && First + Lane != Threads.size();
       ++Lane)
    Lanes |= unsigned(Test(Threads[First + Lane])) << Lane;
  return Lanes;
}

/// Lanes may meet at different calls, if the collective and mask are the same.
unsigned Block::missingLanes(unsigned Index) const {
  const Stop &At = Threads[Index].At;
  return At.Mask & lanesWhere(Index, [&](const Thread &T) {
           return T.At.Name != At.Name || T.At.Mask != At.Mask;
         });
}

void Block::releaseWarpCollectives() {
  for (unsigned Index = 0; Index != Threads.size(); ++Index) {
    const Stop At = Threads[Index].At;
    if (!isAtWarpCollective(At) || missingLanes(Index) != 0)
      continue;
    const unsigned First = firstOfWarp(Index);
    WarpValues Values{};
    poison(Values.ByLane, sizeof(Values.ByLane));
    Values.Participants =
        At.Mask & lanesWhere(Index, [](const Thread &) { return true; });
    forEachLane(Values.Participants, [&](unsigned Lane) {
      Values.ByLane[Lane] = Threads[First + Lane].At.Value;
    });
    forEachLane(Values.Participants, [&](unsigned Lane) {
      Threads[First + Lane].Received = Values;
      Threads[First + Lane].At = {};
    });
    // Shuffles and votes do not order memory accesses.
    if (At.State == ThreadState::AtWarpBarrier)
      Races.syncWarp(First, Values.Participants);
  }
}

bool Block::releaseActiveMasks() {
  bool Released = false;
  for (unsigned Index = 0; Index != Threads.size(); ++Index) {
    if (Threads[Index].At.State != ThreadState::AtActiveMask)
      continue;
    const unsigned Active = lanesWhere(Index, [&](const Thread &T) {
      return T.At.State == ThreadState::AtActiveMask &&
             T.Path == Threads[Index].Path;
    });
    forEachLane(Active, [&](unsigned Lane) {
      Threads[firstOfWarp(Index) + Lane].Result = Active;
      Threads[firstOfWarp(Index) + Lane].At = {};
    });
    Released = true;
  }
  return Released;
}

bool Block::releaseBlockBarrier() {
  std::vector<unsigned> Waiting;
  unsigned Votes = 0;
  for (unsigned Index = 0; Index != Threads.size(); ++Index) {
    const Thread &T = Threads[Index];
    if (T.At.State == ThreadState::Exited)
      continue;
    if (T.At.State != ThreadState::AtBlockBarrier)
      return false;
    if (!Waiting.empty() && T.Path != Threads[Waiting.front()].Path)
      fail("divergent barrier\n  %s\n  %s", describe(Waiting.front()).c_str(),
           describe(Index).c_str());
    Waiting.push_back(Index);
    Votes += T.At.Value;
  }
  for (const unsigned Index : Waiting) {
    Threads[Index].Result = Votes;
    Threads[Index].At = {};
  }
  Races.syncBlock();
  return !Waiting.empty();
}

/// A block barrier can be held up only by a thread at a warp collective.
void Block::failIfStuck() const {
  for (unsigned Index = 0; Index != Threads.size(); ++Index) {
    if (!isAtWarpCollective(Threads[Index].At))
      continue;
    const unsigned Missing = missingLanes(Index);
    fail("deadlock: lanes 0x%08x never reach a warp collective that names "
         "them\n  %s\n  %s",
         Missing, describe(Index).c_str(),
         describe(firstOfWarp(Index) + std::countr_zero(Missing)).c_str());
  }
}

std::string Block::describe(unsigned Index) const {
  const Thread &T = Threads[Index];
  if (T.At.State == ThreadState::Exited)
    return threadName(Index) + " has exited";
  std::string Text = threadName(Index) + " waits in " + std::string(T.At.Name) +
                     " at " + sourceLocation(T.Path.front());
  // The path ends with the kernel's entry function, threadBody and the fiber.
  constexpr size_t RuntimeFrames = 3;
  for (size_t Frame = 1; Frame + RuntimeFrames < T.Path.size(); ++Frame)
    Text += "\n    called from " + sourceLocation(T.Path[Frame]);
  return Text;
}
