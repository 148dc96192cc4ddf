// Prints reports and messages, and adds the options that several commands take.
#include "Command.h"

#include "regtrim/Output/ExplainOutput.h"
#include "regtrim/Output/Output.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"
#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {

ExitStatus fail(Error Problem) {
  WithColor::error(errs(), "regtrim") << toString(std::move(Problem)) << '\n';
  return ExitStatus::Failed;
}

void printWarnings(ArrayRef<std::string> Warnings) {
  for (const std::string &Warning : Warnings)
    WithColor::warning(errs(), "regtrim") << Warning << '\n';
}

void Session::clearProgress() const {
  if (Common.Progress)
    Common.Progress("");
}

ExitStatus Session::present(Expected<Report> Result, raw_ostream &Out) const {
  clearProgress();
  if (!Result)
    return fail(Result.takeError());
  if (Verbose)
    printRefusals(*Result, errs());
  if (Format == "json" || Result->Part)
    printJson(*Result, Out);
  else if (Format == "html")
    printHtml(*Result, Out);
  else
    printText(*Result, Out);
  Out.flush();
  return conclude(*Result);
}

ExitStatus Session::conclude(const Report &Result) {
  printWarnings(Result.Warnings);
  for (const std::string &Problem :
       concat<const std::string>(Result.Errors, Result.Skipped))
    fail(createStringError(Problem));
  if (!Result.Errors.empty() || !Result.Skipped.empty())
    return ExitStatus::Failed;
  return Result.hasFinding() ? ExitStatus::Finding : ExitStatus::Done;
}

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

static CLI::Validator wholeNumber(int Least, int Most) {
  return {
      [=](const std::string &Text) -> std::string {
        int Value = 0;
        return to_integer(Text, Value, 10) && Value >= Least && Value <= Most
                   ? ""
                   : formatv(
                         "takes a whole number from {0} to {1}, and not '{2}'",
                         Least, Most, Text)
                         .str();
      },
      ""};
}

static void addProjectOptions(CLI::App &Parser, Options &Common) {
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
  if (Parser.get_option_no_throw("paths"))
    Parser
        .add_option("--since", Common.Since,
                    "Only what the changes since this git revision can affect")
        ->check(needsValue);
}

static void addShardOption(CLI::App &Parser, Options &Common) {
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
                       : "'" + Text +
                             "' is not I/N with I at most N, such as 2/8";
          });
  for (const char *Whole :
       {"--replay", "--run", "--output", "--export-fixes", "--diff"})
    if (CLI::Option *Other = Parser.get_option_no_throw(Whole))
      Part->excludes(Other);
}

static void addReplayOptions(CLI::App &Parser, ReplayOptions &Replay) {
  const auto Amount = CLI::Validator(
      [](const std::string &Text) -> std::string {
        double Value = 0;
        return to_float(Text, Value) && std::isfinite(Value) && Value >= 0
                   ? ""
                   : "'" + Text + "' is not a number of 0 or more";
      },
      "");
  CLI::Option *Directory =
      Parser
          .add_option("--replay", Replay.Directory,
                      "Judge time and output on this recording")
          ->check([](const std::string &Text) {
            return Text.empty() ? "needs a directory" : "";
          });
  Parser
      .add_option("--tolerance", Replay.Allowed.Relative,
                  "The relative error allowed in floating-point output")
      ->check(Amount)
      ->needs(Directory);
  Parser
      .add_option("--absolute-tolerance", Replay.Allowed.Absolute,
                  "The absolute error allowed on top of that")
      ->check(Amount)
      ->needs(Directory);
  Parser
      .add_option("--timeout", Replay.MostSeconds,
                  "Seconds after which a run counts as hung")
      ->check(Amount);
  Parser
      .add_flag("--sweep", Replay.Sweeps,
                "Time the source under every register cap, flags included")
      ->needs(Directory);
  if (CLI::Option *Command = Parser.get_option_no_throw("--run"))
    Command->excludes(Directory);
}

