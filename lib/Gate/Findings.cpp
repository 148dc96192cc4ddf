// Gives findings their severities, waivers, order and fingerprints.
#include "Findings.h"

#include "regtrim/Support/Cache.h"
#include "llvm/ADT/StringExtras.h"

#include <filesystem>

using namespace llvm;

namespace regtrim {

GateReport::Status GateReport::status() const {
  // An edit that is known to be wrong is not undecided, whatever else is.
  if (Measured.Kind == Report::Command::Verify && Measured.Errors.empty() &&
      any_of(Findings, [](const Finding &Each) {
        return Each.fails() && Each.Broken != Rule::Undecided;
      }))
    return Status::Failed;
  Status Worst = Measured.Errors.empty() ? Status::Passed : Status::Undecided;
  for (const Finding &Each : Findings)
    if (Each.fails())
      Worst = std::max(Worst, Each.Broken == Rule::Undecided ? Status::Undecided
                                                             : Status::Failed);
  return Worst;
}

const char *nameOf(GateReport::Status Outcome) {
  constexpr const char *Names[] = {"passed", "failed", "undecided"};
  return Names[static_cast<size_t>(Outcome)];
}

Finding findingAbout(const Report &Measured, size_t Number, Rule Broken,
                     std::string Message) {
  const KernelReport &Kernel = Measured.Kernels[Number];
  return {Broken,      infoOf(Broken).Default, Kernel.Where, Kernel.Name,
          Kernel.Arch, std::move(Message),     Number};
}

std::vector<std::string> patternNames(const KernelReport &Kernel) {
  std::vector<std::string> Names = namesOfKernel(Kernel.Name);
  append_values(Names, Kernel.Symbol, Kernel.Identity.Label);
  return Names;
}

std::vector<const Waiver *> applySettings(Finding &Found,
                                          const Report &Measured,
                                          const CheckSettings &Settings) {
  Found.Level = Settings.severityOf(Found.Broken);
  if (Found.Kernel.empty() || !Found.counts())
    return {};
  const std::vector<std::string> Names =
      Found.Number ? patternNames(Measured.Kernels[*Found.Number])
                   : namesOfKernel(Found.Kernel);
  std::vector<const Waiver *> Covering;
  for (const Waiver &Each : Settings.Waivers)
    if (Each.covers(Found.Broken, Names))
      Covering.push_back(&Each);
  if (!Covering.empty())
    Found.Waiver = Covering.front()->Reason;
  return Covering;
}

void finishFindings(GateReport &Gate) {
  erase_if(Gate.Findings,
           [](const Finding &Each) { return Each.Level == Severity::Off; });
  // What bears on all kernels is read first.
  std::ranges::stable_sort(Gate.Findings, {}, [](const Finding &Each) {
    return std::tuple(Each.Broken != Rule::Toolkit, Each.Where, Each.Number,
                      Each.Broken);
  });

  std::map<std::pair<StringRef, StringRef>, unsigned> KernelsNamed;
  for (const KernelReport &Each : Gate.Measured.Kernels)
    ++KernelsNamed[{Each.Name, Each.Arch}];
  std::map<std::string, unsigned> Seen;
  for (Finding &Each : Gate.Findings) {
    Digest Identity;
    Identity.add(infoOf(Each.Broken).Name).add(Each.Kernel).add(Each.Arch);
    if (Each.Broken == Rule::UnusedWaiver)
      Identity.add(Each.Message);
    if (Each.Number && KernelsNamed[{Each.Kernel, Each.Arch}] > 1)
      Identity.add(Gate.Measured.Kernels[*Each.Number].Signature)
          .add(std::filesystem::path(Each.Where.File).filename().string());
    const std::string Hash = Identity.hex().substr(0, 32);
    const unsigned Repeats = Seen[Hash]++;
    Each.Fingerprint = Repeats ? Hash + "-" + utostr(Repeats) : Hash;
  }
}

} // namespace regtrim
