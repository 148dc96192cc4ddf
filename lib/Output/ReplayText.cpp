#include "ReplayText.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace regtrim {

std::string describeTime(double Microseconds) {
  if (Microseconds >= 1e6)
    return formatv("{0:f2} s", Microseconds / 1e6);
  return Microseconds >= 1e4 ? formatv("{0:f2} ms", Microseconds / 1e3).str()
                             : formatv("{0:f1} us", Microseconds).str();
}

static std::string describeError(double Size) {
  return std::isinf(Size) ? "infinite" : formatv("{0:e1}", Size).str();
}

static std::string describe(const BufferDifference &Found) {
  std::string Text = formatv("{0} {1}{2} in {3}", Found.Count, Found.Type,
                             Found.Count == 1 ? "" : "s", Found.Buffer);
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

static std::string describe(const Judgement &Ran) {
  return (Ran.Time ? describe(*Ran.Time) + "; " : "") + describe(Ran.Output);
}

std::vector<Row> replayRows(const ReplayReport &Replay) {
  if (!Replay.Obstacle.empty())
    return {{"not replayed", Replay.Obstacle}};
  const OutputCheck &Again = Replay.Repeated.Output;
  const Timing &Self = *Replay.Repeated.Time;
  std::vector<Row> Rows = {
      {"replay",
       formatv(
           "{0} launch{1}, {2:P1} of the recorded GPU time, noise {3:P1}, {4}",
           Replay.Launches, Replay.Launches == 1 ? "" : "es", Replay.Share,
           Self.Noise,
           Again.Worst ? "not deterministic: " + describe(*Again.Worst)
                       : "deterministic")},
      {Replay.After ? "time before" : "time",
       describeTime(Replay.microsecondsAsWritten())}};
  if (Replay.Coverage < 0.995)
    Rows.emplace_back(
        "caution", formatv("these shapes take only {0:P0} of the kernel's time",
                           Replay.Coverage));
  if (!Replay.MatchesRecording && !Again.Worst)
    Rows.emplace_back(
        "caution",
        "as written, it leaves other bits than in the recorded program");
  if (Replay.MayPrint)
    Rows.emplace_back("caution", "anything that it prints is not compared");
  if (Replay.CompilerOnly)
    Rows.emplace_back("time, compiler", describe(*Replay.CompilerOnly));
  if (Replay.After)
    Rows.emplace_back("time after", describe(*Replay.After));
  if (Replay.Rejected)
    Rows.emplace_back("rejected", Replay.RejectedSummary + ": " +
                                      describe(*Replay.Rejected));
  return Rows;
}

std::vector<Row> runRows(const RunReport &Runs) {
  std::vector<Row> Rows = {
      {"command", Runs.Command},
      {"judged by",
       formatv("{0}, exit status, and {1} repeatable line{2} of output",
               Runs.TimesKernels ? "the time of all kernels"
                                 : "wall-clock time",
               Runs.LinesCompared, Runs.LinesCompared == 1 ? "" : "s")}};
  for (const auto [Index, Each] : enumerate(Runs.Finalists))
    Rows.emplace_back(Index == Runs.Chosen ? "chosen" : "not chosen",
                      Each.Summary + ": " +
                          (Each.Ran.Output.isSame()
                               ? describe(*Each.Ran.Time) + "; passes"
                               : describe(Each.Ran)));
  return Rows;
}

} // namespace regtrim
