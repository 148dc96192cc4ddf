// The command line of `regtrim explain`.
#include "Command.h"
#include "regtrim/Output/ExplainOutput.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {
namespace {

struct ExplainRequest {
  std::vector<std::string> Paths;
  std::string NvdisasmPath;
  bool ShowsSass = false, SkipsSearch = false;
  FixOptions Search;
};

ExitStatus runExplain(const ExplainRequest &Request, const Session &Run) {
  ExplainOptions How = {Request.NvdisasmPath};
  if (!Request.SkipsSearch)
    How.Search = Request.Search;
  auto Result = explainKernels(Request.Paths, Run.Common, How);
  Run.clearProgress();
  if (!Result)
    return fail(Result.takeError());
  const ExplainDetail Shown = {Request.ShowsSass, Run.Verbose};
  if (Run.Format == "json")
    printJson(*Result, Shown, outs());
  else if (Run.Format == "html")
    printHtml(*Result, Shown, outs());
  else
    printText(*Result, Shown, outs());
  outs().flush();
  return Session::conclude(Result->Summary);
}

} // namespace

Command addExplainCommand(CLI::App &Program) {
  CLI::App *Parser = Program.add_subcommand(
      "explain", "Show which lines and values hold a kernel's registers");
  const auto Request = std::make_shared<ExplainRequest>();
  Parser->add_option("paths", Request->Paths, PathsHelp);
  Parser->add_flag("--sass", Request->ShowsSass,
                   "Also show the instructions, among their source lines");
  CLI::Option *Skips =
      Parser->add_flag("--no-search", Request->SkipsSearch,
                       "Do not look for edits, which takes as long as fix");
  addTimeLimitOption(
      *Parser, Request->Search.Wanted,
      "Seconds after which the search settles for the best so far")
      ->excludes(Skips);
  Parser
      ->add_option("--nvdisasm", Request->NvdisasmPath,
                   "The disassembler, if neither beside ptxas nor on PATH")
      ->check(needsValue);
  return {.Parser = Parser,
          .Run = [Request](
                     const Session &Run) { return runExplain(*Request, Run); },
          .Shards = false};
}

} // namespace regtrim
