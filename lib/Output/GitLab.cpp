// A gate's findings as a Code Quality report for GitLab.
#include "GateWording.h"
#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Json.h"
#include "regtrim/Support/Text.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

static json::Object issueOf(StringRef Check, StringRef Text, StringRef Level,
                            const std::string &Fingerprint, StringRef Path,
                            unsigned Line) {
  return json::Object{
      {"check_name", ("regtrim/" + Check).str()},
      {"description", asUtf8(Text)},
      {"severity", Level},
      {"fingerprint", Fingerprint},
      {"location",
       json::Object{{"path", asUtf8(Path)},
                    {"lines", json::Object{{"begin", std::max(Line, 1U)}}}}}};
}

void printGitLab(const GateReport &Gate, raw_ostream &Out) {
  json::Array Issues;
  // An empty report would show every earlier finding as fixed.
  for (const std::string &Each : Gate.Measured.Errors)
    Issues.push_back(issueOf(infoOf(Rule::Undecided).Name, Each, "blocker",
                             Digest().add(Each).hex(), ".", 1));
  for (const Finding &Each : Gate.Findings)
    Issues.push_back(issueOf(
        infoOf(Each.Broken).Name, sentenceOf(Each),
        Each.fails()    ? "major"
        : Each.counts() ? "minor"
                        : "info",
        Each.Fingerprint, pathInRoot(Gate, Each.Where.File), Each.Where.Line));
  Out << formatv("{0:2}\n", json::Value(std::move(Issues)));
}

} // namespace regtrim
