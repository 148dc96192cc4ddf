#pragma once

#include "RecipeBook.h"
#include "regtrim/Search/Search.h"

namespace regtrim {

struct Trial {
  /// With the bounds that it needs.
  Plan Steps;
  std::set<FunctionId> Affects; ///< Kernels.
  unsigned ChangedLines = 0;
  Outcome Result;
  /// It builds, with no new warning.
  bool Clean = false;
};

/// Measures plans. Plans that affect different kernels share a compile.
class Bench {
public:
  explicit Bench(const Problem &Given) : Given(Given), Book(Given) {}

  /// Whether all of \p Plans are measured. Those that are not are queued.
  bool has(llvm::ArrayRef<Plan> Plans);
  const Trial &operator[](const Plan &Steps) const { return Trials.at(Steps); }
  /// Measures what is queued. Past the deadline, it counts as not building.
  void run();

  /// Compiles the text of \p Steps with nothing else, as a round.
  Round commit(const Plan &Steps);
  /// What \p Id of \p Steps did, without figures.
  AppliedStep describe(const Plan &Steps, const Step &Id);

  const Problem &Given;
  RecipeBook Book;

private:
  void measure(llvm::ArrayRef<std::vector<Trial *>> Batches);

  std::map<Plan, Trial> Trials;
  std::vector<Plan> Queue;
};

} // namespace regtrim
