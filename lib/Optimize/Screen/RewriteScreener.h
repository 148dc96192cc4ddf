// Measures many rewrites with one run of nvcc's front end, most of whose time
// goes on headers and on other kernels.
#pragma once

#include "CopiedKernel.h"
#include "regtrim/Measure/UnitSet.h"

namespace regtrim {

/// A copy of a kernel is compiled almost as the kernel is. So these figures
/// serve to choose, and must not be shown.
class RewriteScreener {
public:
  /// The rewrites are of \p Base, which gave \p Measured. All must outlive
  /// this.
  RewriteScreener(UnitSet &Files, const Sources &Base, const Outcome &Measured,
                  const Aim &Wanted)
      : Files(Files), Base(Base), Measured(Measured), Wanted(Wanted) {}

  /// Absent for a rewrite that must be compiled in the usual way.
  std::vector<std::optional<Outcome>>
  screen(llvm::ArrayRef<DraftedRewrite> Rewrites);

private:
  /// One rewrite in one unit.
  struct Job {
    Copies Made;
    std::map<size_t, CopiedKernel> Instances = {};
  };
  /// The jobs that share a compile.
  struct Batch {
    size_t Unit = 0;
    std::vector<Job> Jobs = {};
    size_t Bytes = 0;
    std::string Ptx = {};
  };

  /// By unit; empty if the rewrite cannot be screened in all of them.
  std::map<size_t, Job> jobsFor(const DraftedRewrite &One, size_t Number);
  std::vector<Batch> batchesFor(llvm::ArrayRef<DraftedRewrite> Rewrites);
  CopySource sourceOf(size_t Unit);
  Sources textOf(const Batch &Together);
  std::optional<Figures> assemble(const Batch &Together, const Job &Own,
                                  size_t Instance);
  void noteFailure(const Batch &Together);

  UnitSet &Files;
  const Sources &Base;
  const Outcome &Measured;
  const Aim &Wanted;
  std::map<size_t, FunctionPlaces> Places; ///< By unit.
  /// Copies of these did not compile.
  std::set<FunctionId> Failed;
};

} // namespace regtrim
