// A gate's findings, for people and for CI systems.
#pragma once

#include "regtrim/Gate/Gate.h"
#include "llvm/Support/raw_ostream.h"

namespace regtrim {

/// As a compiler would: `file:line: error: what [rule]`. For `verify`, the
/// figures and the verdicts.
void printGateText(const GateReport &Gate, llvm::raw_ostream &Out);
/// The measured report's JSON, with the findings added.
void printGateJson(const GateReport &Gate, llvm::raw_ostream &Out);
void printSarif(const GateReport &Gate, llvm::raw_ostream &Out);
/// Workflow commands, which GitHub Actions turns into annotations.
void printGitHub(const GateReport &Gate, llvm::raw_ostream &Out);
/// A Code Quality report.
void printGitLab(const GateReport &Gate, llvm::raw_ostream &Out);
void printMarkdown(const GateReport &Gate, llvm::raw_ostream &Out);
/// The suggested patch alone, for `git apply` in GateReport::Root.
void printGatePatch(const GateReport &Gate, llvm::raw_ostream &Out);

} // namespace regtrim
