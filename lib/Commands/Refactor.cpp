// Forces each pass on one function for an editor, and measures the result.
#include "regtrim/Commands/Editor.h"
#include "regtrim/Optimize/Fixer.h"
#include "regtrim/Passes/Passes.h"
#include "regtrim/Project/Groups.h"
#include "regtrim/Support/Error.h"

using namespace llvm;

namespace regtrim {

static Refactoring tryPass(UnitSet &Files, const FixOptions &Fix,
                           const FunctionId &Function,
                           const std::string &Name) {
  Fixer Work(Files, Fix, {{Name, ""}}, nullptr);
  Work.forceOn(Function, Name);
  Refactoring Tried = {Name};
  Tried.Refusal = toString(Work.finish().moveInto(Tried.Result));
  for (KernelReport &Each : Tried.Result.Kernels) {
    // No cap was tried on its own.
    Each.CapOnly.reset();
    if (Tried.Result.Changes.empty())
      Tried.Refusal = Each.Note;
  }
  return Tried;
}

Error refactorFunction(const FunctionInFile &Function, Options Common,
                       FixOptions Fix, function_ref<void(Refactoring)> Use) {
  return catching([&]() -> Error {
    Common.KernelPatterns.clear();
    auto Loaded = loadKernels({Report::Command::Fix, Function.Kernels.Paths},
                              Common, BrokenFiles::Fail);
    if (!Loaded)
      return Loaded.takeError();
    CodeBase &Base = **Loaded;
    const auto Info = Base.Index.Functions.find(Function.Id);
    if (Info == Base.Index.Functions.end())
      return failure("'{0}' is gone", Function.Name);
    if (Info->second.Editable.isRefused())
      return failure("'{0}' is not edited: {1}", Function.Name,
                     Info->second.Editable.reason());
    for (ProjectUnit &Each : Base.Units)
      for (Instance &Kernel : Each.Instances)
        Kernel.Selected = Info->second.Kernels.contains(Kernel.Kernel);
    UnitSet Files(Base, unitsToEdit(Base));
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
    Proposals Offers =
        Fixer(Files, Fix, {}, nullptr).offersFor({Function.Id}, Names);
    for (const std::string &Name : Names) {
      const std::vector<Refusal> &Refusals = Offers.Refusals[Function.Id];
      const auto Refused = find_if(
          Refusals, [&](const Refusal &Each) { return Each.Pass == Name; });
      if (any_of(Offers.Candidates[Function.Id], [&](const Candidate &Each) {
            return Each.Id.Pass == Name && Each.IsDefault;
          }))
        Use(tryPass(Files, Fix, Function.Id, Name));
      else if (Refused != Refusals.end())
        Use({.Pass = Name,
             .Refusal = formatv("line {0}: {1}", Refused->Where.Line,
                                Refused->Reason)});
    }
    return Error::success();
  });
}

} // namespace regtrim
