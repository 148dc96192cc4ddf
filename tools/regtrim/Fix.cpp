#include "Delivery.h"
#include "OutputFiles.h"
#include "regtrim/Support/Error.h"

#include "regtrim/Toolchain/CudaCompiler.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {
namespace {

struct FixRequest {
  std::vector<std::string> Paths, Allowed;
  FixOptions Fix;
  Delivery To;
  std::string Breadth = "normal", OldestCuda;
  std::optional<unsigned> Seconds;
};

ExitStatus runFix(FixRequest Request, Session Run) {
  Request.Fix.MainFilesOnly = !Request.To.OutputFile.empty();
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
      (Request.Paths.size() != 1 ||
       sys::fs::is_directory(Request.Paths.front())))
    return fail(failure("-o takes exactly one input file"));
  if (Request.Fix.MainFilesOnly)
    Request.To.InputFile = Request.Paths.front();
  const Delivery &To = Request.To;
  if (To.writesElsewhere())
    Run.Common.Outputs = {To.OutputFile};
  else if (!To.FixesFile.empty())
    Run.Common.Outputs = {To.FixesFile};
  if (Error Failed = checkOutputs(Run.Common.Outputs,
                                  To.writesElsewhere() ? OutputKind::Source
                                                       : OutputKind::Report,
                                  Request.Paths, Run.Common))
    return fail(std::move(Failed));
  return deliver(fixKernels(Request.Paths, Run.Common, Request.Fix), Request.To,
                 Run);
}

} // namespace

Command addFixCommand(CLI::App &Program) {
  CLI::App *Parser = Program.add_subcommand(
      "fix",
      "Search for the smallest patch that saves registers, and apply it");
  const auto Request = std::make_shared<FixRequest>();
  Aim &Wanted = Request->Fix.Wanted;
  Parser->add_option("paths", Request->Paths, PathsHelp);
  addDeliveryOptions(*Parser, Request->To);
  Parser
      ->add_option("-o,--output", Request->To.OutputFile,
                   "Write the result to this file")
      ->excludes("--diff", "--export-fixes");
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
