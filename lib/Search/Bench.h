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
  /// Its cap was tried with ptxas alone. The figures serve to choose, and must
  /// not be shown.
  bool IsScreened = false;
};

/// Measures plans. Plans that affect different kernels share a compile, and
/// plans that differ only in their cap share all of it but ptxas.
class Bench {
public:
  explicit Bench(const Problem &Given) : Given(Given), Book(Given) {}

  /// Whether all of \p Plans are measured. Those that are not are queued.
  bool has(llvm::ArrayRef<Plan> Plans);
  /// The same for compiling them, which replaces what screening gave.
  bool hasExactly(llvm::ArrayRef<Plan> Plans);
  /// \p Steps, once it has been compiled.
  std::optional<Plan> confirmed(const Plan &Steps);
  size_t size() const { return Trials.size(); }
  const Trial &operator[](const Plan &Steps) const { return Trials.at(Steps); }
  /// Measures what is queued. Past the deadline, what hasExactly() did not ask
  /// for counts as not building.
  void run();

  /// Compiles the text of \p Steps with nothing else, as a round.
  Round commit(const Plan &Steps);
  /// What \p Id of \p Steps did, without figures.
  AppliedStep describe(const Plan &Steps, const Step &Id);

  const Problem &Given;
  RecipeBook Book;

private:
  const Candidate *capToScreen(const Plan &Steps, FunctionId &Kernel);
  /// Returns those that could not be screened.
  std::vector<Plan> screen(llvm::ArrayRef<Plan> Plans);
  void compile(llvm::ArrayRef<Plan> Plans, bool HeedsDeadline);
  void measure(llvm::ArrayRef<std::vector<Trial *>> Batches);
  Variant variantOf(const Plan &Steps);

  std::map<Plan, Trial> Trials;
  std::vector<Plan> Queue, ToConfirm;
};

} // namespace regtrim
