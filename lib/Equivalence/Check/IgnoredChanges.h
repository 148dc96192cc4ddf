// Finds large changes to an input that only one build's test notices.
// `q == 3` and `(short)q == 3` agree on every small q, and on nearly every
// large one. Adding 65536 to q shows that they are not the same test.
#pragma once

#include "Slice.h"

namespace regtrim::emu {

struct IgnoredChange {
  Change Made;
  /// A compiler may have assumed that it does not, and so test another value.
  bool MayOverflow = false;
};

/// A few changes that move the integer comparison \p Test of \p Own, while one
/// like it in \p Other stays where it is. Both trace one thread on \p From.
std::vector<IgnoredChange> findIgnoredChanges(const Trace &Own, uint32_t Test,
                                              const Trace &Other,
                                              const InputMemory &From,
                                              uint64_t &Work);

/// The visit to the condition \p At that came nearest to its boundary, as a
/// place in the trace's decisions. Absent if no input moves any.
std::optional<size_t> nearestVisit(const Trace &Traced, uint32_t At);

} // namespace regtrim::emu
