// A launch of a constant size must start, whether or not all launches are seen.
#include "CodeBase.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

void CodeBase::findLargestLaunches() {
  // Only its own file launches a kernel with internal linkage.
  auto KeyOf = [&](size_t Number, const std::string &Signature) {
    const UnitSummary &Summary = Readings[Number].Summary;
    const bool IsPrivate = any_of(Summary.Instances, [&](const auto &Each) {
      return Each.Name.Signature == Signature &&
             Summary.Private.contains(Each.Kernel);
    });
    return std::tuple(Signature, Members[Number].Source.Arch.Real,
                      IsPrivate ? Number : Members.size());
  };
  using Site = std::pair<size_t, const Launch *>;
  std::map<decltype(KeyOf(0, "")), std::vector<Site>> Sites;
  for (const auto [Number, Read] : enumerate(Readings))
    for (const Launch &Each : Read.Summary.Survey.Launches)
      if (Each.Threads)
        Sites[KeyOf(Number, Each.Signature)].emplace_back(Number, &Each);

  for (const auto [Number, Owner] : enumerate(Members))
    for (const auto [Kernel, Facts] : zip(Owner.Instances, Owner.Details)) {
      int Largest = Facts.Block.known() ? Facts.Block.Threads : 0;
      for (const auto &[From, Each] :
           Sites[KeyOf(Number, Facts.Name.Signature)]) {
        // Two programs may each define a kernel of this name.
        const UnitSummary::Instance *Own =
            Readings[From].Summary.find(Facts.Name);
        if (*Each->Threads <= Largest || (Own && Own->Kernel != Kernel.Kernel))
          continue;
        Largest = *Each->Threads;
        Facts.LargestLaunch = {BlockSize::Source::Launches, Largest,
                               formatv("the launch at {0}:{1}",
                                       displayPath(Each->Where.File),
                                       Each->Where.Line)};
      }
    }
}

} // namespace regtrim
