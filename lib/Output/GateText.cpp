// A gate's findings as sentences, and in the format of a compiler's messages.
#include "GateWording.h"
#include "regtrim/Output/Output.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <filesystem>

using namespace llvm;

namespace regtrim {

std::string detailOf(const Finding &Found) {
  std::string Text = Found.Message;
  if (!Found.Waiver.empty())
    Text += "; waived: " + Found.Waiver;
  if (!Found.Remedy.empty())
    Text += "; the suggested patch gives " + Found.Remedy;
  return Text;
}

std::string sentenceOf(const Finding &Found) {
  if (Found.Kernel.empty())
    return detailOf(Found);
  return formatv("'{0}' on {1}: {2}", Found.Kernel, Found.Arch,
                 detailOf(Found));
}

std::string summaryOf(const GateReport &Gate) {
  std::vector<std::string> Counts;
  for (const Severity Level :
       {Severity::Error, Severity::Warning, Severity::Note})
    if (const size_t Number = count_if(Gate.Findings, [&](const Finding &Each) {
          return Each.Level == Level && Each.Waiver.empty();
        }))
      Counts.push_back(counted(Number, nameOf(Level)));
  if (const size_t Number = count_if(Gate.Findings, [](const Finding &Each) {
        return !Each.Waiver.empty();
      }))
    Counts.push_back(utostr(Number) + " waived");

  const Report &Measured = Gate.Measured;
  std::string Text = nameOf(Gate.status());
  if (Measured.Kernels.empty() && !Measured.Errors.empty())
    return Text;
  Text += ": " + counted(Measured.Kernels.size(), "kernel");
  if (!Gate.Reference.empty())
    Text += " against " + Gate.Reference;
  Text += ", with " + Measured.Compiler;
  return Counts.empty() ? Text : Text + "; " + join(Counts, ", ");
}

std::string pathInRoot(const GateReport &Gate, StringRef File) {
  const std::string Relative =
      std::filesystem::path(File.str()).lexically_relative(Gate.Root);
  return Relative.empty() ? File.str() : Relative;
}

std::string onOneLine(StringRef Text) {
  std::string Line = Text.str();
  std::ranges::replace_if(
      Line, [](unsigned char Each) { return Each < ' ' || Each == 127; }, ' ');
  return Line;
}

std::string patchOf(const GateReport &Gate) {
  return patchText(Gate.Patch, Gate.Root);
}

void printGatePatch(const GateReport &Gate, raw_ostream &Out) {
  Out << patchOf(Gate);
}

/// Those who judge an edit want every kernel's figures.
static void printVerdicts(const GateReport &Gate, raw_ostream &Out) {
  printText(Gate.Measured, Out);
  for (const Finding &Each : Gate.Findings)
    if (Each.Broken == Rule::NoGain)
      Out << "\nFailed: " << Each.Message << ".\n";
    else if (Each.fails() &&
             is_contained({Rule::Results, Rule::Undecided}, Each.Broken))
      Out << formatv(
          "\n{0}: --same-results asks for the same bits from '{1}' [{2}].\n",
          Each.Broken == Rule::Results ? "Failed" : "Undecided", Each.Kernel,
          Each.Arch);
}

void printGateText(const GateReport &Gate, raw_ostream &Out) {
  if (Gate.Measured.Kind == Report::Command::Verify)
    return printVerdicts(Gate, Out);
  for (const Finding &Each : Gate.Findings) {
    Out << onOneLine(displayPath(Each.Where.File));
    if (Each.Where.Line)
      Out << ':' << Each.Where.Line;
    Out << formatv(": {0}: {1} [{2}]\n", nameOf(shownLevel(Each)),
                   onOneLine(sentenceOf(Each)), infoOf(Each.Broken).Name);
  }
  Out << "regtrim " << onOneLine(summaryOf(Gate)) << '\n';
  if (!Gate.Patch.empty())
    Out << "\nThe suggested patch, recompiled but not timed:\n\n"
        << patchOf(Gate);
}

} // namespace regtrim
