// Finds conflicting accesses by two threads of a block that no barrier
// separates, whatever order the threads happened to run in.
#ifndef CPU_RUNNER_RACEDETECTOR_H
#define CPU_RUNNER_RACEDETECTOR_H

#include "cpu-runner/DeviceCalls.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace cpu_runner {

enum class AccessKind : uint8_t { Read, Write, Atomic };

class RaceDetector {
public:
  explicit RaceDetector(unsigned Threads) : Clocks(Threads) {}

  /// Checks an access that has just happened, and ends the program on a race.
  void check(AccessKind Kind, const std::byte *Address, size_t Bytes,
             unsigned Thread, void *Site);

  void syncBlock() { Words.clear(); }
  void syncWarp(unsigned FirstThread, unsigned Lanes);

private:
  static constexpr size_t WordBytes = 8;

  struct Access {
    void *Site;
    unsigned Thread;
    /// How many warp barriers the thread had passed.
    unsigned Epoch;
    /// One bit for each byte of the word.
    unsigned ByteMask;
    AccessKind Kind;
  };

  /// What has happened to an aligned word since the last block barrier.
  struct Word {
    /// Includes atomics, which conflict only with plain writes.
    std::vector<Access> Reads;
    /// The writes of the current value. Several threads may store the same one.
    std::vector<Access> Writes;
    std::array<std::byte, WordBytes> Value{};
    unsigned KnownBytes = 0;
  };

  /// For each lane of a thread's warp, the first epoch not ordered before it.
  using Clock = std::array<unsigned, WarpSize>;

  bool isOrdered(const Access &Earlier, const Access &Later) const;
  void read(Word &W, const Access &New) const;
  void write(Word &W, const Access &New, unsigned ChangedBytes) const;
  [[noreturn]] static void report(const Access &Earlier, const Access &Later);

  std::unordered_map<uintptr_t, Word> Words;
  std::vector<Clock> Clocks;
};

} // namespace cpu_runner

#endif
