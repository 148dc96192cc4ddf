// The launches of one process: which to capture, and what they all took.
#pragma once

#include "regtrim/Recording/Assemble.h"

namespace regtrim {

enum class Retry : char { Never, Later };

/// A kernel's time is known only once it has run, so every selected kernel is
/// captured, and the minor ones are dropped later.
class LaunchLog {
public:
  explicit LaunchLog(RecorderSettings Settings)
      : Settings(std::move(Settings)) {}

  /// Counts a launch that is about to start, and says whether to capture it.
  bool wants(const std::string &Symbol, const LaunchShape &Shape);
  void addCapture(const std::string &Symbol, const LaunchShape &Shape,
                  const std::string &Id);
  /// Whether a launch that changed no memory is worth storing. It stands for
  /// its shape only until one is found that does.
  bool wantsIdle(const std::string &Symbol, const LaunchShape &Shape);
  void addIdleCapture(const std::string &Symbol, const LaunchShape &Shape,
                      const std::string &Id);
  void addObstacle(const std::string &Symbol, const std::string &Why,
                   Retry When);
  void addRun(const std::string &Symbol, const LaunchShape &Shape,
              int Registers, uint64_t Nanoseconds, bool InGraph);
  /// Makes room. Returns whether any capture was dropped.
  bool dropMinorKernels();

  std::vector<RecordedKernel> kernels() const;

private:
  struct ShapeEntry {
    uint64_t Started = 0, Nanoseconds = 0, Longest = 0;
    std::vector<std::string> CaptureIds;
    std::string IdleCaptureId;
  };
  struct KernelEntry {
    RecordedKernel Totals;
    std::map<LaunchShape, ShapeEntry> Shapes;
    int AttemptsLeft = 0;
    size_t ShapesCaptured = 0;
    /// The most threads that a captured shape has run, in all its launches.
    double MostThreadsCaptured = 0;
  };
  KernelEntry &entryOf(const std::string &Symbol);

  RecorderSettings Settings;
  std::map<std::string, KernelEntry> Kernels;
};

} // namespace regtrim
