// A gate's findings as workflow commands for GitHub Actions.
#include "GateWording.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

/// The runner decodes these characters and no others.
static constexpr StringLiteral InMessage = "%\r\n", InProperty = "%\r\n:,";

static std::string escaped(StringRef Text, StringRef Special = InMessage) {
  std::string Result;
  for (const char Each : Text)
    if (Special.contains(Each))
      Result += "%" + toHex(StringRef(&Each, 1));
    else
      Result += Each;
  return Result;
}

void printGitHub(const GateReport &Gate, raw_ostream &Out) {
  for (const std::string &Each : Gate.Measured.Errors)
    Out << "::error title=regtrim could not decide::" << escaped(Each) << '\n';
  for (const Finding &Each : Gate.Findings) {
    const Severity Level = shownLevel(Each);
    Out << "::" << (Level == Severity::Note ? "notice" : nameOf(Level))
        << " file=" << escaped(pathInRoot(Gate, Each.Where.File), InProperty);
    if (Each.Where.Line)
      Out << ",line=" << Each.Where.Line;
    Out << ",title=regtrim " << infoOf(Each.Broken).Name
        << "::" << escaped(sentenceOf(Each)) << '\n';
  }
  Out << "regtrim " << onOneLine(summaryOf(Gate)) << '\n';
}

} // namespace regtrim
