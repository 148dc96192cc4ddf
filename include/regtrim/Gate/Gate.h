// Turns measured figures into findings, and those into a pass or a failure.
#pragma once

#include "regtrim/Core/Config.h"
#include "regtrim/Gate/Scope.h"

namespace regtrim {

/// Whether fewer registers could end a finding of this kind.
inline bool isRegression(Rule Broken) {
  return Broken <= Rule::Launch || Broken == Rule::Growth;
}

struct Finding {
  Rule Broken;
  Severity Level;
  Location Where; ///< Line 0 stands for the whole file.
  /// Both are empty unless it is about a kernel.
  std::string Kernel, Arch;
  std::string Message;          ///< It does not name the kernel.
  std::optional<size_t> Number; ///< In Report::Kernels, if it is there.
  std::string Waiver;           ///< The reason, if it is waived.
  /// What GateReport::Patch makes of the kernel, if that ends this finding.
  std::string Remedy;
  /// Unique in a report. It outlasts changes of line, figures and, unless
  /// kernels share a name, of parameters and file.
  std::string Fingerprint;

  bool counts() const { return Waiver.empty() && Level >= Severity::Warning; }
  bool fails() const { return Waiver.empty() && Level == Severity::Error; }
};

/// What every output of `check` renders.
struct GateReport {
  enum class Status : char { Passed, Failed, Undecided };

  Report Measured;       ///< Its Errors leave the gate undecided.
  std::string Reference; ///< What was compared with, as the user calls it.
  std::string Root;      ///< The directory that CI systems take paths from.
  /// For each measured kernel, what it was.
  std::vector<std::optional<KernelRecord>> Earlier;
  std::vector<Finding> Findings;
  std::vector<FileChange> Patch;

  Status status() const;
};

const char *nameOf(GateReport::Status Outcome);

/// What measured kernels are held to.
struct GatePolicy {
  Baseline Earlier;
  std::string File; ///< That holds Earlier; empty if that is a revision.
  Config Settings;
  KernelSettings Budget; ///< For all kernels, in place of the settings'.
  Scope Run;
};

GateReport evaluateGate(Report Measured, const GatePolicy &Wanted);

/// Takes the patch of \p Fixed if it ends a finding or if, with
/// \p ReportsFixable, it improves a kernel, which is then a finding too.
void attachPatch(GateReport &Gate, const Report &Fixed,
                 const GatePolicy &Wanted, bool ReportsFixable);

/// The earlier baseline with \p Measured in place of the part that it covers.
llvm::Expected<Baseline> updatedBaseline(const Report &Measured,
                                         const GatePolicy &Wanted);

struct EditDemands {
  bool RequiresGain = false, RequiresSameResults = false;
};

/// The verdicts of `verify` as findings.
GateReport evaluateEdit(Report Compared, EditDemands Wanted);

} // namespace regtrim
