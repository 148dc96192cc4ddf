// Journals each trial patch, and keeps the original file beside it.
#include "regtrim/Patch/TrialEdits.h"

#include "regtrim/Support/DurableFile.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <sys/time.h>

using namespace llvm;

namespace regtrim {

Error TrialEdits::checkNoneLeft(const Sources &Texts) {
  // The search at start-up may have missed a journal, and Texts is then stale.
  const Recovery Late =
      recoverPatches(to_vector_of<std::string>(make_first_range(Texts)));
  if (!Late.Messages.empty())
    return failure("{0}{1}", join(Late.Messages, "\n"),
                   Late.Failed ? "" : ". Run this command again");
  for (const std::string &File : make_first_range(Texts))
    if (sys::fs::exists(backupOf(File)))
      return failure("'{0}' may hold a trial patch from a `fix --run` that is "
                     "running or was killed. Its "
                     "own text is in '{1}': move that back, or delete it",
                     displayPath(File), displayPath(backupOf(File)));
  return Error::success();
}

static Error keepOriginal(const Journal &Record) {
  const FileChange &Change = Record.changes().front();
  const std::string Backup = TrialEdits::backupOf(Change.File);
  // As a link it is the very file that comes back, with its other links.
  if (!sys::fs::create_hard_link(Change.File, Backup))
    return Error::success();
  if (Error Failed =
          stageFile(Record.stagedName(0), Change.File, Change.Before))
    return Failed;
  return moveIntoPlace(Record.stagedName(0), Backup);
}

void TrialEdits::endJournal(const std::string &File) {
  if (auto Entry = Journals.extract(File))
    Entry.mapped().end();
}

Error TrialEdits::replace(const std::string &File, const std::string &Text) {
  const std::string &Own = Texts.at(File);
  auto Record = Journal::begin(Journal::Kind::Trial, {{File, Own, Text}});
  if (!Record)
    return Record.takeError();
  Error Failed =
      Journals.contains(File) ? Error::success() : keepOriginal(*Record);
  // The new time stamp makes the user's build compile it again.
  if (!Failed)
    Failed = Record->write(0, Text);
  if (Failed)
    return joinErrors(std::move(Failed), resolveJournal(*Record).takeError());
  endJournal(File);
  Journals.emplace(File, std::move(*Record));
  return Error::success();
}

Error TrialEdits::restore(const std::string &File) {
  // Moving the copy back needs no room on the disk.
  const std::string Backup = backupOf(File);
  if (expectedToOptional(readFile(Backup)) == Texts.at(File) &&
      !utimes(Backup.c_str(), nullptr) && !sys::fs::rename(Backup, File))
    syncName(File);
  if (Error Failed = resolveJournal(Journals.at(File)).takeError())
    return Failed;
  Journals.erase(File);
  return Error::success();
}

Error TrialEdits::showOne(const std::string &File, const std::string &Text) {
  const std::string &Own = Texts.at(File);
  const std::string &Present = Shown.try_emplace(File, Own).first->second;
  if (Text == Present)
    return Error::success();
  auto OnDisk = readFile(File);
  if (!OnDisk)
    return OnDisk.takeError();
  if (*OnDisk != Present) {
    const std::string Hint =
        Present == Own
            ? ""
            : formatv(" It held a trial patch then; its own text is in '{0}'.",
                      displayPath(backupOf(File)))
                  .str();
    endJournal(File);
    Shown.erase(File);
    return failure("'{0}' was changed during the run, and is left as it is.{1}",
                   displayPath(File), Hint);
  }
  if (!sys::fs::can_write(File))
    return failure("'{0}' is read-only, and --run must put each patch in place",
                   displayPath(File));
  if (Error Failed = Text == Own ? restore(File) : replace(File, Text))
    return Failed;
  Shown[File] = Text;
  return Error::success();
}

Error TrialEdits::show(const Sources &Edited) {
  Sources Wanted = Edited;
  for (const std::string &File : make_first_range(Shown))
    Wanted.try_emplace(File, Texts.at(File));
  Error Problems = Error::success();
  for (const auto &[File, Text] : Wanted)
    Problems = joinErrors(std::move(Problems), showOne(File, Text));
  return Problems;
}

} // namespace regtrim
