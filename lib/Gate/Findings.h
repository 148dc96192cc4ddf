// What the gates share in wording and ordering their findings.
#pragma once

#include "regtrim/Gate/Gate.h"

namespace regtrim {

/// "40 registers, occupancy 75%", with the spills and the stack if it has any.
std::string describeRecord(const KernelRecord &Kernel);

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
