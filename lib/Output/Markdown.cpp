// A gate's findings as a Markdown table, for a comment or a job's summary.
#include "GateWording.h"
#include "ReportText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

std::string escapeMarkdown(StringRef Text) {
  const std::string Line = onOneLine(Text);
  std::string Result;
  for (const auto [At, Each] : enumerate(Line)) {
    const bool InWord =
        Each == '_' && At && isAlnum(Line[At - 1]) && isAlnum(Line[At + 1]);
    if (!InWord && StringRef("\\`*_[]<>|&~$@#").contains(Each))
      Result += "&#" + utostr(Each) + ";";
    else
      Result += Each;
  }
  return Result;
}

static void printFenced(StringRef Text, StringRef Language, raw_ostream &Out) {
  std::string Fence = "```";
  while (Text.contains(Fence))
    Fence += '`';
  Out << '\n'
      << Fence << Language << '\n'
      << Text << (Text.ends_with("\n") ? "" : "\n") << Fence << '\n';
}

void printMarkdown(const GateReport &Gate, raw_ostream &Out) {
  Out << "### regtrim " << escapeMarkdown(summaryOf(Gate)) << '\n';
  for (const std::string &Each : Gate.Measured.Errors)
    printFenced(Each, "text", Out);

  std::vector<Finding> Rows = Gate.Findings;
  std::ranges::stable_sort(Rows, std::greater(), shownLevel);
  if (!Rows.empty())
    Out << "\n| Severity | Rule | Kernel | Architecture | Where | Finding |\n"
           "|---|---|---|---|---|---|\n";
  for (const Finding &Each : Rows) {
    std::string Where = pathInRoot(Gate, Each.Where.File);
    if (Each.Where.Line)
      Where += ":" + utostr(Each.Where.Line);
    Out << formatv("| {0} | {1} | {2} | {3} | {4} | {5} |\n",
                   Each.Waiver.empty() ? nameOf(Each.Level) : "waived",
                   infoOf(Each.Broken).Name, escapeMarkdown(Each.Kernel),
                   escapeMarkdown(Each.Arch), escapeMarkdown(Where),
                   escapeMarkdown(detailOf(Each)));
  }
  for (const std::string &Each : Gate.Measured.Warnings)
    Out << "\nWarning: " << escapeMarkdown(Each) << '\n';
  if (Gate.Patch.empty())
    return;
  Out << "\nThe suggested patch, recompiled but not timed:\n";
  printFenced(patchOf(Gate), "diff", Out);
}

} // namespace regtrim
