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

  enum class Need : char {
    Counts,     ///< Of what the builds execute.
    Explanation ///< A verdict that names the lines behind it.
  };
  /// A failure of a tool makes a kernel undecided.
  std::vector<ResultsCheck> check(llvm::ArrayRef<KernelPair> Pairs,
                                  Need For = Need::Explanation);

  /// How the first build fuses the sums that the second has labelled. Empty if
  /// a tool fails.
  SumFusions traceFusion(const KernelPair &Pair);

private:
  class CompiledUnit;
  /// The code that was measured, or a new compile that can name source lines.
  enum class CodeSource : char { Measured, WithLines };
  void run(llvm::ArrayRef<KernelPair> Pairs, llvm::ArrayRef<size_t> Wanted,
           CodeSource From, std::vector<ResultsCheck> &Found);
  const CompiledUnit &compiled(const KernelBuild &Of,
                               llvm::ArrayRef<const KernelBuild *> All,
                               CodeSource From);

  Memo<std::shared_ptr<const CompiledUnit>> Units;
  std::map<std::string, ResultsCheck> Verdicts;
};

/// Lets the output of a replay decide what the CPU could not.
void settleByReplay(const OutputCheck &Replayed, ResultsCheck &Found);

} // namespace regtrim
