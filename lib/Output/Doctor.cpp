// The result of `doctor` as text and as JSON.
#include "ReportJson.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

void printText(ArrayRef<ToolStatus> Results, raw_ostream &Out) {
  for (const ToolStatus &Each : Results) {
    std::string Text = StringRef(Each.Detail).trim().str();
    if (!Each.Works && !Each.NeededFor.empty())
      Text += "\nneeded only for " + Each.NeededFor;
    if (!Each.Works)
      Text += "\nto get it, " + Each.Remedy;
    Out << formatv("{0,-8} {1,-14} {2}\n", Each.Works ? "ok" : "missing",
                   Each.Name,
                   join(split(Text, '\n'), "\n" + std::string(24, ' ')));
  }
}

void printJson(ArrayRef<ToolStatus> Results, raw_ostream &Stream) {
  printDocument(Stream, [&](json::OStream &Out) {
    putEach(Out, "checks", Results, [&](const ToolStatus &Each) {
      Out.attribute("name", Each.Name);
      Out.attribute("works", Each.Works);
      Out.attribute("required", Each.NeededFor.empty());
      putText(Out, "detail", Each.Detail);
      if (!Each.Works)
        Out.attribute("remedy", Each.Remedy);
    });
  });
}

} // namespace regtrim
