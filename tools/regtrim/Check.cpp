// The command line of `regtrim check`.
#include "GateOutputs.h"
#include "OutputFiles.h"
#include "regtrim/Support/Error.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {
namespace {

struct CheckRequest {
  std::vector<std::string> Paths;
  CheckOptions Check;
  GateOutputs To;
};

Error refuseClashes(const CLI::App &Parser, const CheckRequest &Request) {
  // The common options are added after this command's own.
  const std::pair<const char *, const char *> Clashes[] = {
      {"--base", "--since"},
      {"--shard", "--base"},
      {"--shard", "--suggest"},
      {"--shard", "--fixable"}};
  for (const auto &[One, Other] : Clashes)
    if (Parser.count(One) && Parser.count(Other))
      return failure("{0} excludes {1} (see --help)", One, Other);
  if (!Request.To.isPlain() &&
      (Request.Check.Updates || Parser.count("--shard")))
    return failure("--format {0} shows findings, and this run judges nothing",
                   Request.To.Format);
  return Error::success();
}

ExitStatus runCheck(const CheckRequest &Request, Session Run) {
  Run.Common.Outputs = Request.To.paths();
  std::vector<std::string> Inputs = Request.Paths;
  Inputs.push_back(Request.Check.BaselineFile);
  if (Error Failed = checkOutputs(Run.Common.Outputs, OutputKind::Report,
                                  Inputs, Run.Common))
    return fail(std::move(Failed));
  return Request.To.presentCheck(
      checkKernels(Request.Paths, Run.Common, Request.Check), Run);
}

} // namespace

Command addCheckCommand(CLI::App &Program) {
  CLI::App *Parser = Program.add_subcommand(
      "check", "Compare with a baseline or a revision; exit 1 on a regression");
  const auto Request = std::make_shared<CheckRequest>();
  CheckOptions &Check = Request->Check;
  Parser->add_option("paths", Request->Paths, PathsHelp);
  Request->To.addOptions(*Parser);
  CLI::Option *File =
      Parser
          ->add_option(
              "--baseline", Check.BaselineFile,
              "The file to compare with; by default, regtrim-baseline.json")
          ->check(needsValue);
  CLI::Option *Update = Parser
                            ->add_flag("--update-baseline", Check.Updates,
                                       "Write the present figures to it")
                            ->excludes("--output");
  Parser
      ->add_option("--base", Check.Revision,
                   "Compare with this git revision instead")
      ->check(needsValue)
      ->excludes(File, Update);
  Parser
      ->add_flag("--suggest", Check.Suggests,
                 "Attach a patch that wins back what was lost")
      ->excludes(Update);
  Parser
      ->add_flag("--fixable", Check.ReportsFixable,
                 "Fail if fix would improve a kernel")
      ->excludes(Update);
  for (CLI::Option *Each : addBudgetOptions(*Parser, Check.Budget.MaxRegisters,
                                            Check.Budget.MinBlocks))
    Each->excludes(Update);
  return {.Parser = Parser,
          .Run =
              [Parser, Request](const Session &Run) {
                if (Error Failed = refuseClashes(*Parser, *Request))
                  return fail(std::move(Failed));
                return runCheck(*Request, Run);
              },
          .Replays = false,
          .JudgesSpills = true};
}

} // namespace regtrim
