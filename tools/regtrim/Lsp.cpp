// The command line of `regtrim lsp`.
#include "Command.h"
#include "regtrim/LSP/Server.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {
namespace {

constexpr const char *WorkerFlag = "--worker";

struct LspRequest {
  ServerOptions How;
  bool IsWorker = false;
};

/// This program again, with the same options.
Expected<std::vector<std::string>> workerCommand() {
  auto Line = readFile("/proc/self/cmdline");
  if (!Line)
    return Line.takeError();
  std::vector<std::string> Words;
  for (const StringRef Word : split(StringRef(*Line).drop_back(), '\0'))
    Words.push_back(Word.str());
  Words.front() = realPath("/proc/self/exe");
  Words.insert(std::next(find(Words, "lsp")), WorkerFlag);
  return Words;
}

ExitStatus runLsp(LspRequest Request, const Session &Run) {
  ServerOptions &How = Request.How;
  How.Common = Run.Common;
  if (Request.IsWorker) {
    Error Failed = runWorker(How);
    return Failed ? fail(std::move(Failed)) : ExitStatus::Done;
  }
  if (Error Failed = workerCommand().moveInto(How.WorkerCommand))
    return fail(std::move(Failed));
  auto WasShutDown = serveEditor(How);
  if (!WasShutDown)
    return fail(WasShutDown.takeError());
  return *WasShutDown ? ExitStatus::Done : ExitStatus::Finding;
}

} // namespace

Command addLspCommand(CLI::App &Program) {
  CLI::App *Parser = Program.add_subcommand(
      "lsp", "Run as a language server on standard input and output");
  const auto Request = std::make_shared<LspRequest>();
  ServerOptions &How = Request->How;
  addBudgetOptions(*Parser, How.Fix.Wanted.MaxRegisters,
                   How.Fix.Wanted.MinBlocks);
  addAllowOption(*Parser, How.Fix, "As for fix");
  Parser
      ->add_option("--delay", How.DelayMilliseconds,
                   "Milliseconds without typing after which to compile")
      ->check(CLI::Range(0, 600'000));
  Parser->add_flag_callback(
      "--no-auto-search", [&How] { How.SearchesAtCursor = false; },
      "Look for edits only when a lens or an action says so");
  // Some editors add it.
  Parser->add_flag("--stdio")->group("");
  Parser->add_flag(WorkerFlag, Request->IsWorker)->group("");
  return {
      .Parser = Parser,
      .Run = [Request](const Session &Run) { return runLsp(*Request, Run); },
      .Replays = false,
      .Shards = false};
}

} // namespace regtrim
