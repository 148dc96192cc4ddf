// What regtrim and its replayer process say to each other: a line of JSON each.
#pragma once

#include "regtrim/Recording/ElementDifference.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace regtrim {

/// One compiled version of a kernel.
struct KernelImage {
  struct Variable {
    std::string Symbol;
    bool IsConstant = false;
    /// Where the capture has its value, or 0 to keep its initial one.
    uint64_t RecordedAt = 0;
    bool operator==(const Variable &) const = default;
  };
  std::string CubinPath, Symbol;
  std::vector<Variable> Variables;
  unsigned AddedDynamicShared = 0; ///< On top of what was recorded.
  /// Into how many pieces each recorded block is cut, along each axis.
  std::array<int, 3> BlockPieces = {1, 1, 1};
  std::vector<std::string> LaterSymbols = {}; ///< Are launched after Symbol.
  bool operator==(const KernelImage &) const = default;
};

/// A part of a buffer whose elements have one type.
struct Region {
  uint64_t Begin = 0, End = 0;
  ElementType Type = ElementType::Unknown;
};

struct ReplayRequest {
  enum class Kind : char {
    Describe, ///< The GPU.
    Compare,  ///< The memory that the second image leaves with the first's.
    Time      ///< All images in turns, each freshly loaded.
  };
  Kind Does = Kind::Describe;
  std::string CaptureId;
  std::vector<KernelImage> Images;
  double SecondsPerRun = 0; ///< A run that takes longer counts as hung.

  std::vector<Region> Regions; ///< In order, and apart.
  Tolerance Allowed = {};
  /// Also compare the first image's output with the recorded program's.
  bool ChecksRecording = false;

  unsigned Repeats = 0;
};

struct RegionDifference {
  int Region = -1; ///< -1 for memory outside them all.
  DifferenceTally Tally = {};
};

struct ReplayReply {
  enum class Failure : char {
    None,
    Image,     ///< It faults, hangs or cannot be launched.
    Arguments, ///< Its parameters are not those that were recorded.
    Addresses, ///< This process cannot have the recorded ones; another may.
    Memory,    ///< The capture does not fit on the GPU.
    Fatal      ///< No GPU, or a damaged recording.
  };
  Failure Failed = Failure::None;
  std::string Message;

  std::string Device;
  int Level = 0; ///< 90 for sm_90.
  int Multiprocessors = 0, SharedPerMultiprocessor = 0, ReservedShared = 0;

  bool ReferenceWrites = false;
  bool MatchesRecording = false;
  std::vector<RegionDifference> Differences;

  std::vector<std::vector<double>> Microseconds; ///< By image, then repeat.
};

std::string encode(const ReplayRequest &Request);
std::string encode(const ReplayReply &Reply);
ReplayRequest decodeRequest(const std::string &Line);
ReplayReply decodeReply(const std::string &Line);

} // namespace regtrim
