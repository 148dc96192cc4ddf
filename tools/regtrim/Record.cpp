// The command line of `regtrim record`.
#include "OutputFiles.h"
#include "regtrim/Output/Output.h"
#include "regtrim/Support/DurableFile.h"
#include "regtrim/Support/Error.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {
namespace {

struct RecordRequest {
  RecordOptions Record;
  std::vector<std::string> KernelPatterns;
  std::string JsonFile;
};

ExitStatus runRecord(const RecordRequest &Request, const Session &Run) {
  if (Run.AfterDashes.empty())
    return fail(failure(
        "name the program after --, as in: regtrim record -o DIR -- ./app"));
  if (Error Failed = checkOutputs({Request.JsonFile}, OutputKind::Report,
                                  Run.AfterDashes, Run.Common))
    return fail(std::move(Failed));
  Options Common = Run.Common;
  Common.KernelPatterns = Request.KernelPatterns;
  auto Result = recordProgram(Run.AfterDashes, Common, Request.Record);
  if (!Result)
    return fail(Result.takeError());
  // Standard output is the program's.
  printText(*Result, errs());
  printWarnings(Result->Warnings);
  std::string Json;
  raw_string_ostream Out(Json);
  printJson(*Result, Out);
  if (!Request.JsonFile.empty())
    if (Error Failed = saveFile(Request.JsonFile, Json))
      return fail(std::move(Failed));
  return static_cast<ExitStatus>(Result->ExitStatus);
}

} // namespace

void addRecordingOptions(CLI::App &Parser, RecordOptions &Record) {
  Parser
      .add_option_function<double>(
          "--min-share",
          [&Record](double Percent) { Record.LeastShare = Percent / 100; },
          "Keep kernels with this percentage of the GPU time; 1 by default")
      ->check(CLI::Range(0.0, 100.0));
  Parser
      .add_option("--max-size", Record.MostBytes,
                  "The most to store, such as 500M; 16G by default")
      ->transform(CLI::AsSizeValue(false));
  Parser.add_option("--cupti", Record.CuptiPath,
                    "The CUPTI library, if not in the toolkit");
}

Command addRecordCommand(CLI::App &Program) {
  CLI::App *Parser = Program.add_subcommand(
      "record", "Run a program and capture its kernel launches for --replay");
  const auto Request = std::make_shared<RecordRequest>();
  Parser
      ->add_option("-o,--output", Request->Record.Directory,
                   "The directory for the recording")
      ->required();
  Parser
      ->add_option("--kernel", Request->KernelPatterns,
                   "Only kernels with this name or glob, or lambdas in this "
                   "function; repeatable")
      ->allow_extra_args(false);
  addRecordingOptions(*Parser, Request->Record);
  Parser->add_option("--json", Request->JsonFile,
                     "Also write the table to this file");
  Parser->footer("The program and its arguments follow --.");
  return {
      .Parser = Parser,
      .Run = [Request](const Session &Run) { return runRecord(*Request, Run); },
      .Compiles = false};
}

} // namespace regtrim
