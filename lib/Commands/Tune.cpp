// `tune` records a program, and fixes the kernels that take its time.
#include "regtrim/Commands/Commands.h"
#include "regtrim/Project/CodeBase.h"
#include "regtrim/Replay/ProgramTimes.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

/// Finds what is wrong with the request before the wait for the program.
static Error checkRequest(ArrayRef<std::string> Paths, const Options &Common,
                          const FixOptions &Fix) {
  if (Error Failed = choosePasses(Fix).takeError())
    return Failed;
  auto Tools = Services::create(Common);
  if (!Tools)
    return Tools.takeError();
  return BuildPlan::read({Report::Command::Fix, Paths}, Common,
                         (*Tools)->Answers)
      .takeError();
}

Expected<Report> tuneProgram(ArrayRef<std::string> Paths,
                             ArrayRef<std::string> Command, Options Common,
                             RecordOptions Record, const FixOptions &Fix) {
  if (Error Failed = checkRequest(Paths, Common, Fix))
    return Failed;
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  if (Record.Directory.empty())
    Record.Directory = Scratch->path("recording");
  Record.DivertsOutput = true;

  // The recorder reads no source, so it would not know a label or a line.
  Options OfAllKernels = Common;
  OfAllKernels.KernelPatterns.clear();
  auto Recorded = recordProgram(Command, OfAllKernels, Record);
  if (!Recorded)
    return Recorded.takeError();
  if (Recorded->ExitStatus || Recorded->WasInterrupted)
    return failure("'{0}' {1}, so nothing was tuned; to work "
                   "from a part of a run, use record and fix --replay",
                   Command.front(),
                   Recorded->ExitStatus
                       ? "ended with status " + itostr(Recorded->ExitStatus)
                       : "was interrupted");
  // An earlier recording in that directory would be taken for this one.
  if (!Recorded->StoredBytes)
    return failure("no launch could be kept; for '{0}', the reason is that {1}",
                   Recorded->Kernels.front().Name,
                   Recorded->Kernels.front().Obstacle);

  for (const RecordReport::Kernel &Each : Recorded->Kernels)
    if (Each.Share >= Record.LeastShare)
      Common.LaunchedSymbols.push_back(Each.Symbol);
  Common.Replay.Directory = Record.Directory;
  Common.Replay.SkipsUnlikelyGains = Common.KernelPatterns.empty();
  auto Patch = fixKernels(Paths, Common, Fix);
  if (!Patch)
    return Patch;
  Patch->addWarnings(Recorded->Warnings);
  Patch->Program = predictProgramTimes(*Recorded, *Patch, Record.LeastShare);
  return Patch;
}

} // namespace regtrim
