// Journals a patch, stages every new file, and only then renames them.
#include "regtrim/Patch/Apply.h"

#include "regtrim/Patch/Journal.h"
#include "regtrim/Source/Exemptions.h"
#include "regtrim/Support/DurableFile.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Shutdown.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regtrim {

static Error checkUnchanged(const FileChange &Change) {
  auto OnDisk = readFile(Change.File);
  if (!OnDisk)
    return OnDisk.takeError();
  if (*OnDisk != Change.Before || realPath(Change.File) != Change.File)
    return failure("'{0}' changed while regtrim ran", displayPath(Change.File));
  return Error::success();
}

static Error checkAll(ArrayRef<FileChange> Changes) {
  for (const FileChange &Change : Changes) {
    if (Error Failed = checkUnchanged(Change))
      return Failed;
    if (!sys::fs::can_write(Change.File) ||
        !sys::fs::can_write(StringRef(Change.File).rsplit('/').first + "/"))
      return failure("'{0}' is read-only", displayPath(Change.File));
  }
  return Error::success();
}

static Error nothingWritten(Error Why) {
  return failure("{0}, so nothing was written", toString(std::move(Why)));
}

/// Takes all the room that the patch needs, while no file has changed.
static Error stageAll(const Journal &Record) {
  for (const auto [Index, Change] : enumerate(Record.changes()))
    if (Error Failed =
            stageFile(Record.stagedName(Index), Change.File, Change.After))
      return Failed;
  // Waiting for the disk took time.
  return checkAll(Record.changes());
}

static Error rollBack(Journal &Record, Error Why) {
  auto Outcome = resolveJournal(Record);
  if (!Outcome)
    return failure("{0}. Some files are patched, and the next run will undo "
                   "that, as this one could not: {1}",
                   toString(std::move(Why)), toString(Outcome.takeError()));
  if (Outcome->empty())
    return nothingWritten(std::move(Why));
  return failure("{0}, so {1}", toString(std::move(Why)), *Outcome);
}

Error applyChanges(ArrayRef<FileChange> Changes) {
  if (Changes.empty())
    return Error::success();
  if (Error Failed = checkAll(Changes))
    return nothingWritten(std::move(Failed));

  const Uninterrupted Step;
  auto Record = Journal::begin(Journal::Kind::Patch, Changes);
  if (!Record)
    return nothingWritten(Record.takeError());
  if (Error Failed = stageAll(*Record)) {
    Record->end();
    return nothingWritten(std::move(Failed));
  }
  for (const auto [Index, Change] : enumerate(Changes)) {
    if (Error Failed = checkUnchanged(Change))
      return rollBack(*Record, std::move(Failed));
    if (Error Failed = moveIntoPlace(Record->stagedName(Index), Change.File))
      return rollBack(*Record, std::move(Failed));
  }
  Record->end();
  return Error::success();
}

std::vector<std::string> hardLinkWarnings(ArrayRef<FileChange> Changes) {
  std::vector<std::string> Warnings;
  for (const FileChange &Change : Changes)
    if (sys::fs::file_status Status;
        !sys::fs::status(Change.File, Status) && Status.getLinkCount() > 1)
      Warnings.push_back("the other hard links to '" +
                         displayPath(Change.File) + "' keep the old text");
  return Warnings;
}

std::vector<std::string> commentWarnings(const Report &Result) {
  std::set<std::string> Files;
  for (const KernelReport &Kernel : Result.Kernels)
    Files.insert(Kernel.Where.File);
  for (const Refusal &Each : Result.Refusals)
    Files.insert(Each.Where.File);
  std::vector<std::string> Warnings;
  for (const std::string &File : Files) {
    const std::string Text = expectedToOptional(readFile(File)).value_or("");
    const Exemptions Comments(Text);
    for (const Exemptions::Part &Each : Comments.parts())
      if (Each.IsMistake)
        Warnings.push_back(
            formatv("{0}:{1}: the file is not edited, because {2}",
                    displayPath(File), Each.Line, Each.Reason));
  }
  return Warnings;
}

} // namespace regtrim
