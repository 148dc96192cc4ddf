// The command line of `regtrim tune`.
#include "OutputFiles.h"
#include "PatchOutput.h"
#include "regtrim/Support/Error.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {
namespace {

struct TuneRequest {
  std::vector<std::string> Paths;
  FixOptions Fix;
  RecordOptions Record;
  PatchOutput To;
};

ExitStatus runTune(const TuneRequest &Request, Session Run) {
  if (Run.AfterDashes.empty())
    return fail(
        failure("name the program after --, as in: regtrim tune -- ./app"));
  Run.Common.NvccArguments.clear();
  if (!Request.To.FixesFile.empty())
    Run.Common.Outputs = {Request.To.FixesFile};
  if (Error Failed = checkOutputs(Run.Common.Outputs, OutputKind::Report,
                                  Request.Paths, Run.Common))
    return fail(std::move(Failed));
  return presentPatch(tuneProgram(Request.Paths, Run.AfterDashes, Run.Common,
                                  Request.Record, Request.Fix),
                      Request.To, Run);
}

} // namespace

Command addTuneCommand(CLI::App &Program) {
  CLI::App *Parser = Program.add_subcommand(
      "tune", "Run a program, and patch its kernels to be faster on this GPU");
  const auto Request = std::make_shared<TuneRequest>();
  Parser->add_option("paths", Request->Paths, PathsHelp);
  addPatchOptions(*Parser, Request->To);
  addSearchOptions(*Parser, Request->Fix);
  Parser
      ->add_option("--recording", Request->Record.Directory,
                   "Keep the recording in this directory")
      ->check(needsValue);
  addRecordingOptions(*Parser, Request->Record);
  Parser->footer("The program and its arguments follow --.");
  return {
      .Parser = Parser,
      .Run = [Request](const Session &Run) { return runTune(*Request, Run); },
      .Replays = false,
      .Shards = false};
}

} // namespace regtrim
