// The command line of `regtrim merge`.
#include "GateOutputs.h"
#include "OutputFiles.h"
#include "PatchOutput.h"
#include "regtrim/Support/Error.h"

#include <CLI/CLI.hpp>

namespace regtrim {

Command addMergeCommand(CLI::App &Program, Session &Shared) {
  CLI::App *Parser = Program.add_subcommand(
      "merge", "Join the results of --shard runs, and apply their patch");
  const auto Files = std::make_shared<std::vector<std::string>>();
  const auto To = std::make_shared<PatchOutput>();
  Parser->add_option("shards", *Files, "The JSON that each shard printed")
      ->required();
  addPatchOptions(*Parser, *To);
  const auto Outputs = std::make_shared<GateOutputs>();
  Outputs->addOptions(*Parser);
  addOutputOptions(*Parser, Shared);
  auto Merge = [Files, To, Outputs](Session Run) {
    Run.Format = Outputs->Format;
    std::vector<std::string> Written = Outputs->paths();
    Written.push_back(To->FixesFile);
    if (llvm::Error Failed =
            checkOutputs(Written, OutputKind::Report, *Files, Run.Common))
      return fail(std::move(Failed));
    auto Result = mergeShards(*Files);
    if (!Result)
      return Outputs->presentFailure(Result.takeError(), Run);
    if (Result->Kind != Report::Command::Fix &&
        (To->Diff || !To->FixesFile.empty()))
      return fail(failure("these are shards of a report, which has no patch"));
    auto Checked = checkShards(*Files, *Result);
    if (!Checked)
      return Outputs->presentFailure(Checked.takeError(), Run);
    if (*Checked)
      return Outputs->presentCheck(std::move(**Checked), Run);
    if (!Outputs->isPlain() || !Outputs->Files.empty())
      return fail(failure("only the shards of a check have findings to show"));
    return presentPatch(std::move(Result), *To, Run);
  };
  return {.Parser = Parser, .Run = Merge, .Compiles = false};
}

} // namespace regtrim
