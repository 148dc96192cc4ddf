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
  std::vector<std::string> Allowed;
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
  if (!How.Common.Replay.Directory.empty())
    return fail(failure("the editor times nothing: fix takes --replay"));
  How.Fix.Wanted.AllowSpills = is_contained(Request.Allowed, "spills");
  for (const Safety Class : {Safety::Assumptions, Safety::Rounding})
    if (is_contained(Request.Allowed, nameOf(Class)))
      How.Fix.Allowed.insert(Class);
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
  Parser
      ->add_option("--max-regs", How.Fix.Wanted.MaxRegisters,
                   "A budget of registers for every kernel")
      ->check(CLI::Range(16, 255));
  Parser
      ->add_option("--min-blocks", How.Fix.Wanted.MinBlocks,
                   "A budget of blocks on a multiprocessor")
      ->check(CLI::Range(1, 64));
  Parser->add_option("--allow", Request->Allowed, "As for fix")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"spills", "assumptions", "rounding"}));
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
  return {Parser,
          [Request](const Session &Run) { return runLsp(*Request, Run); }};
}

} // namespace regtrim
