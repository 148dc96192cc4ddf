#include "GateWording.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

/// The runner decodes these characters and no others.
static std::string escaped(StringRef Text, bool IsProperty = false) {
  std::string Result;
  for (const char Each : Text)
    if (StringRef(IsProperty ? "%\r\n:," : "%\r\n").contains(Each))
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
        << " file=" << escaped(pathInRoot(Gate, Each.Where.File), true);
    if (Each.Where.Line)
      Out << ",line=" << Each.Where.Line;
    Out << ",title=regtrim " << infoOf(Each.Broken).Name
        << "::" << escaped(sentenceOf(Each)) << '\n';
  }
  Out << "regtrim " << onOneLine(summaryOf(Gate)) << '\n';
}

} // namespace regtrim
