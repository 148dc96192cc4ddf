#include "regtrim/Measure/UnitSet.h"
#include "regtrim/Support/Error.h"

using namespace llvm;

namespace regtrim {

static Error checkParameters(const Manifest &Contents, const Project &Files) {
  for (const RecordedKernel &Kernel : Contents.Kernels) {
    const KernelName Then = demangleKernel(Kernel.Symbol);
    if (Kernel.Launches.empty() ||
        any_of(Files.Details, [&](const Project::Detail &Each) {
          return Each.Name.Signature == Then.Signature;
        }))
      continue;
    for (const auto [Each, Now] : zip(Files.Instances, Files.Details))
      if (Each.Selected && Now.Name.Instance == Then.Instance)
        return failure(
            "the parameters of '{0}' have changed since it was recorded, so "
            "record it again\n  recorded: {1}\n  now:      {2}",
            Then.Instance, Then.Signature, Now.Name.Signature);
  }
  return Error::success();
}

Error Project::adopt(const Manifest &Recorded) {
  if (Error Failed = checkParameters(Recorded, *this))
    return Failed;
  for (const RecordedKernel &Kernel : Recorded.Kernels) {
    const std::string Signature = demangleKernel(Kernel.Symbol).Signature;
    const int Threads = static_cast<int>(Kernel.LargestBlock);
    for (const auto [Searched, Facts] : zip(Instances, Details)) {
      if (Facts.Name.Signature != Signature)
        continue;
      LaunchModel &Each = Searched.Launch;
      if (Each.Block.From == BlockSize::Source::Option &&
          Each.Block.Threads < Threads)
        return failure("'{0}' was recorded in blocks of {1} threads, more than "
                       "--block-size",
                       Facts.Name.Instance, Threads);
      if (!Each.Block.known()) {
        Each.Block.From = BlockSize::Source::SomeLaunches;
        Each.Block.Threads = Threads;
        Each.Block.Basis = "as recorded; " + Each.Block.Basis;
      }
      for (const RecordedLaunch &Launch : Kernel.Launches)
        Each.DynamicShared =
            std::max<int>(Each.DynamicShared, Launch.Shape.DynamicShared);
    }
  }
  gatherBaseline();
  return Error::success();
}

} // namespace regtrim
