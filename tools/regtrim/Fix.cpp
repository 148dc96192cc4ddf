// The command line of `regtrim fix`.
#include "OutputFiles.h"
#include "PatchOutput.h"
#include "regtrim/Passes/Passes.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Toolchain/CudaCompiler.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {
namespace {

struct FixRequest {
  std::vector<std::string> Paths;
  FixOptions Fix;
  PatchOutput To;
};

ExitStatus runFix(FixRequest Request, Session Run) {
  FixOptions &Fix = Request.Fix;
  PatchOutput &To = Request.To;
  Fix.MainFilesOnly = !To.OutputFile.empty();
  if (Fix.MainFilesOnly && (Request.Paths.size() != 1 ||
                            sys::fs::is_directory(Request.Paths.front())))
    return fail(failure("-o takes exactly one input file"));
  if (Fix.MainFilesOnly)
    To.InputFile = Request.Paths.front();
  if (To.writesElsewhere())
    Run.Common.Outputs = {To.OutputFile};
  else if (!To.FixesFile.empty())
    Run.Common.Outputs = {To.FixesFile};
  if (Error Failed = checkOutputs(Run.Common.Outputs,
                                  To.writesElsewhere() ? OutputKind::Source
                                                       : OutputKind::Report,
                                  Request.Paths, Run.Common))
    return fail(std::move(Failed));
  return presentPatch(fixKernels(Request.Paths, Run.Common, Fix), To, Run);
}

} // namespace

void addSearchOptions(CLI::App &Parser, FixOptions &Fix) {
  Parser
      .add_option("--passes", Fix.Passes, "Use only these, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false);
  Parser.add_option_function<std::string>(
      "--min-cuda",
      [&Fix](const std::string &Text) {
        Fix.OldestCuda = numberOfVersion(Text);
        if (Fix.OldestCuda < 100 || Fix.OldestCuda > 9999)
          throw CLI::ValidationError(
              "--min-cuda takes a version such as 12.4, not '" + Text + "'");
      },
      "Use nothing that this version of CUDA lacks");
  Parser
      .add_option_function<std::string>(
          "--effort",
          [&Fix](const std::string &Text) {
            Fix.Wanted.Breadth = StringSwitch<Effort>(Text)
                                     .Case("low", Effort::Low)
                                     .Case("high", Effort::High)
                                     .Default(Effort::Normal);
          },
          "How many variants to try; by default, normal")
      ->check(CLI::IsMember({"low", "normal", "high"}));
  addTimeLimitOption(Parser, Fix.Wanted,
                     "Seconds after which to settle for the best so far");
  addAllowOption(
      Parser, Fix,
      "spills accepts new spills to meet a budget. contraction accepts other "
      "fusing of multiplies and adds. unchecked accepts results that could not "
      "be checked. assumptions adds edits that rest on a stated assumption. "
      "rounding adds edits that change rounding");
}

Command addFixCommand(CLI::App &Program) {
  CLI::App *Parser = Program.add_subcommand(
      "fix",
      "Search for the smallest patch that saves registers, and apply it");
  const auto Request = std::make_shared<FixRequest>();
  Aim &Wanted = Request->Fix.Wanted;
  Parser->add_option("paths", Request->Paths, PathsHelp);
  addPatchOptions(*Parser, Request->To);
  Parser
      ->add_option("-o,--output", Request->To.OutputFile,
                   "Write the result to this file")
      ->excludes("--diff", "--export-fixes");
  const auto [Registers, Blocks] =
      addBudgetOptions(*Parser, Wanted.MaxRegisters, Wanted.MinBlocks);
  Registers->description("Use at most this many registers");
  Blocks->description("Fit this many blocks on a multiprocessor");
  addSearchOptions(*Parser, Request->Fix);
  Parser->add_flag_callback(
      "--list-passes",
      [] {
        for (const Pass &Each : allPasses())
          llvm::outs() << llvm::formatv("{0,-15} {1,-12} {2}\n", Each.Name,
                                        nameOf(Each.Class), Each.Variants);
        throw CLI::Success();
      },
      "Print each pass, its class of safety and its variants");
  Parser
      ->add_flag("--force", Request->Fix.Force,
                 "Apply the passes wherever legal, whatever they measure")
      ->excludes("--time-limit");
  CLI::Option *Tries =
      Parser->add_option("--run", Request->Fix.RunCommand,
                         "Try the finalists with this shell command, which "
                         "builds and runs a test or a benchmark");
  Parser
      ->add_flag("--ignore-output", Request->Fix.RunIgnoresOutput,
                 "Judge --run by its exit status and time alone")
      ->needs(Tries);
  return {
      .Parser = Parser,
      .Run = [Request](const Session &Run) { return runFix(*Request, Run); },
      .JudgesSpills = true};
}

} // namespace regtrim
