// Runs two builds of a kernel on the same made-up inputs, and compares all that
// they store. It is a check and not a proof, and it knows nothing of the
// source.
#pragma once

#include "regtrim/Core/ResultsCheck.h"
#include "regtrim/Core/SumFusion.h"
#include "regtrim/Equivalence/Program.h"

#include <functional>

namespace regtrim::emu {

struct TranslatedBuild {
  Program Ptx;
  /// Without it, how ptxas fuses multiplies and adds stays unknown.
  std::optional<Program> Sass;
  std::string WhyNoSass; ///< A clause.
};

/// A launch that the program makes, as far as it is known.
struct ExampleLaunch {
  /// Thirty-two bits of a parameter that are no part of a pointer.
  struct Word {
    uint32_t Parameter = 0, Offset = 0, Bits = 0;
  };
  std::optional<std::array<uint32_t, 3>> Grid, Block;
  std::vector<Word> Arguments;
};

/// What the source says of a kernel's launches, which its code does not show.
struct LaunchFacts {
  /// The shapes of blocks that it is launched with.
  std::vector<std::array<uint32_t, 3>> Blocks;
  bool BlocksAreAll = false;
  /// The likely size of a block whose shape is unknown.
  std::optional<uint32_t> LikelyThreads;
  std::optional<uint32_t> MostThreads;
  /// Integers that are not to be made up, by the number of their parameter.
  std::map<size_t, int64_t> Arguments;
  /// They are tried beside the made-up ones.
  std::vector<ExampleLaunch> Examples;
  /// False if either version promises, with __restrict__, that they do not.
  bool PointersMayOverlap = false;
  /// The source mentions `__LINE__`, which any edit may change.
  bool MayPrintLineNumbers = false;
  /// The edit's launches ask for more dynamic shared memory.
  bool AddsDynamicShared = false;
  /// The sources differ only in unroll pragmas and caps. A condition that only
  /// one build has is then the compiler's own, and need not be tried.
  bool DiffersOnlyInHints = false;
  /// Whether a variable with no initialiser is known never to be written.
  std::function<bool(llvm::StringRef Symbol)> StaysZero;
  /// Whether a variable of the original may hold other values than it starts
  /// with.
  std::function<bool(llvm::StringRef Symbol)> MayBeSet;
};

ResultsCheck compareBuilds(const TranslatedBuild &Before,
                           const TranslatedBuild &After,
                           const LaunchFacts &Known);

/// For an edit that is meant to change rounding. It finds only gross mistakes.
ResultsCheck compareWithinTolerance(const TranslatedBuild &Before,
                                    const TranslatedBuild &After,
                                    const LaunchFacts &Known);

/// Only what the builds execute, on far fewer inputs than a verdict needs.
ResultsCheck countWork(const TranslatedBuild &Before,
                       const TranslatedBuild &After, const LaunchFacts &Known);

/// How the machine code of \p Traced fuses the sums of \p Labelled, which
/// computes the same. A sum that no input shows is left out.
SumFusions traceFusion(const TranslatedBuild &Traced,
                       const TranslatedBuild &Labelled,
                       const LaunchFacts &Known);

/// Whether they use the same variables, with the same initial values.
bool haveEqualVariables(const Program &Before, const Program &After);

} // namespace regtrim::emu
