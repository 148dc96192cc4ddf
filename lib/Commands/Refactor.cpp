#include "regtrim/Commands/Editor.h"
#include "regtrim/Optimize/Fixer.h"
#include "regtrim/Optimize/Propose.h"
#include "regtrim/Optimize/Target.h"
#include "regtrim/Passes/Passes.h"
#include "regtrim/Support/Error.h"

using namespace llvm;

namespace regtrim {

static Refactoring tryPass(Project &Files, const FixOptions &Fix,
                           const FunctionId &Function,
                           const std::string &Name) {
  Fixer Work(Files, Fix, {{Name, ""}}, nullptr);
  Work.forceOn(Function, Name);
  Refactoring Tried = {Name};
  Tried.Refusal = toString(Work.confirm());
  if (Tried.Refusal.empty())
    Tried.Refusal = toString(Work.report().moveInto(Tried.Result));
  for (KernelReport &Each : Tried.Result.Kernels) {
    // No cap was tried on its own.
    Each.CapOnly.reset();
    if (Tried.Result.Changes.empty())
      Tried.Refusal = Each.Note;
  }
  return Tried;
}

static Error refactor(const SurveyedFunction &Function, Options Common,
                      FixOptions Fix, function_ref<void(Refactoring)> Use) {
  Common.KernelPatterns.clear();
  auto Loaded =
      CodeBase::load({Report::Command::Fix, Function.Kernels.Paths}, Common);
  if (!Loaded)
    return Loaded.takeError();
  CodeBase &Base = **Loaded;
  if (Error Failed = Base.check(/*Strict=*/true))
    return Failed;
  const auto Info = Base.Index.Functions.find(Function.Id);
  if (Info == Base.Index.Functions.end())
    return failure("'{0}' is gone", Function.Name);
  if (!Info->second.NotEditable.empty())
    return failure("'{0}' is not edited: {1}", Function.Name,
                   Info->second.NotEditable);
  for (CodeBase::Member &Each : Base.Members)
    for (Instance &Kernel : Each.Instances)
      Kernel.Selected = Info->second.Kernels.contains(Kernel.Kernel);
  Project Files(Base, Base.membersToEdit(), Common.Jobs);
  if (Error Failed = Files.readTexts())
    return Failed;
  if (!Files.Index.Functions.contains(Function.Id))
    return failure("no kernel that is compiled runs '{0}'", Function.Name);

  const Config &Settings = Base.Plan.Settings;
  Fix.Force = true;
  Fix.OldestCuda = Settings.OldestCuda.value_or(Fix.OldestCuda);
  std::vector<std::string> Names;
  for (const Pass &Each : allPasses())
    if (Fix.Allowed.contains(Each.Class) &&
        (Settings.Passes.empty() || is_contained(Settings.Passes, Each.Name)))
      Names.push_back(Each.Name.str());
  Proposals Offers = proposeEverywhere(Files, {}, {Function.Id}, Names,
                                       factsOf(Files, Files.Baseline, Fix));
  for (const std::string &Name : Names) {
    const std::vector<Refusal> &Refusals = Offers.Refusals[Function.Id];
    const auto Refused = find_if(
        Refusals, [&](const Refusal &Each) { return Each.Pass == Name; });
    if (any_of(Offers.Candidates[Function.Id], [&](const Candidate &Each) {
          return Each.Id.Pass == Name && Each.IsDefault;
        }))
      Use(tryPass(Files, Fix, Function.Id, Name));
    else if (Refused != Refusals.end())
      Use({Name,
           {},
           formatv("line {0}: {1}", Refused->Where.Line, Refused->Reason)});
  }
  return Error::success();
}

Error refactorFunction(const SurveyedFunction &Function, const Options &Common,
                       FixOptions Fix, function_ref<void(Refactoring)> Use) {
  return catching(
      [&] { return refactor(Function, Common, std::move(Fix), Use); });
}

} // namespace regtrim
