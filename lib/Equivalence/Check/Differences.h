// Compares what two runs stored, and puts a difference into words.
#pragma once

#include "../Run/Outcome.h"
#include "regtrim/Core/ResultsCheck.h"

namespace regtrim::emu {

/// One word of memory. A run that did not store to it has null.
struct WordPair {
  const StoredWord *First = nullptr, *Second = nullptr;
  const StoredWord &either() const { return First ? *First : *Second; }
};

struct Differences {
  std::optional<WordPair> InBits; ///< The earliest.
  std::optional<WordPair>
      InHistory; ///< The bits are equal, but not how they came about.
  bool InMessages = false, InSynchronisation = false;

  bool inResults() const { return InBits || InMessages; }
  bool inAnything() const {
    return inResults() || InHistory || InSynchronisation;
  }
};

/// \p First is a run of PTX. Histories and synchronisation are compared only if
/// \p Second is too.
Differences compareRuns(const Outcome &First, const Outcome &Second,
                        bool SecondIsPtx, const InputMemory &Given);

/// The innermost line of the user's that an instruction comes from, if any.
Location locate(const Program &Code, uint32_t At);
/// ` at line 12`, or failing that the instruction itself.
std::string atPlaceOf(const Program &Code, uint32_t At);
/// What the kernel does, as in `has a race`.
const char *describe(Hazard Which);

struct PtxRun {
  const Program &Ptx;
  const Outcome &Did;
};
/// Finds a store instruction whose values are mostly not even close.
Differences compareLoosely(PtxRun First, PtxRun Second);

ResultsCheck::Store describeStore(WordPair Word, PtxRun Before, PtxRun After,
                                  const InputMemory &Given);

} // namespace regtrim::emu
