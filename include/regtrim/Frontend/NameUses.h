// Tells from a file's tokens alone whether it may use some functions.
#pragma once

#include "llvm/ADT/StringSet.h"

#include <string>

namespace regtrim {

struct NameUses {
  /// It has one of the names, other than in the declaration of a kernel.
  bool HasWholeName = false;
  /// The parts of the names that it hands to a macro, or holds in one.
  llvm::StringSet<> Pieces;
  llvm::StringSet<> PiecesAtPaste; ///< Those of them that stand next to `##`.
};

/// \p Macros are the names of all macros. Every branch of an #if counts.
NameUses findNameUses(const std::string &Text, const llvm::StringSet<> &Names,
                      const llvm::StringSet<> &Macros);

/// Whether `##` can make \p Name out of \p Pieces and numbers.
bool canPaste(llvm::StringRef Name, const llvm::StringSet<> &Pieces);

/// Whether \p Word is a macro of a system header that is known to paste.
bool isSystemPasteMacro(llvm::StringRef Word);

} // namespace regtrim
