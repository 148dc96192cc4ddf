// What one run of a block did.
#pragma once

#include "Input.h"
#include "regtrim/Core/ResultsCheck.h"

namespace regtrim::emu {

/// What a correct program never does. A made-up input may well cause it.
enum class Hazard : uint8_t {
  SharedRace,
  GlobalRace,
  UninitialisedUse,
  OutsideArray,
  Misaligned,
  DivisionByZero,
  OverflowInAddress,
  WriteToReadOnly,
};

struct Event {
  uint32_t At = 0; ///< The instruction.
  uint32_t Thread = 0;
};

/// Thirty-two aligned bits of global memory, of which some were stored to.
struct StoredWord {
  uint64_t Address = 0;
  uint32_t Bits = 0, Mask = 0;
  History Came = history::Fixed;
  /// Of the floats that were added atomically, in whatever order; 0 if none.
  uint64_t Addends = 0;
  Event Last;
  uint64_t Time = 0;
};

enum class Ending : uint8_t { Finished, OverBudget, NotModelled, Stuck };

struct Outcome {
  Ending Ends = Ending::Finished;
  uint32_t EndsAt = 0;
  uint64_t Work = 0; ///< Roughly, the instructions run by all threads.
  ResultsCheck::Counts Executed;   ///< In instructions of the PTX or the SASS.
  std::vector<StoredWord> Stores;  ///< In the order of their addresses.
  std::map<Hazard, Event> Hazards; ///< The first of each kind.
  uint64_t RacingAccesses = 0;
  /// A hash of what each thread left in its local arrays, in whatever order.
  uint64_t LocalContents = 0;
  uint64_t DynamicSharedEnd = 0; ///< Past the last byte that was accessed.
  /// For each thread, a hash of what it printed and of whether it trapped.
  std::vector<uint64_t> Messages;
  /// Likewise of its barriers, fences, and volatile and atomic accesses.
  std::vector<uint64_t> Synchronisation;
  /// Barriers of the whole block that came before any of those. They are left
  /// out of the hashes, since adding one does no harm.
  uint64_t PlainBarriers = 0;
  /// The functions and arguments of approximate instructions, and where they
  /// are. PTX lists only those whose argument a compiler could work out.
  std::map<uint64_t, uint32_t> Approximations;
};

} // namespace regtrim::emu
