#include "Delivery.h"
#include "regtrim/Support/Error.h"

#include <CLI/CLI.hpp>

namespace regtrim {

Command addMergeCommand(CLI::App &Program, Session &Shared) {
  CLI::App *Parser = Program.add_subcommand(
      "merge", "Join the results of --shard runs, and apply their patch");
  const auto Files = std::make_shared<std::vector<std::string>>();
  const auto To = std::make_shared<Delivery>();
  Parser->add_option("shards", *Files, "The JSON that each shard printed")
      ->required();
  addDeliveryOptions(*Parser, *To);
  addOutputOptions(*Parser, Shared);
  auto Merge = [Files, To](const Session &Run) {
    auto Result = mergeShards(*Files);
    if (Result && Result->Kind != Report::Command::Fix &&
        (To->Diff || !To->FixesFile.empty()))
      return fail(failure("these are shards of a report, which has no patch"));
    return deliver(std::move(Result), *To, Run);
  };
  return {Parser, Merge, /*Compiles=*/false};
}

} // namespace regtrim
