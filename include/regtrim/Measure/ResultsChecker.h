// Checks whether two builds of some kernels compute the same. It disassembles
// each and runs both on the CPU.
#pragma once

#include "regtrim/Measure/UnitSet.h"
#include "regtrim/Recording/Manifest.h"
#include "regtrim/Support/Memo.h"

namespace regtrim {

struct KernelPair {
  KernelBuild Before, After;
  /// The edit is meant to change rounding, so floats need only be close.
  bool WithinTolerance = false;
  /// Launches of the original from a recording, if there is one.
  llvm::ArrayRef<Capture> Recorded;
};

/// Remembers its compiles and its verdicts.
class ResultsChecker {
public:
  ResultsChecker();
  ~ResultsChecker();

  /// A failure of a tool makes a kernel undecided.
  std::vector<ResultsCheck> check(llvm::ArrayRef<KernelPair> Pairs);

  /// What the builds execute. Absent where their code is the same, or cannot be
  /// run.
  std::vector<std::optional<ResultsCheck::ExecutedCounts>>
  count(llvm::ArrayRef<KernelPair> Pairs);

  /// How the first build fuses the sums that the second has labelled. Empty if
  /// a tool fails.
  SumFusions traceFusion(const KernelPair &Pair);

private:
  class CompiledUnit;
  /// The code that was measured, or a new compile that can name source lines.
  enum class CodeSource : char { Measured, WithLines };
  enum class Need : char { Verdict, Counts };
  void run(llvm::ArrayRef<KernelPair> Pairs, llvm::ArrayRef<size_t> Wanted,
           CodeSource From, Need For, std::vector<ResultsCheck> &Found);
  const CompiledUnit &compiled(const KernelBuild &Of,
                               llvm::ArrayRef<const KernelBuild *> All,
                               CodeSource From);

  Memo<std::shared_ptr<const CompiledUnit>> Units;
  std::map<std::string, ResultsCheck> Verdicts;
  std::map<std::string, std::optional<ResultsCheck::ExecutedCounts>> Counts;
};

/// Lets the output of a replay decide what the CPU could not.
void settleByReplay(const OutputCheck &Replayed, ResultsCheck &Found);

} // namespace regtrim