void addOutputOptions(CLI::App &Parser, Session &Run) {
  // The gates have more formats.
  if (!Parser.get_option_no_throw("--format"))
    Parser.add_option("--format", Run.Format, "How to print the result")
        ->check(CLI::IsMember({"text", "json", "html"}));
  Parser.add_flag("-v,--verbose", Run.Verbose, "Say what was refused, and why");
}

void addCommonOptions(const Command &To, Session &Run) {
  CLI::App &Parser = *To.Parser;
  Options &Common = Run.Common;
  Parser
      .add_option("--arch", Common.Architectures, "Such as sm_90; repeatable")
      ->delimiter(',')
      ->allow_extra_args(false);
  Parser
      .add_option("--kernel", Common.KernelPatterns,
                  "Only kernels with this name or glob, lambda label, "
                  "enclosing function or FILE:LINE; repeatable")
      ->allow_extra_args(false);
  Parser
      .add_option("--block-size", Common.BlockSize,
                  "Threads in a block, at most")
      ->check(wholeNumber(1, 1024));
  Parser
      .add_option("-j,--jobs", Common.Jobs,
                  "Compiles to run at once; by default, one for each core")
      ->check(wholeNumber(1, 4096));
  Parser
      .add_option("--compile-timeout", Common.MostCompileSeconds,
                  "Seconds after which a compile counts as hung")
      ->type_name("INT")
      ->check(wholeNumber(1, 10'000'000));
  addOutputOptions(Parser, Run);
  Parser.add_option("--nvcc", Common.NvccPath, "The compiler, if not on PATH");
  Parser.add_flag("--no-cache", Run.NoCache,
                  "Neither read nor write the cache");

  if (To.JudgesSpills)
    Parser
        .add_option(
            "--max-spill", Common.MaxSpill,
            "Accept a kernel whose spill stores are at most this many bytes")
        ->type_name("BYTES")
        ->check(wholeNumber(0, 1 << 20));
  if (To.Replays)
    addReplayOptions(Parser, Common.Replay);
  addProjectOptions(Parser, Common);
  if (To.Shards)
    addShardOption(Parser, Common);
  if (Parser.get_footer().empty())
    Parser.footer(FlagsFooter.str());
}

std::array<CLI::Option *, 2> addBudgetOptions(CLI::App &Parser,
                                              std::optional<int> &MaxRegisters,
                                              std::optional<int> &MinBlocks) {
  return {Parser
              .add_option("--max-regs", MaxRegisters,
                          "A budget of registers for every kernel")
              ->check(wholeNumber(16, 255)),
          Parser
              .add_option("--min-blocks", MinBlocks,
                          "A budget of blocks on a multiprocessor")
              ->check(wholeNumber(1, 64))};
}

void addAllowOption(CLI::App &Parser, FixOptions &Fix, const char *Help) {
  auto Allow = [&Fix](const std::vector<std::string> &Names) {
    Fix.Wanted.AllowSpills = is_contained(Names, "spills");
    Fix.AllowsContraction = is_contained(Names, "contraction");
    Fix.AllowsUnchecked = is_contained(Names, "unchecked");
    for (const Safety Class : {Safety::Assumptions, Safety::Rounding})
      if (is_contained(Names, nameOf(Class)))
        Fix.Allowed.insert(Class);
  };
  Parser.add_option_function<std::vector<std::string>>("--allow", Allow, Help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(
          {"spills", "contraction", "unchecked", "assumptions", "rounding"}));
}

CLI::Option *addTimeLimitOption(CLI::App &Parser, Aim &Wanted,
                                const char *Help) {
  auto Limit = [&Wanted](unsigned Seconds) {
    Wanted.Deadline =
        std::chrono::steady_clock::now() + std::chrono::seconds(Seconds);
  };
  return Parser.add_option_function<unsigned>("--time-limit", Limit, Help)
      ->check(wholeNumber(1, 10'000'000));
}

} // namespace regtrim
