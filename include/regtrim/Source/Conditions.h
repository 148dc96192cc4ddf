// Spells the preprocessor conditions under which some text is compiled.
#pragma once

#include "regtrim/Source/UnitText.h"

namespace regtrim {

/// The terms that all hold where \p Taken is compiled, such as
/// `!defined(USE_HIP)` and `(ORDER > 2)`.
std::vector<std::string> conditionsOf(const UnitText::Branch &Taken);

/// The same for the branches around \p Definition that are not around \p Use.
std::vector<std::string> conditionsBetween(clang::SourceLocation Definition,
                                           clang::SourceLocation Use,
                                           const UnitText &Unit);

/// A term that holds unless all of \p Terms do.
std::string negationOf(llvm::ArrayRef<std::string> Terms);

/// The start of a line before \p Offset and its comment, in no #if branch that
/// \p Use is not in.
unsigned lineAbove(const UnitText::File &File, unsigned Offset, unsigned Use);

} // namespace regtrim
