// The JSON of recordings, replays and runs of the user's command.
#include "ReportJson.h"

#include <cmath>

using namespace llvm;

namespace regtrim {

/// JSON has no infinity.
static void putError(json::OStream &Out, StringRef Key,
                     std::optional<double> Size) {
  Out.attribute(Key,
                Size && std::isfinite(*Size) ? json::Value(*Size) : nullptr);
}

static void putFindings(json::OStream &Out, const RunResult &Ran) {
  const OutputCheck &Output = Ran.Output;
  if (!Output.Reason.empty())
    putText(Out, "reason", Output.Reason);
  if (const auto &Worst = Output.Worst)
    Out.attributeObject("difference", [&] {
      putText(Out, "buffer", Worst->Buffer);
      Out.attribute("type", Worst->Type);
      Out.attribute("count", Worst->Count);
      putError(Out, "largest_absolute_error", Worst->LargestAbsolute);
      putError(Out, "largest_relative_error", Worst->LargestRelative);
    });
  if (Output.MatchesUnfused)
    Out.attribute("identical_without_fmad", *Output.MatchesUnfused);
  if (const auto &Time = Ran.Time) {
    Out.attribute("time_us", Time->Microseconds);
    Out.attribute("original_time_us", Time->OriginalMicroseconds);
    Out.attribute("speedup", Time->Speedup);
    Out.attribute("speedup_low", Time->Low);
    Out.attribute("speedup_high", Time->High);
    Out.attribute("speed", Time->isGain()   ? "faster"
                           : Time->isLoss() ? "slower"
                                            : "within noise");
  }
}

static void putRunResult(json::OStream &Out, const RunResult &Ran) {
  Out.attribute("output", nameOf(Ran.Output.Is));
  putFindings(Out, Ran);
}

void putReplay(json::OStream &Out, const ReplayReport &Replay) {
  Out.attribute("replayed", Replay.Obstacle.empty());
  Out.attribute("share", Replay.Share);
  if (!Replay.Obstacle.empty())
    return putText(Out, "reason", Replay.Obstacle);
  Out.attribute("launches", Replay.Launches);
  Out.attribute("coverage", Replay.Coverage);
  Out.attribute("time_us", Replay.microsecondsAsWritten());
  Out.attribute("noise", Replay.Repeated.Time->Noise);
  Out.attribute("deterministic", !Replay.Repeated.Output.Worst);
  Out.attribute("changes_memory", Replay.Writes);
  Out.attribute("matches_recording", Replay.MatchesRecording);
  Out.attributeObject("against_itself",
                      [&] { putRunResult(Out, Replay.Repeated); });
  for (const auto &[Key, Ran] :
       {std::pair("compiler_only", &Replay.CompilerOnly),
        std::pair("after", &Replay.After),
        std::pair("rejected", &Replay.Rejected)})
    if (*Ran)
      Out.attributeObject(Key, [&] {
        if (Ran == &Replay.Rejected)
          putText(Out, "summary", Replay.RejectedSummary);
        putRunResult(Out, **Ran);
        Out.attribute("judging_seconds", (*Ran)->Seconds);
      });
}

void putRuns(json::OStream &Out, const RunReport &Runs) {
  putText(Out, "command", Runs.Command);
  Out.attribute("clock", Runs.TimesKernels ? "kernels" : "wall");
  Out.attribute("lines_compared", Runs.LinesCompared);
  Out.attributeArray("finalists", [&] {
    for (const auto [Index, Each] : enumerate(Runs.Finalists))
      Out.object([&] {
        putText(Out, "summary", Each.Summary);
        Out.attribute("chosen", Index == Runs.Chosen);
        Out.attribute("passes", Each.Ran.Output.isSame());
        putFindings(Out, Each.Ran);
      });
  });
}

void putProgram(json::OStream &Out, const ProgramTimes &Program) {
  auto PutTimes = [&](const auto &Of) {
    Out.attribute("total_time_us", Of.Microseconds);
    Out.attribute("predicted_time_us", Of.PredictedMicroseconds);
  };
  PutTimes(Program);
  putEach(Out, "kernels", Program.Kernels,
          [&](const ProgramTimes::Kernel &Each) {
            putText(Out, "name", Each.Name);
            Out.attribute("share", Each.Share);
            PutTimes(Each);
            putText(Out, "note", Each.Note);
          });
}

void printJson(const RecordReport &Result, raw_ostream &Stream) {
  printDocument(Stream, [&](json::OStream &Out) {
    putText(Out, "directory", Result.Directory);
    putText(Out, "device", Result.Device);
    Out.attribute("bytes", Result.StoredBytes);
    putEach(Out, "kernels", Result.Kernels,
            [&](const RecordReport::Kernel &Each) {
              putText(Out, "name", Each.Name);
              putText(Out, "symbol", Each.Symbol);
              Out.attribute("share", Each.Share);
              Out.attribute("total_time_us", Each.Microseconds);
              Out.attribute("launches", Each.Launches);
              Out.attribute("block_size", Each.LargestBlock);
              Out.attribute("registers", Each.Registers);
              Out.attribute("kept", Each.Kept);
              if (!Each.Obstacle.empty())
                putText(Out, "reason", Each.Obstacle);
            });
    putTexts(Out, "warnings", Result.Warnings);
  });
}

} // namespace regtrim
