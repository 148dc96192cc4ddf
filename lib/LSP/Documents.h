// The files that the editor has open, and what has been measured of them.
#pragma once

#include "Job.h"

#include <chrono>

namespace regtrim {

using Clock = std::chrono::steady_clock;

/// One job's progress on one function.
struct FunctionJob {
  enum class State : char { Unasked, Requested, Running, Done, Cancelled };
  State Is = State::Unasked;
  bool IsAwaited = false;          ///< By a command of the user's.
  std::map<int64_t, Offer> Offers; ///< By a number that is never used again.
};

/// A file that the editor has open, and what is known of it.
struct Document {
  std::string Uri;
  std::string Spelled; ///< The path in the URI, if that is a file's.
  std::string Path;    ///< The real one; empty while there is no such file.
  bool IsCuda = false; ///< As the editor says.
  std::string Text;
  int64_t Version = 0;
  Clock::time_point Touched;

  /// What is to be measured next, and when at the earliest.
  std::optional<Job::Kind> Due;
  Clock::time_point NotBefore;
  /// Whether Figures, Live and FunctionJobs are of the present texts. Otherwise
  /// only the lenses are left, moved along with their lines.
  bool IsCurrent = false;
  FileFigures Figures;
  LiveRegisters Live;
  /// The state of the settings and the database that were used.
  std::string SettingsStamp;
  std::map<std::pair<FunctionId, Job::Kind>, FunctionJob> FunctionJobs;
  /// The line at which code actions were last asked for.
  std::optional<unsigned> Cursor;

  bool hasDeviceCode() const;
  bool awaitsLenses() const { return Due == Job::Kind::MeasureFile; }
  /// Offers rest on the whole project.
  bool awaitsProject() const { return Due && Due < Job::Kind::Explain; }
  const FunctionInFile *functionAt(unsigned Line) const;
  void replaceText(std::string New);
};

/// The files as the user sees them: open ones in place of those on disk. One
/// file may be open under two names, so each question has an asker.
class Documents {
public:
  Document *find(llvm::StringRef Uri);
  /// Null if the file is not open.
  const Document *holderOf(const std::string &Path,
                           const Document &Asker) const;
  Sources openTexts(const Document &Asker) const;
  /// Empty if there is no such file.
  std::string hashOf(const std::string &Path, const Document &Asker);
  bool areUnchanged(const FileHashes &Read, const Document &Asker);

  std::map<std::string, Document, std::less<>> Open; ///< By URI.

private:
  /// By path, a stamp of the file on disk and its hash at that time.
  std::map<std::string, std::pair<std::string, std::string>> Saved;
};

/// Changes when a database or a settings file that \p Path could get comes,
/// goes or changes. \p Database is what -p names.
std::string stampOfSettings(llvm::StringRef Path, llvm::StringRef Database);

} // namespace regtrim
