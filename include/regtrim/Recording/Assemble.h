// The recorder's settings, and joining what its processes have left.
#pragma once

#include "regtrim/Recording/Manifest.h"

namespace regtrim {

/// What `record` tells the recorder, through the environment.
struct RecorderSettings {
  static constexpr const char *Variable = "REGTRIM_RECORDER";

  /// Each process leaves a recording of its own below this directory.
  std::string Parts;
  std::string CuptiPath;
  std::vector<std::string> KernelPatterns;
  /// Without patterns, kernels with a smaller part of the GPU time are dropped.
  double LeastShare = 0.01;
  uint64_t MostBytes = 16ULL << 30;

  std::string encode() const;
  static RecorderSettings decode(const std::string &Text);

  /// Whether the patterns, if any, match a form of the kernel's name.
  bool selects(const std::string &Symbol) const;
  bool isMinor(double Share) const {
    return KernelPatterns.empty() && Share < LeastShare;
  }
  std::string whyMinor() const;
  std::string whyTooLarge() const;
};

/// How many shapes of a kernel are kept: those that took the most time.
constexpr size_t MostShapes = 4;

/// Joins the parts into the recording in \p Directory, keeping the kernels that
/// \p Settings asks for. A recording is never replaced by one without launches.
Manifest assembleRecording(const RecorderSettings &Settings,
                           const std::filesystem::path &Directory);

} // namespace regtrim
