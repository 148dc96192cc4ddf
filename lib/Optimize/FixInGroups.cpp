#include "regtrim/Optimize/FixInGroups.h"

#include "regtrim/Measure/Combine.h"
#include "regtrim/Optimize/Target.h"
#include "regtrim/Project/Groups.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Parallel.h"

using namespace llvm;

namespace regtrim {

static std::vector<UnitGroup> chooseGroups(const CodeBase &Base,
                                           const FixOptions &Fix) {
  // There is one GPU, one recording, and one command that builds it all.
  if (Base.Shelf || !Fix.RunCommand.empty()) {
    UnitGroup All = {Base.membersToEdit(), 1};
    return All.Members.empty() ? std::vector<UnitGroup>()
                               : std::vector{std::move(All)};
  }
  const Project Selected(Base, Base.selectedMembers(), 1);
  const TargetFacts Target = factsOf(Selected, Selected.Baseline, Fix);
  std::set<FunctionId> Searched;
  for (const Instance &Each : Selected.Instances)
    if (Each.Selected && !Each.Kernel.empty() &&
        (Fix.Force || !Target.Kernels.at(Each.Kernel).Caps.empty()))
      Searched.insert(Each.Kernel);
  std::vector<UnitGroup> Groups = independentGroups(Base, Searched);
  return Base.Common.Part ? shareOf(std::move(Groups), *Base.Common.Part)
                          : Groups;
}

Expected<Report> fixInGroups(const CodeBase &Base, const FixOptions &Fix,
                             bool MayGoOn,
                             function_ref<Expected<Report>(Project &)> Patch) {
  const std::vector<UnitGroup> Groups = chooseGroups(Base, Fix);
  std::vector<Report> Parts(Groups.size());
  std::vector<std::string> Problems(Groups.size());
  auto Work = [&](size_t Number, unsigned Jobs) {
    auto Attempt = [&]() -> Expected<Report> {
      Project Files(Base, Groups[Number].Members, Jobs);
      if (Error Failed = Files.readTexts())
        return Failed;
      return Patch(Files);
    };
    Problems[Number] = toString(catching(Attempt).moveInto(Parts[Number]));
    Base.Status.advance(Groups[Number].Weight);
  };

  size_t Left = 0;
  for (const UnitGroup &Each : Groups)
    Left += Each.Weight;
  Base.Status.beginStage(Left);
  // A group that would outlast the others gets all the jobs; the rest get one.
  const unsigned Jobs = Base.Common.Jobs;
  size_t Next = 0;
  for (; Next < Groups.size() && Groups[Next].Weight * Jobs > Left; ++Next) {
    Work(Next, Jobs);
    Left -= Groups[Next].Weight;
  }
  forEachInParallel(Jobs, Groups.size() - Next,
                    [&](size_t Offset) { Work(Next + Offset, 1); });

  Report Whole = Base.newReport();
  Whole.Skipped = Base.errors();
  for (std::string &Problem : Problems) {
    if (Problem.empty())
      continue;
    if (!MayGoOn || (Groups.size() == 1 && !Base.Common.Part))
      return failure("{0}", Problem);
    Whole.Skipped.push_back(std::move(Problem));
  }
  return combine(std::move(Whole), std::move(Parts));
}

} // namespace regtrim
