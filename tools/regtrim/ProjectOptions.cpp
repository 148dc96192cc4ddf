// The options that choose a project, and a part of it.
#include "Command.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {

/// Shard 0 is the last, so that a job array may count from 0 or from 1.
static std::optional<Shard> parseShard(StringRef Text) {
  const auto [First, Second] = Text.split('/');
  unsigned Number = 0, Count = 0;
  if (First.getAsInteger(10, Number) || Second.getAsInteger(10, Count) ||
      !Count || Count > Shard::Most || Number > Count)
    return std::nullopt;
  return Shard{(Number + Count - 1) % Count, Count};
}

std::string needsValue(const std::string &Text) {
  return Text.empty() ? "needs a value" : "";
}

void addProjectOptions(CLI::App &Parser, Options &Common) {
  CLI::Option *Database =
      Parser
          .add_option("-p,--build-dir", Common.Database,
                      "The directory that holds compile_commands.json")
          ->check(needsValue);
  Parser
      .add_flag_callback(
          "--no-database", [&] { Common.FindsDatabase = false; },
          "Do not look for a compile_commands.json")
      ->excludes(Database);
  Parser.add_flag(
      "--library-kernels", Common.LibraryKernels,
      "Also measure the kernels of system, third-party and excluded files");
  // verify compares whole versions.
  if (!Parser.get_option_no_throw("paths"))
    return;
  Parser
      .add_option("--since", Common.Since,
                  "Only what the changes since this git revision can affect")
      ->check(needsValue);
  CLI::Option *Part =
      Parser
          .add_option_function<std::string>(
              "--shard",
              [&](const std::string &Text) { Common.Part = parseShard(Text); },
              "Do part I of N, and print JSON for merge")
          ->type_name("I/N")
          ->check([](const std::string &Text) {
            return parseShard(Text)
                       ? ""
                       : "'" + Text + "' is not a part of a whole, such as 2/8";
          });
  for (const char *Whole :
       {"--replay", "--run", "--output", "--export-fixes", "--diff"})
    if (CLI::Option *Other = Parser.get_option_no_throw(Whole))
      Part->excludes(Other);
}

} // namespace regtrim
