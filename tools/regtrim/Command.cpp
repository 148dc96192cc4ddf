// Prints reports and messages, and chooses the exit status.
#include "Command.h"

#include "regtrim/Output/ExplainOutput.h"
#include "regtrim/Output/Output.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace regtrim {

ExitStatus fail(Error Problem) {
  WithColor::error(errs(), "regtrim") << toString(std::move(Problem)) << '\n';
  return ExitStatus::Failed;
}

void printWarnings(ArrayRef<std::string> Warnings) {
  for (const std::string &Warning : Warnings)
    WithColor::warning(errs(), "regtrim") << Warning << '\n';
}

void Session::clearProgress() const {
  if (Common.Progress)
    Common.Progress("");
}

ExitStatus Session::present(Expected<Report> Result, raw_ostream &Out) const {
  clearProgress();
  if (!Result)
    return fail(Result.takeError());
  if (Verbose)
    printRefusals(*Result, errs());
  if (Format == "json" || Result->Part)
    printJson(*Result, Out);
  else if (Format == "html")
    printHtml(*Result, Out);
  else
    printText(*Result, Out);
  Out.flush();
  return conclude(*Result);
}

ExitStatus Session::conclude(const Report &Result) {
  printWarnings(Result.Warnings);
  for (const std::string &Problem :
       concat<const std::string>(Result.Errors, Result.Skipped))
    fail(createStringError(Problem));
  if (!Result.Errors.empty() || !Result.Skipped.empty())
    return ExitStatus::Failed;
  return Result.hasFinding() ? ExitStatus::Finding : ExitStatus::Done;
}

} // namespace regtrim
