// The steps that make findings: applying the rules, then the settings, and
// putting the result in order.
#pragma once

#include "regtrim/Core/FigureText.h"
#include "regtrim/Gate/Gate.h"

namespace regtrim {

struct Violation {
  Rule Broken;
  std::string Message;
};

/// What the rules say of \p Kernel, built as \p Now. \p Old is absent for a new
/// kernel.
std::vector<Violation> applyRules(const KernelReport &Kernel,
                                  const Figures &Now,
                                  const std::optional<KernelRecord> &Old,
                                  const GatePolicy &Wanted);

/// A finding about the measured kernel \p Number, at the rule's own severity.
Finding findingAbout(const Report &Measured, size_t Number, Rule Broken,
                     std::string Message);

/// Gives \p Found the severity and the waiver that \p Settings have for it.
/// Returns the waivers that cover it.
std::vector<const Waiver *> applySettings(Finding &Found,
                                          const Report &Measured,
                                          const CheckSettings &Settings);

/// Drops the findings that are off, sorts the rest and fingerprints them.
void finishFindings(GateReport &Gate);

/// The names by which the settings may refer to \p Kernel.
std::vector<std::string> patternNames(const KernelReport &Kernel);

} // namespace regtrim
