// The text of recordings, replays and runs of the user's command.
#include "ReportText.h"
#include "regtrim/Core/ShortName.h"
#include "regtrim/Support/Text.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace regtrim {

static std::string describeTime(double Microseconds) {
  if (Microseconds >= 1e6)
    return formatv("{0:f2} s", Microseconds / 1e6);
  return Microseconds >= 1e4 ? formatv("{0:f2} ms", Microseconds / 1e3).str()
                             : formatv("{0:f1} us", Microseconds).str();
}

static std::string describeError(double Size) {
  return std::isinf(Size) ? "infinite" : formatv("{0:e1}", Size).str();
}

static std::string describe(const BufferDifference &Found) {
  std::string Text = counted(Found.Count, Found.Type) + " in " + Found.Buffer;
  if (Found.LargestAbsolute && Found.LargestRelative)
    Text += formatv(", largest error {0} (relative {1})",
                    describeError(*Found.LargestAbsolute),
                    describeError(*Found.LargestRelative));
  return Text;
}

static std::string describe(const OutputCheck &Output) {
  std::string Text = Output.Is == OutputCheck::Kind::Fails
                         ? "FAILS"
                         : std::string("output ") + nameOf(Output.Is);
  if (Output.Worst)
    Text += ": " + describe(*Output.Worst);
  if (!Output.Reason.empty())
    Text += (Output.Worst ? "; " : ": ") + Output.Reason;
  if (Output.MatchesUnfused)
    Text += *Output.MatchesUnfused ? "; identical under -fmad=false"
                                   : "; differs under -fmad=false too";
  return Text;
}

static std::string describe(const Timing &Time) {
  const std::string Text = describeTime(Time.Microseconds) + ", ";
  if (Time.isLoss())
    return Text + formatv("{0:f2}x SLOWER ({1:f2} to {2:f2})", 1 / Time.Speedup,
                          1 / Time.High, 1 / Time.Low)
                      .str();
  return Text + formatv(Time.isGain() ? "{0:f2}x faster ({1:f2} to {2:f2})"
                                      : "within the noise ({1:f2}x to {2:f2}x)",
                        Time.Speedup, Time.Low, Time.High)
                    .str();
}

static std::string describe(const RunResult &Ran) {
  return (Ran.Time ? describe(*Ran.Time) + "; " : "") + describe(Ran.Output);
}

void printReplay(const ReplayReport &Replay, raw_ostream &Out) {
  if (!Replay.Obstacle.empty())
    return printRow(Out, "not replayed", Replay.Obstacle);
  const OutputCheck &Again = Replay.Repeated.Output;
  printRow(Out, "replay",
           formatv("{0}, {1:P1} of the recorded GPU time, noise {2:P1}, {3}",
                   counted(Replay.Launches, "launch", "launches"), Replay.Share,
                   Replay.Repeated.Time->Noise,
                   Again.Worst ? "not deterministic: " + describe(*Again.Worst)
                               : "deterministic"));
  printRow(Out, Replay.After ? "time before" : "time",
           describeTime(Replay.microsecondsAsWritten()));
  if (Replay.coversOnlyPart())
    printRow(Out, "caution",
             formatv("these shapes take only {0:P0} of the kernel's time",
                     Replay.Coverage));
  if (Replay.contradictsRecording())
    printRow(Out, "caution",
             "as written, it leaves other bits than in the recorded program");
  if (!Replay.Writes)
    printRow(Out, "caution",
             "it changes no memory, so only the CPU can check its results");
  if (Replay.MayPrint)
    printRow(Out, "caution", "anything that it prints is not compared");
  if (Replay.CompilerOnly)
    printRow(Out, "time, compiler", describe(*Replay.CompilerOnly));
  if (Replay.After)
    printRow(Out, "time after", describe(*Replay.After));
  if (Replay.Rejected)
    printRow(Out, "rejected",
             Replay.RejectedSummary + ": " + describe(*Replay.Rejected));
}

void printRuns(const RunReport &Runs, raw_ostream &Out) {
  printRow(Out, "command", Runs.Command);
  printRow(
      Out, "judged by",
      formatv("{0}, exit status, and {1} of output",
              Runs.TimesKernels ? "the time of all kernels" : "wall-clock time",
              counted(Runs.LinesCompared, "repeatable line")));
  for (const auto [Index, Each] : enumerate(Runs.Finalists))
    printRow(Out, Index == Runs.Chosen ? "chosen" : "not chosen",
             Each.Summary + ": " +
                 (Each.Ran.Output.isSame()
                      ? describe(*Each.Ran.Time) + "; passes"
                      : describe(Each.Ran)));
}

void printProgram(const ProgramTimes &Program, raw_ostream &Out) {
  constexpr const char *Columns = "{0,7} {1,10} {2,10} {3,9}  {4}\n";
  auto PrintRow = [&](double Share, const auto &Of, const std::string &Text) {
    Out << formatv(
        Columns, formatv("{0:P1}", Share), describeTime(Of.Microseconds),
        describeTime(Of.PredictedMicroseconds),
        formatv("{0:f2}x", Of.Microseconds
                               ? Of.Microseconds / Of.PredictedMicroseconds
                               : 1),
        Text);
  };
  Out << '\n'
      << formatv(Columns, "share", "recorded", "predicted", "speed-up",
                 "kernel");
  for (const ProgramTimes::Kernel &Each : Program.Kernels)
    PrintRow(Each.Share, Each, shortName(Each.Name) + ": " + Each.Note);
  PrintRow(1, Program, "all of the program's kernels");
}

void printText(const RecordReport &Result, raw_ostream &Out) {
  if (Result.Kernels.empty()) {
    Out << "\nNothing was recorded: no kernel ran.\n";
    return;
  }
  if (!Result.StoredBytes)
    Out << "\nNo launch was kept.\n\n";
  else
    Out << formatv("\nRecorded in {0}: {1:f1} MiB{2}{3}\n\n", Result.Directory,
                   Result.StoredBytes / 1048576.0,
                   Result.Device.empty() ? "" : ", on ", Result.Device);
  constexpr const char *Columns = "{0,7} {1,10} {2,9} {3,6} {4,9} {5,5}  {6}\n";
  Out << formatv(Columns, "share", "GPU time", "launches", "block", "registers",
                 "kept", "kernel");
  for (const RecordReport::Kernel &Each : Result.Kernels)
    Out << formatv(
        Columns, formatv("{0:P1}", Each.Share), describeTime(Each.Microseconds),
        Each.Launches, Each.LargestBlock, Each.Registers, Each.Kept,
        Each.Name +
            (Each.Obstacle.empty() ? "" : " - not kept: " + Each.Obstacle));
}

} // namespace regtrim
