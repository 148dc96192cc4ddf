// The JSON of a verdict on results.
#include "ReportJson.h"
#include "regtrim/Support/Files.h"

using namespace llvm;

namespace regtrim {

static void putStore(json::OStream &Out, const ResultsCheck::Store &First) {
  if (First.Where.Line)
    putPlace(Out, First.Where);
  Out.attribute("thread", First.Thread);
  Out.attribute("block", First.Block);
  putText(Out, "address", First.Address);
  for (const auto &[Key, Value] :
       {std::pair("before", First.Before), std::pair("after", First.After)})
    Out.attribute(Key, Value.empty() ? nullptr : json::Value(Value));
}

void putResults(json::OStream &Out, const ResultsCheck &Check) {
  Out.attribute("results", nameOf(Check.Found));
  Out.attributeObject("results_detail", [&] {
    constexpr std::array Sources = {"cpu", "identical code", "identical ptx",
                                    "replay"};
    Out.attribute("evidence", Sources[static_cast<size_t>(Check.By)]);
    putText(Out, "summary", describe(Check));
    if (!Check.Reason.empty())
      putText(Out, "reason", Check.Reason);
    if (Check.FirstDifference)
      Out.attributeObject("first_difference",
                          [&] { putStore(Out, *Check.FirstDifference); });
    if (!Check.FusedOtherwise.empty())
      putEach(Out, "fused_differently", Check.FusedOtherwise,
              [&](const Location &Each) { putPlace(Out, Each); });
    if (!Check.Covered.Instructions)
      return;
    Out.attribute("inputs", Check.Covered.Inputs);
    Out.attribute("instructions", Check.Covered.Instructions);
    Out.attribute("instructions_reached", Check.Covered.InstructionsReached);
    Out.attribute("instructions_forced", Check.Covered.InstructionsForced);
    Out.attribute("stores", Check.Covered.Stores);
    Out.attribute("stores_reached", Check.Covered.StoresReached);
  });
}

} // namespace regtrim
