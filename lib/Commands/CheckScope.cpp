// Which of a baseline's kernels a run would find, were they still there.
#include "CheckTerms.h"
#include "regtrim/Support/Paths.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regtrim {

static Coverage reachOfFile(const CodeBase &Base, const std::string &File) {
  const BuildPlan &Plan = Base.Plan;
  const bool IsNamed =
      Plan.Places.empty() || any_of(Plan.Places, [&](StringRef Place) {
        return isWithin(File, Place);
      });
  if (IsNamed && Base.Common.Since.empty())
    return Coverage::Covered;
  if (!sys::fs::exists(File))
    return IsNamed ? Coverage::Covered : Coverage::Partly;
  const auto Readers = Base.Readers.find(File);
  auto IsAsked = [&](size_t Number) { return Base.Members[Number].IsAsked; };
  if (Readers == Base.Readers.end() || none_of(Readers->second, IsAsked))
    return Coverage::Outside;
  // Without a database, files that are not named may include a header too.
  return all_of(Readers->second, IsAsked) && (IsNamed || !Plan.Database.empty())
             ? Coverage::Covered
             : Coverage::Partly;
}

Scope scopeOf(const CodeBase &Base, const Baseline &Earlier) {
  Scope Run = {.KernelPatterns = Base.Common.KernelPatterns};
  if (!Base.Common.Architectures.empty())
    for (const CodeBase::Member &Each : Base.Members)
      if (!is_contained(Run.Architectures, Each.Source.Arch.Real))
        Run.Architectures.push_back(Each.Source.Arch.Real);
  for (const KernelRecord &Each : Earlier.Kernels)
    if (const Coverage Far = reachOfFile(Base, Each.File);
        Far != Coverage::Covered)
      Run.Files[Each.File] = Far;
  Run.OmitsFiles = Run.OnlyChanged = !Base.Common.Since.empty();

  // Directories that hold all the sources stand for their headers elsewhere.
  const bool HasAllSources =
      Base.Plan.Database.empty() && !Run.OnlyChanged &&
      all_of(Base.Plan.Places,
             [](StringRef Place) { return sys::fs::is_directory(Place); }) &&
      none_of(Run.Files, [](const auto &Entry) {
        return Entry.second == Coverage::Outside ||
               Entry.first.ends_with(".cu");
      });
  if (HasAllSources)
    Run.Files.clear();
  return Run;
}

} // namespace regtrim
