// Puts trial patches in the user's files for `fix --run`, and takes them out.
#pragma once

#include "regtrim/Patch/Journal.h"

namespace regtrim {

/// The user's command builds from the real files, so an overlay cannot serve
/// here. In case regtrim is killed, each edited file has a journal for the next
/// run, and a copy of its own text beside it for the user.
class TrialEdits {
public:
  /// \p Texts is what is on disk, and must outlive this object.
  explicit TrialEdits(const Sources &Texts) : Texts(Texts) {}

  /// Puts \p Edited in place, and their own text in the rest. Leaves alone a
  /// file that someone else has changed, and fails.
  llvm::Error show(const Sources &Edited);

  static std::string backupOf(const std::string &File) {
    return File + ".regtrim-original";
  }

  /// Fails if another run has left one of \p Texts with a trial patch, or with
  /// half of a real one.
  static llvm::Error checkNoneLeft(const Sources &Texts);

private:
  llvm::Error showOne(const std::string &File, const std::string &Text);
  llvm::Error replace(const std::string &File, const std::string &Text);
  llvm::Error restore(const std::string &File);
  void endJournal(const std::string &File);

  const Sources &Texts;
  Sources Shown;
  std::map<std::string, Journal> Journals;
};

} // namespace regtrim
