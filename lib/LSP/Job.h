// What the server and a worker say to each other. Lines count from 1.
#pragma once

#include "regtrim/Commands/Editor.h"

namespace regtrim {

struct Job {
  enum class Kind : char { Glance, Survey, Explain, Refactor, Search };
  Kind Is = Kind::Glance;
  std::string File;
  Sources OpenTexts;
  std::string PrecompiledDirectory;
  std::vector<std::string> Includers;
  /// All of the file's to explain; otherwise the one to work on.
  std::vector<SurveyedFunction> Functions;
};

/// A text that belongs to a line.
struct Remark {
  unsigned Line = 0;
  std::string Text;
};

struct Fault {
  unsigned Line = 0;
  std::string Word; ///< What to underline, if the line has it.
  Severity Level = Severity::Warning;
  std::string Code, Message;
};

/// The figures of a file's kernels.
struct Overview {
  std::vector<Remark> Lenses;
  std::vector<Remark> Hovers; ///< In Markdown.
  std::vector<Fault> Faults;
  std::vector<SurveyedFunction> Functions;
  std::vector<std::string> MainFiles;
  FileHashes Inputs, ProjectInputs;
  bool IsWhole = true;
  bool HasFailed = false; ///< Nothing was measured; Faults says why.
};

struct Hint {
  unsigned Line = 0;
  std::string Label, Tooltip;
};

/// The live registers along a file.
struct LivePicture {
  std::vector<Hint> Hints;
  std::vector<Remark> Hovers; ///< In Markdown.
};

/// A measured patch, or the reason that there is none.
struct Offer {
  std::string Title;
  std::string Summary; ///< As `fix` prints it.
  std::string Refusal;
  std::vector<FileChange> Changes;
};

/// A worker sends any number of these. The last has IsLast.
struct Update {
  std::string Activity;
  std::optional<Overview> Figures;
  std::optional<LivePicture> Live;
  std::optional<Offer> Patch;
  std::string Failure;
  bool IsLast = false;
};

std::string encode(const Job &Work);
std::optional<Job> decodeJob(llvm::StringRef Bytes);
/// One line of ASCII, without its ending.
std::string encode(const Update &News);
std::optional<Update> decodeUpdate(llvm::StringRef Line);

} // namespace regtrim
