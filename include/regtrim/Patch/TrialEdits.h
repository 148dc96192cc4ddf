#pragma once

#include "regtrim/Patch/Journal.h"

namespace regtrim {

/// The user's files, while other text stands in them. In case regtrim is
/// killed, each has a journal for the next run, and a copy of its own text
/// beside it for the user.
class BorrowedFiles {
public:
  /// \p Texts is what is on disk, and must outlive this object.
  explicit BorrowedFiles(const Sources &Texts) : Texts(Texts) {}

  /// Puts \p Edited in place, and their own text in the rest. Leaves alone a
  /// file that someone else has changed, and fails.
  llvm::Error show(const Sources &Edited);

  static std::string backupOf(const std::string &File) {
    return File + ".regtrim-original";
  }

  /// Fails if another run has left one of \p Texts borrowed, or half a patch.
  static llvm::Error checkNoneLeft(const Sources &Texts);

private:
  llvm::Error showOne(const std::string &File, const std::string &Text);
  llvm::Error lend(const std::string &File, const std::string &Text);
  llvm::Error giveBack(const std::string &File);
  void forget(const std::string &File);

  const Sources &Texts;
  Sources Shown;
  std::map<std::string, Journal> Journals;
};

} // namespace regtrim
