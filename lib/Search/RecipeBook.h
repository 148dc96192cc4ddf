#pragma once

#include "regtrim/Core/Draft.h"
#include "regtrim/Search/Problem.h"

#include <mutex>

namespace regtrim {

/// Steps to apply to a function, in order, with a fresh parse between them.
using Recipe = std::vector<Step>;
using Plan = std::map<FunctionId, Recipe>;

/// Turns plans into text. A recipe is applied to every function at once and
/// remembered, so the number of parses does not grow with the number of
/// kernels. Safe to use from several threads.
class RecipeBook {
public:
  explicit RecipeBook(const Problem &Given) : Given(Given) {}

  const Proposals &proposalsAfter(const Recipe &Steps);

  /// The candidates that the last of \p Steps applied to \p Function.
  llvm::ArrayRef<Candidate> appliedBy(const Recipe &Steps,
                                      const FunctionId &Function);

  /// The same for all of \p Steps.
  std::vector<Candidate> allApplied(Recipe Steps, const FunctionId &Function);

  /// What is affordable of \p Wanted, with the __launch_bounds__ that its edits
  /// rely on; absent if it cannot have them.
  std::optional<Plan> complete(Plan Wanted);

  Draft draftOf(const Plan &Steps);

private:
  struct Page {
    std::once_flag Drafted, Proposed;
    std::optional<Draft> Text;
    std::optional<Proposals> Offers;
    std::map<FunctionId, std::vector<Candidate>> Applied;
  };
  /// \p Wanted less the functions whose shared memory some kernel cannot spare
  /// on top of the others'. Kernels go first, then the larger helpers.
  Plan affordable(const Plan &Wanted);
  Page &pageOf(const Recipe &Steps);
  void draft(Page &Into, Recipe Steps);

  const Problem &Given;
  std::mutex PagesLock;
  std::map<Recipe, Page> Pages;
};

/// What \p Offers has for \p Function; empty if nothing.
llvm::ArrayRef<Candidate> offersFor(const Proposals &Offers,
                                    const FunctionId &Function);

/// What \p Passes refused in the functions that \p Kernels run.
std::vector<Refusal> refusalsFor(const Proposals &Offers, const Problem &Given,
                                 const std::set<FunctionId> &Kernels,
                                 llvm::ArrayRef<std::string> Passes);

} // namespace regtrim
