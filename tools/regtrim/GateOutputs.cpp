// Writes a gate's findings in each format that was asked for.
#include "GateOutputs.h"

#include "regtrim/Output/GateOutput.h"
#include "regtrim/Output/Output.h"
#include "regtrim/Support/DurableFile.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Json.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {

using Printer = void (*)(const GateReport &, raw_ostream &);

static const std::map<std::string, Printer> &printers() {
  static const std::map<std::string, Printer> Table = {
      {"text", printGateText},  {"json", printGateJson},
      {"sarif", printSarif},    {"github", printGitHub},
      {"gitlab", printGitLab},  {"markdown", printMarkdown},
      {"patch", printGatePatch}};
  return Table;
}

void GateOutputs::addOptions(CLI::App &Parser) {
  Parser.add_option("--format", Format, "How to print the result")
      ->check(CLI::IsMember(printers()));
  Parser.add_option("--output", Files, "Also write it to a file; repeatable")
      ->type_name("FORMAT=FILE")
      ->allow_extra_args(false)
      ->check([](const std::string &Text) {
        const auto [Name, File] = StringRef(Text).split('=');
        return printers().contains(Name.str()) && !File.empty() && File != "-"
                   ? ""
                   : "'" + Text + "' is not like sarif=regtrim.sarif";
      });
}

std::vector<std::string> GateOutputs::paths() const {
  std::vector<std::string> Paths;
  Paths.reserve(Files.size());
  for (const StringRef Each : Files)
    Paths.emplace_back(Each.split('=').second);
  return Paths;
}

static void printMessages(const Report &Measured, const Session &Run) {
  outs().flush();
  if (Run.Verbose)
    printRefusals(Measured, errs());
  printWarnings(Measured.Warnings);
  for (const std::string &Problem : Measured.Errors)
    fail(createStringError(Problem));
}

ExitStatus GateOutputs::present(const GateReport &Gate,
                                const Session &Run) const {
  Run.clearProgress();
  // As text, the errors alone say all that there is.
  if (Format != "text" || !Gate.Measured.Kernels.empty() ||
      Gate.Measured.Errors.empty())
    printers().at(Format)(Gate, outs());
  printMessages(Gate.Measured, Run);

  ExitStatus Status =
      Gate.status() == GateReport::Status::Passed   ? ExitStatus::Done
      : Gate.status() == GateReport::Status::Failed ? ExitStatus::Finding
                                                    : ExitStatus::Failed;
  for (const StringRef Each : Files) {
    const auto [Name, File] = Each.split('=');
    std::string Text;
    raw_string_ostream Out(Text);
    printers().at(Name.str())(Gate, Out);
    if (Error Failed = saveFile(File, Text))
      Status = fail(std::move(Failed));
  }
  return Status;
}

ExitStatus GateOutputs::presentFailure(Error Problem,
                                       const Session &Run) const {
  if (Problem.isA<RefusedOutput>())
    return fail(std::move(Problem));
  GateReport Gate = {.Root = realPath(".")};
  Gate.Measured.Errors = {toString(std::move(Problem))};
  return present(Gate, Run);
}

static ExitStatus presentShard(const CheckResult &Result, const Session &Run) {
  const Report &Measured = Result.Gate.Measured;
  std::string Plain;
  raw_string_ostream Stream(Plain);
  printJson(Measured, Stream);
  json::Value Document = cantFail(json::parse(Plain));
  (*Document.getAsObject())[TermsKey] = Result.Terms;
  outs() << formatv("{0:2}\n", Document);
  printMessages(Measured, Run);
  errs() << "This shard is measured, not judged: regtrim merge gives the "
            "verdict.\n";
  return Measured.Errors.empty() ? ExitStatus::Done : ExitStatus::Failed;
}

ExitStatus GateOutputs::presentCheck(Expected<CheckResult> Result,
                                     const Session &Run) const {
  if (!Result)
    return presentFailure(Result.takeError(), Run);
  Run.clearProgress();
  if (!Result->Terms.empty())
    return presentShard(*Result, Run);
  if (Result->Written.empty())
    return present(Result->Gate, Run);
  // Nothing was judged, so no output may say that it passed.
  if (Format == "json")
    printJson(Result->Gate.Measured, outs());
  (Format == "text" ? outs() : errs()) << formatv(
      "Wrote {0} to {1}.\n", counted(Result->KernelsWritten, "kernel"),
      displayPath(Result->Written));
  printMessages(Result->Gate.Measured, Run);
  return ExitStatus::Done;
}

} // namespace regtrim
