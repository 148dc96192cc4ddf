// What an edit of a function's body keeps, and what it means to change. The
// check of the edited text holds it to this.
#pragma once

#include <vector>

namespace regtrim {

/// Bytes of the old body that stand in the new one. Offsets count from the
/// opening brace of each.
struct KeptText {
  unsigned Old = 0, New = 0, Size = 0;
  /// It has passed other kept text.
  bool Moved = false;
};

struct EditIntent {
  std::vector<KeptText> Kept = {}; ///< In the order of the new body.
  /// Numbers may get other types, and the toolkit's math other overloads.
  bool ChangesArithmeticTypes = false;
  /// Uses of a variable may go to new ones, although its declaration stays.
  bool DividesVariables = false;
  /// A variable that never changes may be made static.
  bool MakesStatic = false;
};

} // namespace regtrim
