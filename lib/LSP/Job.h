// What the server and a worker say to each other, as archives. An update is
// sent as one line of Base64. Lines of a file count from 1.
#pragma once

#include "regtrim/Commands/Editor.h"
#include "regtrim/Support/Archive.h"

namespace regtrim {

struct Job {
  /// The first three follow each other for a file, and the last two are for one
  /// function. MeasureFile is quick, as it reads only the file's own units.
  enum class Kind : char {
    MeasureFile,
    MeasureProject,
    Explain,
    Refactor,
    Search
  };
  Kind Is = Kind::MeasureFile;
  std::string File;
  Sources OpenTexts;
  std::string PrecompiledDirectory;
  std::vector<std::string> Includers;
  /// All of the file's to explain; otherwise the one to work on.
  std::vector<FunctionInFile> Functions;
};

/// A text that belongs to a line.
struct LineText {
  unsigned Line = 0;
  std::string Text;
};

struct LineDiagnostic {
  unsigned Line = 0;
  std::string Word; ///< What to underline, if the line has it.
  Severity Level = Severity::Warning;
  std::string Code, Message;
};

/// The figures of a file's kernels.
struct FileFigures {
  std::vector<LineText> Lenses;
  std::vector<LineText> Hovers; ///< In Markdown.
  std::vector<LineDiagnostic> Diagnostics;
  std::vector<FunctionInFile> Functions;
  std::vector<std::string> MainFiles;
  FileHashes Inputs, ProjectInputs;
  bool IsWhole = true;
  bool HasFailed = false; ///< Nothing was measured; Diagnostics says why.
};

struct Hint {
  unsigned Line = 0;
  std::string Label, Tooltip;
};

/// The live registers along a file.
struct LiveRegisters {
  std::vector<Hint> Hints;
  std::vector<LineText> Hovers; ///< In Markdown.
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
  std::optional<FileFigures> Figures;
  std::optional<LiveRegisters> Live;
  std::optional<Offer> Patch;
  std::string Failure;
  bool IsLast = false;
};

REGTRIM_FIELDS(KernelChoice, Paths, Patterns)
REGTRIM_FIELDS(FunctionInFile, Id, Name, FirstLine, LastLine, IsKernel, Kernels)
REGTRIM_FIELDS(Job, Is, File, OpenTexts, PrecompiledDirectory, Includers,
               Functions)
REGTRIM_FIELDS(LineText, Line, Text)
REGTRIM_FIELDS(LineDiagnostic, Line, Word, Level, Code, Message)
REGTRIM_FIELDS(FileFigures, Lenses, Hovers, Diagnostics, Functions, MainFiles,
               Inputs, ProjectInputs, IsWhole, HasFailed)
REGTRIM_FIELDS(Hint, Line, Label, Tooltip)
REGTRIM_FIELDS(LiveRegisters, Hints, Hovers)
REGTRIM_FIELDS(FileChange, File, Before, After)
REGTRIM_FIELDS(Offer, Title, Summary, Refusal, Changes)
REGTRIM_FIELDS(Update, Activity, Figures, Live, Patch, Failure, IsLast)

} // namespace regtrim
