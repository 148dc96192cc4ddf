// Compares each file with both texts in the journal, to see how far it got.
#include "regtrim/Patch/Journal.h"

#include "regtrim/Patch/TrialEdits.h"
#include "regtrim/Support/Diff.h"
#include "regtrim/Support/DurableFile.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Shutdown.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <filesystem>
#include <unistd.h>

using namespace llvm;

namespace regtrim {
namespace {

enum class State : char { Old, New, OldAndEdited, NewAndEdited, Unknown };

Expected<State> stateOf(const FileChange &Change, const std::string &Staged) {
  if (!sys::fs::is_regular_file(Change.File))
    return State::OldAndEdited; // Whatever it held is gone.
  auto Now = readFile(Change.File);
  if (!Now)
    return Now.takeError();
  if (*Now == Change.Before || *Now == Change.After)
    return *Now == Change.Before ? State::Old : State::New;
  if (expectedToOptional(readFile(Staged)) == Change.After)
    return State::OldAndEdited;
  // An edit that is clear of the patch adds its own size to the patch's.
  const unsigned Patch = changedLines(Change.Before, Change.After);
  const unsigned FromOld = changedLines(Change.Before, *Now);
  const unsigned FromNew = changedLines(Change.After, *Now);
  return Patch && FromNew == Patch + FromOld   ? State::OldAndEdited
         : Patch && FromOld == Patch + FromNew ? State::NewAndEdited
                                               : State::Unknown;
}

class JournalResolver {
public:
  JournalResolver(const Journal &Record, std::vector<State> States)
      : Record(Record), States(std::move(States)) {}

  Expected<std::string> resolveTrial() const {
    if (Error Failed = writeAll(State::New, &FileChange::Before))
      return Failed;
    for (const auto [Change, Is] : zip(Record.changes(), States))
      if (const std::string Backup = TrialEdits::backupOf(Change.File);
          (Is == State::Old || Is == State::New) &&
          expectedToOptional(readFile(Backup)) == Change.Before)
        unlink(Backup.c_str());
    return has(State::New)
               ? "a trial patch was taken out of " + namesOf({State::New})
               : "";
  }

  Expected<std::string> resolvePatch() const {
    const bool HasOld = has(State::Old) || has(State::OldAndEdited);
    const bool HasNew = has(State::New) || has(State::NewAndEdited);
    if (States.size() == 1 || (!has(State::Unknown) && HasOld != HasNew))
      return "";
    if (has(State::Unknown) ||
        (has(State::OldAndEdited) && has(State::NewAndEdited)))
      return saveAsPatchFile();
    // Undoing writes nothing that the user has not seen, so it comes first.
    if (has(State::NewAndEdited)) {
      if (Error Failed = writeAll(State::Old, &FileChange::After))
        return Failed;
      return "the patch was completed in " + namesOf({State::Old}) +
             ", to match " + namesOf({State::NewAndEdited});
    }
    if (Error Failed = writeAll(State::New, &FileChange::Before))
      return Failed;
    return "the patch was undone in " + namesOf({State::New});
  }

private:
  bool has(State Wanted) const { return is_contained(States, Wanted); }

  std::string namesOf(ArrayRef<State> Wanted) const {
    std::vector<std::string> Names;
    for (const auto [Change, Is] : zip(Record.changes(), States))
      if (is_contained(Wanted, Is))
        Names.push_back("'" + displayPath(Change.File) + "'");
    return join(Names, ", ");
  }

  Error writeAll(State Wanted, std::string FileChange::*Text) const {
    for (const auto [Index, Change] : enumerate(Record.changes()))
      if (States[Index] == Wanted)
        if (Error Failed = Record.write(Index, Change.*Text))
          return Failed;
    return Error::success();
  }

  Expected<std::string> saveAsPatchFile() const {
    std::string Patch;
    for (const FileChange &Each : Record.changes())
      Patch += unifiedDiff(Each.File, Each.Before, Each.After);
    const std::string Saved =
        std::filesystem::path(Record.path())
            .replace_filename(
                formatv("regtrim-unfinished-{0}.patch",
                        StringRef(Record.path()).rsplit('-').second)
                    .str());
    if (Error Failed = saveFile(Saved, Patch))
      return Failed;
    return "the patch can be neither completed nor undone, because of edits "
           "to " +
           namesOf({State::OldAndEdited, State::NewAndEdited, State::Unknown}) +
           ". The files are left as they are: compare them with '" +
           displayPath(Saved) + "'";
  }

  const Journal &Record;
  const std::vector<State> States;
};

} // namespace

Expected<std::string> resolveJournal(Journal &Record) {
  const Uninterrupted Step;
  std::vector<State> States;
  for (const auto [Index, Each] : enumerate(Record.changes()))
    if (Error Failed = stateOf(Each, Record.stagedName(Index))
                           .moveInto(States.emplace_back()))
      return Failed;
  const JournalResolver Files(Record, std::move(States));
  auto Outcome = Record.kind() == Journal::Kind::Trial ? Files.resolveTrial()
                                                       : Files.resolvePatch();
  if (Outcome)
    Record.end();
  return Outcome;
}

Recovery recoverPatches(ArrayRef<std::string> Paths) {
  std::set<std::string> Directories;
  for (const std::string &Path : Paths) {
    const std::filesystem::path Real = realPath(Path);
    Directories.insert(sys::fs::is_directory(Path) ? Real : Real.parent_path());
  }
  Recovery Result;
  for (const std::string &Path : Journal::find(Directories)) {
    std::optional<Journal> Record = Journal::adopt(Path);
    if (!Record)
      continue;
    auto Outcome = resolveJournal(*Record);
    Result.Failed |= !Outcome;
    if (!Outcome)
      Result.Messages.push_back(
          "an earlier run stopped with its patch unfinished, and this one "
          "could not put that right: " +
          toString(Outcome.takeError()));
    else if (!Outcome->empty())
      Result.Messages.push_back("an earlier run was cut short: " + *Outcome);
  }
  return Result;
}

} // namespace regtrim
