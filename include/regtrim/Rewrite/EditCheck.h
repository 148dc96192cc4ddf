// The one check that every pass's edit goes through, on the reparsed text: the
// code that the edit keeps must mean what it meant, in this build and in
// others.
#pragma once

#include "regtrim/Rewrite/Meaning.h"

namespace regtrim {

struct Objection {
  unsigned Offset = 0; ///< In the file, before the edit.
  std::string Reason;
  /// The pass may do better if it leaves these alone.
  std::vector<std::string> Variables = {};
};

/// Empty if \p Change, which made \p After of \p Before, did only what it meant
/// to. Both are of one instantiation of its function.
std::vector<Objection> checkEdit(const Meaning &Before, const Meaning &After,
                                 const Candidate &Change);

} // namespace regtrim
