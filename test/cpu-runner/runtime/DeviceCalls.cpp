#include "cpu-runner/DeviceCalls.h"

#include "Block.h"
#include "IndexVariables.h"
#include "RaceDetector.h"
#include "Report.h"

#include <cstddef>

using namespace cpu_runner;

unsigned cpuRunnerLane() { return Block::running().lane(); }

int cpuRunnerSyncBlock(bool Vote) {
  const Stop At{ThreadState::AtBlockBarrier, "__syncthreads", 0, Vote};
  return int(Block::running().wait(At, __builtin_frame_address(0)).Result);
}

void cpuRunnerSyncWarp(unsigned Mask) {
  const Stop At{ThreadState::AtWarpBarrier, "__syncwarp", Mask};
  Block::running().wait(At, __builtin_frame_address(0));
}

unsigned cpuRunnerActiveMask() {
  const Stop At{ThreadState::AtActiveMask, "__activemask"};
  return Block::running().wait(At, __builtin_frame_address(0)).Result;
}

void cpuRunnerExchange(const char *Name, unsigned Mask, uint64_t Value,
                       WarpValues *Result) {
  const Stop At{ThreadState::AtWarpExchange, Name, Mask, Value};
  *Result = Block::running().wait(At, __builtin_frame_address(0)).Received;
}

void cpuRunnerBeginAtomic() { Block::running().setInAtomic(true); }
void cpuRunnerEndAtomic() { Block::running().setInAtomic(false); }

void cpuRunnerTrap() {
  fail("__trap called by %s at %s",
       Block::running().currentThreadName().c_str(),
       sourceLocation(__builtin_return_address(0)).c_str());
}

// driver/inline_ptx.py inserts the calls to these two.

extern "C" void cpuRunnerExit() { Block::running().exitThread(); }

extern "C" unsigned cpuRunnerSpecialRegister(unsigned Number) {
  const unsigned Values[] = {threadIdx.x, threadIdx.y, threadIdx.z,
                             Block::running().lane()};
  return Values[Number];
}

// driver/access_hooks.py inserts the calls to these two.

extern "C" void cpuRunnerDidRead(const void *Address, size_t Bytes) {
  Block::running().noteAccess(AccessKind::Read, Address, Bytes,
                              __builtin_return_address(0));
}

extern "C" void cpuRunnerDidWrite(const void *Address, size_t Bytes) {
  Block::running().noteAccess(AccessKind::Write, Address, Bytes,
                              __builtin_return_address(0));
}
