// Plans, and the source text that each stands for.
#pragma once

#include "regtrim/Core/Draft.h"
#include "regtrim/Search/Problem.h"

#include <mutex>

namespace regtrim {

/// Steps to apply to a function, in order, with a fresh parse between them.
using StepList = std::vector<Step>;
/// What to do to each function. The empty plan is the source as written.
using Plan = std::map<FunctionId, StepList>;
using Plans = std::vector<Plan>;

/// Turns plans into text. A list of steps is applied to every function at once
/// and remembered, so the number of parses does not grow with the number of
/// kernels. Safe to use from several threads.
class RewriteCache {
public:
  /// Confirming an edit takes a parse of every view, and so does proposing the
  /// next. Texts for which those are skipped serve only to rank plans.
  enum class Confirmation : char { Done, Skipped };

  RewriteCache(const Problem &Given, Confirmation Check)
      : Given(Given), Check(Check) {}

  /// The candidates for \p Function, once the steps \p After are applied.
  llvm::ArrayRef<Candidate> offers(const FunctionId &Function,
                                   const StepList &After = {});
  /// What \p Passes refused in the functions that \p Kernels run.
  std::vector<Refusal> refusalsFor(const std::set<FunctionId> &Kernels,
                                   llvm::ArrayRef<std::string> Passes);
  /// Those about one function's own text.
  llvm::ArrayRef<Refusal> refusalsOf(const FunctionId &Function);

  /// The candidates that the last of \p Steps applied to \p Function.
  llvm::ArrayRef<Candidate> appliedBy(const StepList &Steps,
                                      const FunctionId &Function);

  /// The same for all of \p Steps.
  std::vector<Candidate> allApplied(StepList Steps, const FunctionId &Function);

  /// What is affordable of \p Wanted, with the __launch_bounds__ that its edits
  /// rely on; absent if it cannot have them.
  std::optional<Plan> complete(Plan Wanted);

  Draft draftOf(const Plan &Steps);

  /// \p Steps with one more, which makes these \p Changes to its text. No pass
  /// offers that step, so it does nothing in any other plan.
  Plan extend(Plan Steps, std::map<FunctionId, Candidate> Changes);
  /// Whether \p Id is such a step.
  bool isExtension(const Step &Id) const { return Extensions.contains(Id); }
  bool isExtended(const Plan &Steps) const {
    return llvm::any_of(
        Steps, [&](const auto &Own) { return isExtension(Own.second.back()); });
  }

private:
  struct Entry {
    std::once_flag Drafted, Proposed;
    std::optional<Draft> Text;
    std::optional<Proposals> Offers;
    std::map<FunctionId, std::vector<Candidate>> Applied;
  };
  /// \p Wanted less the functions whose shared memory some kernel cannot spare
  /// on top of the others'. Kernels go first, then the larger helpers.
  Plan affordable(const Plan &Wanted);
  Proposals propose(const Sources &Edited) const;
  const Proposals &proposalsAfter(const StepList &Steps);
  Entry &entryFor(const StepList &Steps);
  void draft(Entry &Into, StepList Steps);

  const Problem &Given;
  const Confirmation Check;
  std::mutex EntriesLock;
  std::map<StepList, Entry> Entries;
  std::set<Step> Extensions;
};

} // namespace regtrim
