// What running a build has shown: its output and its time against the original.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace regtrim {

struct BufferDifference {
  std::string Buffer;
  std::string Type; ///< Of its elements; `byte` where that is unknown.
  uint64_t Count = 0;
  /// Absent unless the elements are floating-point.
  std::optional<double> LargestAbsolute, LargestRelative;
};

struct OutputCheck {
  /// From best to worst.
  enum class Kind : char {
    Identical,
    WithinTolerance,
    Undecided,
    Differs,
    Fails
  };
  Kind Is = Kind::Identical;
  std::string Reason; ///< Why it is undecided, or how it failed.
  std::optional<BufferDifference> Worst;
  /// Whether the two agree when both are built with -fmad=false.
  std::optional<bool> MatchesUnfused;

  bool isSame() const { return Is <= Kind::WithinTolerance; }
  bool isWrong() const { return Is >= Kind::Differs; }
  bool mayDifferByFusing() const {
    return Is == Kind::Differs && MatchesUnfused != false;
  }
};

inline const char *nameOf(OutputCheck::Kind Is) {
  constexpr const char *Names[] = {"identical", "within tolerance", "undecided",
                                   "differs", "fails"};
  return Names[static_cast<size_t>(Is)];
}

/// A build's time against the original's, taken in turns.
struct Timing {
  double Microseconds = 0, OriginalMicroseconds = 0;
  /// Above 1 is faster. Low and High bound it with 95% confidence.
  double Speedup = 1, Low = 1, High = 1;
  /// The fraction by which the original can differ from itself.
  double Noise = 0;

  bool isGain() const { return Low > 1 + Noise; }
  bool isLoss() const { return High * (1 + Noise) < 1; }
};

/// Speed-ups closer than this ratio count as equal.
constexpr double TiedSpeedup = 1.01;

/// How long to time a build.
struct TimingRequest {
  /// Enough to claim a gain, and never from an earlier answer. Otherwise enough
  /// to rank it.
  bool Thorough = false;
  /// A build whose speedup is clearly below this is neither timed further nor
  /// compared.
  double ToBeat = 0;
  /// Nothing is run, so only an earlier answer has a time.
  bool OnlyIfKnown = false;
};

struct RunResult {
  OutputCheck Output;
  std::optional<Timing> Time; ///< Absent if the build fails.
  double Seconds = 0;         ///< What comparing and timing it took.
  /// It was timed on its own and briefly, and its output is undecided.
  bool IsOnlyTimed = false;

  /// Whether this result also answers a new request.
  bool satisfies(TimingRequest How) const {
    constexpr double ClearlyBehind = 0.98;
    return !How.Thorough &&
           (!IsOnlyTimed || Time->Speedup < ClearlyBehind * How.ToBeat);
  }
};

} // namespace regtrim
