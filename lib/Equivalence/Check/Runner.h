// Runs either of two builds in the ways that a comparison needs, and counts the
// work.
#pragma once

#include "../Run/Interpreter.h"
#include "Differences.h"
#include "regtrim/Equivalence/CompareBuilds.h"

namespace regtrim::emu {

enum Side : uint8_t { Before, After };
constexpr std::array BothSides = {Before, After};

class Runner {
public:
  Runner(const TranslatedBuild &Original, const TranslatedBuild &Edited,
         llvm::DenseSet<uint64_t> ZeroVariables, const LaunchFacts &Known);

  const TranslatedBuild &build(Side Of) const { return *Builds[Of]; }
  /// With every product rounded, so that fusion makes no difference.
  const Program &ptx(Side Of) const { return Unfused[Of]; }
  InputMemory memoryFor(const Input &Given) const { return {Given, Kinds}; }
  const LaunchFacts &launches() const { return Known; }

  struct Extras {
    Observer *Observes = nullptr;
    Trace *Traces = nullptr;
    bool IsReversed = false;
    FusionLog *Sums = nullptr;
    const FusionLog *Guide = nullptr; ///< Fuses the sums after all.
  };
  Outcome runUnfused(Side Of, InputMemory &Given, uint64_t MostWork,
                     Extras With);
  /// Runs the PTX with its own fused instructions, and those of \p Guide.
  Outcome runAsCompiled(Side Of, InputMemory &Given, uint64_t MostWork,
                        FusionLog &Sums, const FusionLog *Guide,
                        Observer &Observes);
  Outcome runSass(Side Of, InputMemory &Given, uint64_t MostWork,
                  FusionLog &Sums);

  /// Calls \p Attempt again for as long as it shows that some input was of the
  /// wrong kind. It is told when it may as well stop.
  void withSettledKinds(
      llvm::function_ref<void(llvm::function_ref<bool()> IsStale)> Attempt);

  uint64_t Work = 0;

private:
  Outcome run(const Program &Code, InputMemory &Given,
              const RunOptions &Options);

  const std::array<const TranslatedBuild *, 2> Builds;
  std::array<Program, 2> Unfused;
  const llvm::DenseSet<uint64_t> ZeroVariables;
  const LaunchFacts &Known;
  InputKinds Kinds;
  const std::array<History, 2> FirstSlots;
};

/// The budget for a run that should take about as long as one that has ended.
constexpr uint64_t generously(uint64_t Work) { return 12 * Work + 200'000; }

/// A clause. \p Which names the code.
std::string whyNotFinished(const Program &Code, const Outcome &Run,
                           llvm::StringRef Which);

} // namespace regtrim::emu
