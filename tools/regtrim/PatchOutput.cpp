// Sends a patch where the options say, and then prints the report.
#include "PatchOutput.h"

#include "regtrim/Output/Output.h"
#include "regtrim/Patch/Apply.h"
#include "regtrim/Support/DurableFile.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {
namespace {

/// A build step needs its output even when nothing changes.
Error writeElsewhere(const PatchOutput &To, const Report &Result) {
  if (!Result.Changes.empty())
    return saveFile(To.OutputFile, Result.Changes.front().After);
  auto Text = readFile(To.InputFile);
  return Text ? saveFile(To.OutputFile, *Text) : Text.takeError();
}

Error writeFixes(const PatchOutput &To, const Report &Result) {
  auto Text = exportFixes(Result.Changes);
  return Text ? saveFile(To.FixesFile, *Text) : Text.takeError();
}

/// A page shows the patch itself, so with \p InPage none is printed.
Error write(const PatchOutput &To, bool InPage, Report &Result) {
  if (!To.FixesFile.empty())
    if (Error Failed = writeFixes(To, Result); Failed || !To.Diff)
      return Failed;
  if (To.writesElsewhere()) {
    Result.OutputFile = To.OutputFile;
    return writeElsewhere(To, Result);
  }
  if (!To.Diff) {
    append_range(Result.Warnings, hardLinkWarnings(Result.Changes));
    return applyChanges(Result.Changes);
  }
  if (InPage)
    return Error::success();
  printPatch(Result.Changes, outs());
  outs().flush();
  if (const std::string Root = patchRoot(Result.Changes); Root != realPath("."))
    errs() << "The paths in the patch start at " << Root << ".\n";
  return Error::success();
}

} // namespace

bool PatchOutput::writesElsewhere() const {
  return !OutputFile.empty() && realPath(OutputFile) != realPath(InputFile);
}

ExitStatus presentPatch(Expected<Report> Result, const PatchOutput &To,
                        const Session &Run) {
  Run.clearProgress();
  const bool InPage = Run.Format == "html";
  if (Result && Result->Kind == Report::Command::Fix && !Result->Part) {
    append_range(Result->Warnings, commentWarnings(*Result));
    if (Result->Errors.empty())
      if (Error Failed = write(To, InPage, *Result))
        return fail(std::move(Failed));
  }
  return Run.present(std::move(Result), To.Diff && !InPage ? errs() : outs());
}

void addPatchOptions(CLI::App &Parser, PatchOutput &To) {
  Parser.add_flag("--diff", To.Diff, "Print the patch and write nothing");
  Parser
      .add_option("--export-fixes", To.FixesFile,
                  "Write YAML for clang-apply-replacements, and no source")
      // A forgotten name must not take a source file's.
      ->check([](const std::string &Name) -> std::string {
        const StringRef Extension = sys::path::extension(Name);
        uint64_t Size = 0;
        if (Name.empty() || Name == "-")
          return "needs the name of a file";
        if (Extension != ".yaml" && Extension != ".yml" &&
            sys::fs::is_regular_file(Name) && !sys::fs::file_size(Name, Size) &&
            Size)
          return "would overwrite '" + Name + "', which is not a .yaml file";
        return "";
      });
}

} // namespace regtrim
