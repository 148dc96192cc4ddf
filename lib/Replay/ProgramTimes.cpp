// Scales each kernel's recorded time by the speed-up that its replay showed.
#include "regtrim/Replay/ProgramTimes.h"

#include "regtrim/MachineCode/Symbol.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

/// Of its builds for several architectures, the one that was replayed.
static const KernelReport *findKernel(const Report &Patch, StringRef Symbol) {
  const std::string Signature = demangleKernel(Symbol).Signature;
  const KernelReport *Found = nullptr;
  for (const KernelReport &Each : Patch.Kernels)
    if (Each.Signature == Signature && Each.Replay &&
        (!Found || Each.Replay->Obstacle.empty()))
      Found = &Each;
  return Found;
}

/// What is left of its time. The replayed launches are those that take the
/// most, and stand for the rest. A change within the noise counts as none.
static double remainingPart(const ReplayReport &Replay) {
  if (!Replay.After || !Replay.After->Time)
    return 1;
  const Timing &Time = *Replay.After->Time;
  return Time.isGain() || Time.isLoss() ? 1 / Time.Speedup : 1;
}

static std::string noteOn(const KernelReport &Kernel, bool IsWithheld) {
  if (Kernel.Edits.empty())
    return Kernel.Replay->Obstacle.empty() ? Kernel.Note
                                           : Kernel.Replay->Obstacle;
  if (IsWithheld)
    return "the patch is withheld";
  SetVector<StringRef> Passes;
  for (const EditEffect &Each : Kernel.Edits)
    Passes.insert(Each.Id.Pass);
  std::string Note = "patched with " + join(Passes, ", ");
  if (Kernel.Replay->coversOnlyPart())
    Note += formatv("; timed on launches that take {0:P0} of its time",
                    Kernel.Replay->Coverage);
  return Note;
}

ProgramTimes predictProgramTimes(const RecordReport &Recorded,
                                 const Report &Patch, double LeastShare) {
  const bool IsWithheld = Patch.Changes.empty();
  ProgramTimes Program;
  for (const RecordReport::Kernel &Each : Recorded.Kernels) {
    const KernelReport *Searched = findKernel(Patch, Each.Symbol);
    const double Predicted =
        Each.Microseconds *
        (Searched && !IsWithheld ? remainingPart(*Searched->Replay) : 1);
    Program.Microseconds += Each.Microseconds;
    Program.PredictedMicroseconds += Predicted;
    if (Each.Share >= LeastShare || (Searched && !Searched->Edits.empty()))
      Program.Kernels.push_back(
          {.Name = Each.Name,
           .Share = Each.Share,
           .Microseconds = Each.Microseconds,
           .PredictedMicroseconds = Predicted,
           .Note = Searched ? noteOn(*Searched, IsWithheld)
                            : "it is not among the selected sources"});
  }
  return Program;
}

} // namespace regtrim
