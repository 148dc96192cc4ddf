// Checks the names in --passes against the table of passes.
#include "regtrim/Optimize/FixOptions.h"

#include "regtrim/Passes/Passes.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

Expected<std::vector<Step>> choosePasses(const FixOptions &Fix) {
  const auto Names =
      to_vector(map_range(allPasses(), std::mem_fn(&Pass::Name)));
  std::map<StringRef, StringRef> Named;
  for (const StringRef Each : Fix.Passes) {
    const auto [Name, Variant] = Each.split('=');
    const Pass *Known = find_if(
        allPasses(), [&](const Pass &Entry) { return Entry.Name == Name; });
    if (Known == allPasses().end())
      return failure("unknown pass '{0}': the passes are {1}", Name,
                     join(Names, ", "));
    if (!Fix.Allowed.contains(Known->Class))
      return failure("the pass '{0}' needs --allow {1}", Name,
                     nameOf(Known->Class));
    if (!Variant.empty() && !Fix.Force)
      return failure("'{0}' names a variant, which needs --force", Each);
    if (!Variant.empty() && !is_contained(split(Known->Variants, ' '), Variant))
      return failure("unknown variant '{0}': {1} has {2}", Variant, Name,
                     join(split(Known->Variants, ' '), ", "));
    Named[Name] = Variant;
  }
  std::vector<Step> Steps;
  for (const Pass &Each : allPasses())
    if (Fix.Passes.empty() ? Fix.Allowed.contains(Each.Class) &&
                                 (!Fix.Force || Each.Judge == JudgedBy::Figures)
                           : Named.contains(Each.Name))
      Steps.push_back({Each.Name.str(), Named[Each.Name].str()});
  return Steps;
}

void applySettings(const Config &Settings, FixOptions &Fix,
                   std::vector<Step> &Passes) {
  if (Settings.OldestCuda && Fix.OldestCuda == FixOptions().OldestCuda)
    Fix.OldestCuda = *Settings.OldestCuda;
  if (Fix.Passes.empty() && !Settings.Passes.empty()) {
    // A project may list passes that only some runs allow.
    erase_if(Passes, [&](const Step &Each) {
      return !is_contained(Settings.Passes, Each.Pass);
    });
    Fix.Passes = Settings.Passes;
  }
}

} // namespace regtrim
