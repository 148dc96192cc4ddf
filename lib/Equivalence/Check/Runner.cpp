// Gives each kind of run its options.
#include "Runner.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim::emu {

Runner::Runner(const TranslatedBuild &Original, const TranslatedBuild &Edited,
               DenseSet<uint64_t> ZeroVariables, const LaunchFacts &Known)
    : Builds{&Original, &Edited}, Unfused{Original.Ptx, Edited.Ptx},
      ZeroVariables(std::move(ZeroVariables)), Known(Known),
      FirstSlots{Kinds.addSlots(Original.Ptx), Kinds.addSlots(Edited.Ptx)} {
  for (Program &Each : Unfused)
    for (Instruction &Step : Each.Code)
      Step.RoundsProduct =
          Step.Does == Op::MultiplyAdd && Step.Round == Rounding::Nearest;
}

Outcome Runner::run(const Program &Code, InputMemory &Given,
                    const RunOptions &Options) {
  Outcome Did = runBlock(Code, Given, Options);
  Work += Did.Work + Code.Code.size();
  return Did;
}

Outcome Runner::runUnfused(Side Of, InputMemory &Given, uint64_t MostWork,
                           Extras With) {
  return run(
      Unfused[Of], Given,
      {.MostWork = MostWork,
       .ZeroVariables = ZeroVariables,
       .Ptx = PtxTracking{.Kinds = Kinds,
                          .FirstSlot = FirstSlots[Of],
                          .Observes = With.Observes,
                          .Traces = With.Traces,
                          .HidesPrintedConstants = Known.MayPrintLineNumbers},
       .Sums = With.Sums,
       .Guide = With.Guide,
       .IsReversed = With.IsReversed});
}

Outcome Runner::runAsCompiled(Side Of, InputMemory &Given, uint64_t MostWork,
                              FusionLog &Sums, const FusionLog *Guide,
                              Observer &Observes) {
  return run(Builds[Of]->Ptx, Given,
             {.MostWork = MostWork,
              .ZeroVariables = ZeroVariables,
              .Ptx = PtxTracking{.Kinds = Kinds,
                                 .FirstSlot = FirstSlots[Of],
                                 .Observes = &Observes},
              .Sums = &Sums,
              .Guide = Guide});
}

Outcome Runner::runSass(Side Of, InputMemory &Given, uint64_t MostWork,
                        FusionLog &Sums) {
  return run(
      *Builds[Of]->Sass, Given,
      {.MostWork = MostWork, .ZeroVariables = ZeroVariables, .Sums = &Sums});
}

void Runner::withSettledKinds(
    function_ref<void(function_ref<bool()>)> Attempt) {
  constexpr unsigned MostRounds = 12;
  for (unsigned Round = 0;; ++Round) {
    const InputKinds Earlier = Kinds;
    auto IsStale = [&] {
      return Kinds.version() != Earlier.version() && Round < MostRounds;
    };
    Attempt(IsStale);
    if (!IsStale())
      return;
    Kinds.keepOnlyNewPointers(Earlier);
  }
}

std::string whyNotFinished(const Program &Code, const Outcome &Run,
                           StringRef Which) {
  if (Run.Ends == Ending::NotModelled) {
    const StringRef Text = Code.Origins[Code.Code[Run.EndsAt].Origin].Text;
    // Only an indirect call names a prototype.
    if (Text.contains("call") && Text.contains(" prototype_"))
      return formatv("the call through a pointer{0} is not modelled",
                     atPlaceOf(Code, Run.EndsAt));
    return formatv("'{0}' is not modelled", Text);
  }
  return formatv(Run.Ends == Ending::Stuck ? "{0} waits for ever{1}"
                                           : "{0} ran out of steps{1}",
                 Which, atPlaceOf(Code, Run.EndsAt));
}

} // namespace regtrim::emu
