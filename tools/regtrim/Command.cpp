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

ExitStatus Session::present(Expected<Report> Result, raw_ostream &Out) const {
  if (Common.Progress)
    Common.Progress("");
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
  for (const std::string &Warning : Result.Warnings)
    WithColor::warning(errs(), "regtrim") << Warning << '\n';
  for (const std::string &Problem :
       concat<const std::string>(Result.Errors, Result.Skipped))
    fail(createStringError(Problem));
  if (!Result.Errors.empty() || !Result.Skipped.empty())
    return ExitStatus::Failed;
  return Result.hasFinding() ? ExitStatus::Finding : ExitStatus::Done;
}

} // namespace regtrim
