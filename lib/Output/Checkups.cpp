#include "regtrim/Output/CheckupOutput.h"
#include "regtrim/Support/Json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

void printText(ArrayRef<Checkup> Results, raw_ostream &Out) {
  for (const Checkup &Each : Results) {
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

void printJson(ArrayRef<Checkup> Results, raw_ostream &Stream) {
  json::OStream Out(Stream, 2);
  Out.object([&] {
    Out.attribute("version", 1);
    Out.attributeArray("checks", [&] {
      for (const Checkup &Each : Results)
        Out.object([&] {
          Out.attribute("name", Each.Name);
          Out.attribute("works", Each.Works);
          Out.attribute("required", Each.NeededFor.empty());
          putText(Out, "detail", Each.Detail);
          if (!Each.Works)
            Out.attribute("remedy", Each.Remedy);
        });
    });
  });
  Stream << '\n';
}

} // namespace regtrim
