#include "Command.h"

#include <CLI/CLI.hpp>

namespace regtrim {

Command addVerifyCommand(CLI::App &Program) {
  CLI::App *Parser = Program.add_subcommand(
      "verify", "Compare two versions of a file; exit 1 if a kernel is worse");
  const auto Files = std::make_shared<std::pair<std::string, std::string>>();
  Parser->add_option("old", Files->first, "The file before the edit")
      ->required();
  Parser->add_option("new", Files->second, "The file after it")->required();
  return {Parser, [Files](const Session &Run) {
            return Run.present(
                verifyEdit(Files->first, Files->second, Run.Common),
                llvm::outs());
          }};
}

} // namespace regtrim
