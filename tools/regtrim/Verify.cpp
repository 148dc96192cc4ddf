// The command line of `regtrim verify`.
#include "GateOutputs.h"
#include "OutputFiles.h"
#include "regtrim/Git/Git.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {
namespace {

struct VerifyRequest {
  std::vector<std::string> Files;
  std::string Revision, PatchFile;
  EditDemands Wanted;
  GateOutputs To;
};

Expected<Report> compare(const VerifyRequest &Request, const Options &Common) {
  if (!Request.Revision.empty())
    return verifyRevision(Request.Files, Request.Revision, Common);
  if (!Request.PatchFile.empty())
    return verifyPatch(Request.Files, Request.PatchFile, Common);
  if (Request.Files.size() != 2)
    return failure("verify takes an old and a new file, or --base or --patch "
                   "(see --help)");
  return verifyEdit(Request.Files[0], Request.Files[1], Common);
}

ExitStatus runVerify(const VerifyRequest &Request, Session Run) {
  Run.Common.Outputs = Request.To.paths();
  std::vector<std::string> Inputs = Request.Files;
  Inputs.push_back(Request.PatchFile == "-" ? "/dev/stdin" : Request.PatchFile);
  if (Error Failed = checkOutputs(Run.Common.Outputs, OutputKind::Report,
                                  Inputs, Run.Common))
    return fail(std::move(Failed));
  auto Compared = compare(Request, Run.Common);
  if (!Compared)
    return Request.To.presentFailure(Compared.takeError(), Run);
  GateReport Gate = evaluateEdit(std::move(*Compared), Request.Wanted);
  Gate.Reference = Request.Revision;
  const std::vector<KernelReport> &Kernels = Gate.Measured.Kernels;
  Gate.Root = projectRoot(realPath("."),
                          Kernels.empty() ? "" : Kernels.front().Where.File);
  return Request.To.present(Gate, Run);
}

} // namespace

Command addVerifyCommand(CLI::App &Program) {
  CLI::App *Parser = Program.add_subcommand(
      "verify", "Compare two versions; exit 1 if a kernel is worse");
  const auto Request = std::make_shared<VerifyRequest>();
  Parser->add_option("files", Request->Files,
                     "The file before the edit and after it; with --base or "
                     "--patch, any files or directories");
  Request->To.addOptions(*Parser);
  CLI::Option *Base =
      Parser
          ->add_option("--base", Request->Revision,
                       "Compare the work tree with this git revision")
          ->check(needsValue);
  Parser
      ->add_option(
          "--patch", Request->PatchFile,
          "Measure this patch without applying it; - is standard input")
      ->check(needsValue)
      ->excludes(Base);
  Parser->add_flag("--require-gain", Request->Wanted.RequiresGain,
                   "Also exit 1 if no kernel is better");
  Parser->add_flag("--same-results", Request->Wanted.RequiresSameResults,
                   "Also exit 1 if a kernel computes other bits, and 2 if that "
                   "is undecided");
  return {
      .Parser = Parser,
      .Run = [Request](const Session &Run) { return runVerify(*Request, Run); },
      .Shards = false,
      .JudgesSpills = true};
}

} // namespace regtrim
