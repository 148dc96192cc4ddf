// Joins the recordings of several processes, within the limit on size.
#include "regtrim/Recording/Assemble.h"

#include "regtrim/Recording/BlobStore.h"

#include <algorithm>

namespace fs = std::filesystem;

namespace regtrim {
namespace {

void addKernel(const RecordedKernel &More, Manifest &Into) {
  const auto Known =
      std::ranges::find(Into.Kernels, More.Symbol, &RecordedKernel::Symbol);
  if (Known == Into.Kernels.end())
    return Into.Kernels.push_back(More);
  Known->LaunchCount += More.LaunchCount;
  Known->Nanoseconds += More.Nanoseconds;
  Known->LargestBlock = std::max(Known->LargestBlock, More.LargestBlock);
  Known->Launches.insert(Known->Launches.end(), More.Launches.begin(),
                         More.Launches.end());
}

/// Keeps two launches at most of each of the shapes that took the most time.
void keepLongestShapes(std::vector<RecordedLaunch> &Launches) {
  std::map<LaunchShape, uint64_t> Times;
  for (const RecordedLaunch &Each : Launches)
    Times[Each.Shape] += Each.Nanoseconds;
  std::ranges::stable_sort(Launches, std::greater(), [&](const auto &Each) {
    return std::pair(Times[Each.Shape], Each.Shape);
  });
  std::map<LaunchShape, uint64_t> Seen;
  std::erase_if(Launches, [&](const RecordedLaunch &Each) {
    return ++Seen[Each.Shape] > 2 || Seen.size() > MostShapes;
  });
  for (RecordedLaunch &Each : Launches)
    Each.Nanoseconds =
        Times[Each.Shape] / std::min<uint64_t>(Seen[Each.Shape], 2);
}

} // namespace

Manifest assembleRecording(const RecorderSettings &Settings,
                           const fs::path &Directory) {
  Manifest Whole;
  // The parts' blobs are pooled apart, so that a failure spares the old
  // recording.
  BlobStore Pool(Settings.Parts);
  for (const fs::path &Part :
       std::set<fs::path>(fs::directory_iterator(Settings.Parts), {})) {
    if (!hasManifest(Part))
      continue;
    const Manifest Own = readManifest(Part);
    const BlobStore Store(Part);
    for (const std::string &Id : blobsOf(Own.Kernels, Store))
      Pool.take(Store, Id);
    for (const RecordedKernel &Kernel : Own.Kernels)
      addKernel(Kernel, Whole);
    for (const std::string &Warning : Own.Warnings)
      if (!std::count(Whole.Warnings.begin(), Whole.Warnings.end(), Warning))
        Whole.Warnings.push_back(Warning);
    if (!Own.Device.empty())
      Whole.Device = Own.Device;
  }
  if (Whole.Kernels.empty())
    return Whole;
  std::ranges::stable_sort(Whole.Kernels, std::greater(),
                           &RecordedKernel::Nanoseconds);

  std::set<std::string> Kept;
  for (RecordedKernel &Kernel : Whole.Kernels) {
    if (Kernel.Launches.empty())
      continue;
    keepLongestShapes(Kernel.Launches);
    std::set<std::string> Needs = blobsOf({Kernel}, Pool);
    uint64_t Size = Whole.StoredBytes;
    for (const std::string &Id : Needs)
      Size += Kept.contains(Id) ? 0 : Pool.storedBytes(Id);
    Kernel.Obstacle = Size > Settings.MostBytes ? Settings.whyTooLarge() : "";
    if (Settings.isMinor(Whole.shareOf(Kernel)))
      Kernel.Obstacle = Settings.whyMinor();
    if (!Kernel.Obstacle.empty()) {
      Kernel.Launches.clear();
      continue;
    }
    Kept.merge(Needs);
    Whole.StoredBytes = Size;
  }

  if (Kept.empty() && hasManifest(Directory)) {
    Whole.Warnings.emplace_back(
        "no launch was kept, so the earlier recording stays");
    return Whole;
  }
  BlobStore Final(Directory);
  for (const std::string &Id : Kept)
    Final.take(Pool, Id);
  writeManifest(Directory, Whole);
  Final.keepOnly(Kept);
  return Whole;
}

} // namespace regtrim
