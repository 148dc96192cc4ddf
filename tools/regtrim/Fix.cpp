#include "Command.h"
#include "regtrim/Engine/CommentWarnings.h"
#include "regtrim/Engine/ExportFixes.h"
#include "regtrim/Engine/Recovery.h"
#include "regtrim/Output/Output.h"
#include "regtrim/Support/DurableFile.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Nvcc.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {
namespace {

struct FixRequest {
  std::vector<std::string> Paths, Allowed;
  FixOptions Fix;
  std::string OutputFile, FixesFile;
  std::string Breadth = "normal", OldestCuda;
  std::optional<unsigned> Seconds;
  bool Diff = false;
};

/// A build step needs its output even when nothing changes.
Error writeElsewhere(const FixRequest &Request, const Report &Result) {
  if (!Result.Changes.empty())
    return saveFile(Request.OutputFile, Result.Changes.front().After);
  auto Text = readFile(Request.Paths.front());
  return Text ? saveFile(Request.OutputFile, *Text) : Text.takeError();
}

Error writeFixes(const FixRequest &Request, const Report &Result) {
  auto Text = exportFixes(Result.Changes);
  return Text ? saveFile(Request.FixesFile, *Text) : Text.takeError();
}

Error deliver(const FixRequest &Request, Report &Result) {
  if (!Request.FixesFile.empty())
    if (Error Failed = writeFixes(Request, Result); Failed || !Request.Diff)
      return Failed;
  if (!Request.OutputFile.empty() &&
      realPath(Request.OutputFile) != realPath(Request.Paths.front()))
    return writeElsewhere(Request, Result);
  if (!Request.Diff) {
    append_range(Result.Warnings, hardLinkWarnings(Result.Changes));
    return applyChanges(Result.Changes);
  }
  printPatch(Result.Changes, outs());
  outs().flush();
  if (const std::string Root = patchRoot(Result.Changes); Root != realPath("."))
    errs() << "The patch applies in " << Root << ".\n";
  return Error::success();
}

ExitStatus runFix(FixRequest Request, const Session &Run) {
  Request.Fix.MainFilesOnly = !Request.OutputFile.empty();
  Request.Fix.Wanted.Breadth = StringSwitch<Effort>(Request.Breadth)
                                   .Case("low", Effort::Low)
                                   .Case("high", Effort::High)
                                   .Default(Effort::Normal);
  if (!Request.OldestCuda.empty()) {
    Request.Fix.OldestCuda = numberOfVersion(Request.OldestCuda);
    if (Request.Fix.OldestCuda < 100 || Request.Fix.OldestCuda > 9999)
      return fail(failure("--min-cuda takes a version such as 12.4, not '{0}'",
                          Request.OldestCuda));
  }
  if (Request.Seconds)
    Request.Fix.Wanted.Deadline = std::chrono::steady_clock::now() +
                                  std::chrono::seconds(*Request.Seconds);
  Request.Fix.Wanted.AllowSpills = is_contained(Request.Allowed, "spills");
  for (const Safety Class : {Safety::Assumptions, Safety::Rounding})
    if (is_contained(Request.Allowed, nameOf(Class)))
      Request.Fix.Allowed.insert(Class);
  if (Request.Fix.MainFilesOnly &&
      (Request.Paths.size() > 1 ||
       sys::fs::is_directory(Request.Paths.front())))
    return fail(failure("-o takes exactly one input file"));
  auto Result = fixKernels(Request.Paths, Run.Common, Request.Fix);
  if (Run.Common.Progress)
    Run.Common.Progress("");
  if (Result)
    append_range(Result->Warnings, commentWarnings(*Result));
  if (Result && Result->Errors.empty())
    if (Error Failed = deliver(Request, *Result))
      return fail(std::move(Failed));
  return Run.present(std::move(Result), Request.Diff ? errs() : outs());
}

} // namespace

Command addFixCommand(CLI::App &Program) {
  CLI::App *Parser = Program.add_subcommand(
      "fix",
      "Search for the smallest patch that saves registers, and apply it");
  const auto Request = std::make_shared<FixRequest>();
  Aim &Wanted = Request->Fix.Wanted;
  Parser
      ->add_option("paths", Request->Paths,
                   "CUDA files, or directories of .cu files")
      ->required();
  CLI::Option *Diff = Parser->add_flag("--diff", Request->Diff,
                                       "Print the patch and write nothing");
  CLI::Option *Output = Parser
                            ->add_option("-o,--output", Request->OutputFile,
                                         "Write the result to this file")
                            ->excludes(Diff);
  Parser
      ->add_option("--export-fixes", Request->FixesFile,
                   "Write YAML for clang-apply-replacements, and no source")
      ->excludes(Output)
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
  Parser
      ->add_option("--max-regs", Wanted.MaxRegisters,
                   "Use at most this many registers")
      ->check(CLI::Range(16, 255));
  Parser
      ->add_option("--min-blocks", Wanted.MinBlocks,
                   "Fit this many blocks on a multiprocessor")
      ->check(CLI::Range(1, 64));
  Parser
      ->add_option("--passes", Request->Fix.Passes,
                   "Use only these, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false);
  CLI::Option *Force = Parser->add_flag(
      "--force", Request->Fix.Force,
      "Apply the passes wherever legal, whatever they measure");
  Parser->add_option("--min-cuda", Request->OldestCuda,
                     "Use nothing that this version of CUDA lacks");
  Parser->add_option("--effort", Request->Breadth, "How many variants to try")
      ->check(CLI::IsMember({"low", "normal", "high"}));
  Parser
      ->add_option("--time-limit", Request->Seconds,
                   "Seconds after which to settle for the best so far")
      ->check(CLI::Range(1U, 10'000'000U))
      ->excludes(Force);
  Parser
      ->add_option("--allow", Request->Allowed,
                   "New spills to meet a budget, edits that rest on "
                   "assumptions, or ones that change rounding")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"spills", "assumptions", "rounding"}));
  CLI::Option *Tries =
      Parser->add_option("--run", Request->Fix.RunCommand,
                         "Try the finalists with this shell command, which "
                         "builds and runs a test or a benchmark");
  Parser
      ->add_flag("--ignore-output", Request->Fix.RunIgnoresOutput,
                 "Judge --run by its exit status and time alone")
      ->needs(Tries);
  return {Parser,
          [Request](const Session &Run) { return runFix(*Request, Run); }};
}

} // namespace regtrim
