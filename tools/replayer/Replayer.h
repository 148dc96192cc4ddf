// The work that regtrim asks of the replayer.
#pragma once

#include "LoadedKernel.h"

namespace regtrim {

/// Answers requests to compare and to time.
class Replayer {
public:
  Replayer(CaptureMemory &Memory, const std::string &HelperCubin)
      : Memory(Memory), Tools(HelperCubin) {}

  ReplayReply compare(const ReplayRequest &Request);
  ReplayReply time(const ReplayRequest &Request);

private:
  void load(const std::string &CaptureId);
  void runOnPristine(const KernelImage &Image, double MostSeconds);
  void takeReference(const ReplayRequest &Request);
  bool matchesRecording() const;

  CaptureMemory &Memory;
  HelperKernels Tools;

  /// What the latest reference image left in memory.
  struct Output {
    std::string CaptureId;
    KernelImage Image;
    std::map<uint64_t, DeviceMemory> Written;
    std::vector<PagePair> Expected; ///< For every page.
  };
  std::optional<Output> Reference;
};

} // namespace regtrim
