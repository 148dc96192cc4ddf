// The command line of `regtrim doctor`.
#include "Command.h"
#include "regtrim/Output/Output.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {

static ExitStatus runDoctor(const Session &Run) {
  const std::vector<ToolStatus> Results = examineMachine(Run.Common);
  if (Run.Format == "json")
    printJson(Results, outs());
  else
    printText(Results, outs());
  const bool LacksEssential = any_of(Results, [](const ToolStatus &Each) {
    return !Each.Works && Each.NeededFor.empty();
  });
  return LacksEssential ? ExitStatus::Finding : ExitStatus::Done;
}

Command addDoctorCommand(CLI::App &Program, Session &Shared) {
  CLI::App *Parser = Program.add_subcommand(
      "doctor", "Try the tools that regtrim uses, and say what is missing");
  Parser->add_option("--nvcc", Shared.Common.NvccPath,
                     "The compiler, if not on PATH");
  Parser->add_option("--format", Shared.Format, "How to print the result")
      ->check(CLI::IsMember({"text", "json"}));
  Parser->footer("Flags for nvcc follow --.");
  return {.Parser = Parser, .Run = runDoctor, .Compiles = false};
}

} // namespace regtrim
