#pragma once

#include "regtrim/Core/Candidate.h"
#include "llvm/Support/Error.h"

namespace regtrim {

/// The user's files, while other text stands in them. Each has a copy of its
/// own text beside it for as long, in case regtrim is killed.
class BorrowedFiles {
public:
  /// \p Texts is what is on disk, and must outlive this object.
  explicit BorrowedFiles(const Sources &Texts) : Texts(Texts) {}

  /// Puts \p Edited in place, and their own text in the rest. Leaves alone a
  /// file that someone else has changed, and fails.
  llvm::Error show(const Sources &Edited);

  /// Fails if a run that was killed has left one of \p Texts borrowed.
  static llvm::Error checkNoneLeft(const Sources &Texts);

private:
  llvm::Error showOne(const std::string &File, const std::string &Text);

  const Sources &Texts;
  Sources Shown;
};

} // namespace regtrim
