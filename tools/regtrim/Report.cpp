// The command line of `regtrim report`.
#include "Command.h"

#include <CLI/CLI.hpp>

namespace regtrim {

Command addReportCommand(CLI::App &Program) {
  CLI::App *Parser = Program.add_subcommand(
      "report", "Show registers, spills and occupancy for each kernel");
  const auto Paths = std::make_shared<std::vector<std::string>>();
  Parser->add_option("paths", *Paths, PathsHelp);
  return {Parser, [Paths](const Session &Run) {
            return Run.present(reportKernels(*Paths, Run.Common), llvm::outs());
          }};
}

} // namespace regtrim
