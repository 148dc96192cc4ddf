// Labels the sums of the patched text, and asks how the original and the patch
// fuse each. A pin changes nvcc's choice at other sums, so this repeats.
#include "FusionPinner.h"

#include "regtrim/Core/Draft.h"
#include "regtrim/Passes/Pin.h"

using namespace llvm;

namespace regtrim {
namespace {

using Choices = std::map<FunctionId, Candidate>;

struct Build {
  Sources Edited;
  Outcome Built;
};

class FusionPinner {
public:
  FusionPinner(const ContractedPatch &Patch, UnitSet &Files,
               const ParsableSources &Parsable, TargetFacts Target)
      : Patch(Patch), Files(Files), Parsable(Parsable),
        Target(std::move(Target)) {}

  Choices run() {
    Labelled = compile(offersOf(LabelSums));
    if (!Labelled.Built.Builds || Labelled.Edited == Patch.Edited)
      return {};
    const auto Originals = trace({{}, Files.Baseline});
    constexpr int MostAttempts = 8;
    Choices Pins;
    Build Latest = {Patch.Edited, Patch.Built};
    for (int Attempt = 0; Attempt < MostAttempts; ++Attempt) {
      if (!addPins(Originals, trace(Latest)))
        return Pins;
      Pins = offersOf(PinSums);
      Latest = compile(Pins);
      if (!Latest.Built.Builds)
        break;
    }
    return {};
  }

private:
  Choices offersOf(const Pass &Which) const {
    Proposer Views(Parsable, functionsRunBy(Files.Index, Patch.Kernels), Which,
                   Target);
    Choices Chosen;
    for (auto &[Function, Offers] : Views.propose(Patch.Edited).Candidates)
      if (!Offers.empty())
        Chosen.emplace(Function, std::move(Offers.front()));
    if (&Which != &LabelSums)
      Views.confirm(Patch.Edited, Chosen);
    return Chosen;
  }

  Build compile(const Choices &Chosen) const {
    Build Made = {Patch.Edited};
    Made.Edited.insert(Files.Texts.begin(), Files.Texts.end());
    Made.Edited = withEdits(Made.Edited, Chosen);
    std::erase_if(Made.Edited, [&](const auto &Each) {
      return Each.second == Files.Texts.at(Each.first);
    });
    Made.Built = Files.measure({Made.Edited}).front();
    return Made;
  }

  /// For each instance of the kernels.
  std::vector<SumFusions> trace(const Build &Of) {
    std::vector<SumFusions> Found;
    for (const auto [Number, Each] : enumerate(Files.Instances))
      if (Patch.Kernels.contains(Each.Kernel))
        Found.push_back(Checker.traceFusion(
            {.Before = {Files, Number, Of.Edited, Of.Built.Kernels[Number]},
             .After = {Files, Number, Labelled.Edited,
                       Labelled.Built.Kernels[Number]}}));
    return Found;
  }

  /// Returns whether a sum that was not yet pinned is fused otherwise.
  bool addPins(ArrayRef<SumFusions> Originals, ArrayRef<SumFusions> Now) {
    const size_t Known = Target.Pins.size();
    for (const auto [Was, Is] : zip_equal(Originals, Now))
      for (const auto [Label, Term] : Was)
        if (const auto Found = Is.find(Label);
            Found != Is.end() && Found->second != Term)
          Target.Pins.emplace(Label, Term);
    return Target.Pins.size() > Known;
  }

  const ContractedPatch &Patch;
  UnitSet &Files;
  const ParsableSources &Parsable;
  TargetFacts Target;
  ResultsChecker Checker;
  Build Labelled;
};

} // namespace

std::map<FunctionId, Candidate> findPins(const ContractedPatch &Patch,
                                         UnitSet &Files,
                                         const ParsableSources &Parsable,
                                         TargetFacts Target) {
  return FusionPinner(Patch, Files, Parsable, std::move(Target)).run();
}

} // namespace regtrim
