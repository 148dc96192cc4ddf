// Turns a loaded code base into a report of its selected kernels.
#include "regtrim/Measure/Version.h"

#include "regtrim/Measure/Combine.h"
#include "regtrim/Project/Groups.h"

using namespace llvm;

namespace regtrim {

static Expected<MeasuredVersion>
measure(std::unique_ptr<CodeBase> Loaded,
        function_ref<Error(MeasuredVersion &)> UseRecording) {
  MeasuredVersion Version = {std::move(Loaded)};
  const CodeBase &Base = *Version.Base;
  const std::vector<size_t> Selected = Base.Units.selected();
  // A sweep of caps edits the sources, and so needs all their readers.
  const bool Replays = Base.Common.replays() && !Selected.empty();
  Version.Files =
      std::make_unique<UnitSet>(Base, Replays ? unitsToEdit(Base) : Selected);
  UnitSet &Files = *Version.Files;
  if (Replays) {
    if (Error Failed = Files.readTexts())
      return Failed;
    if (Error Failed = UseRecording(Version))
      return Failed;
  }
  Version.Numbers = Files.selectedInstances();
  Version.Result = combine(newReport(Base), {Files.newReport()});
  Version.Result.Errors = Base.Units.errors();
  for (const size_t Number : Version.Numbers) {
    Version.Result.Kernels.push_back(Files.describe(Number));
    if (Version.Recorded)
      Version.Result.Kernels.back().Replay = Version.Recorded->describe(Number);
  }
  warnOfMismatches(Version.Result);
  return Version;
}

Expected<MeasuredVersion> measureOriginal(std::unique_ptr<CodeBase> Base) {
  return measure(std::move(Base), [](MeasuredVersion &Version) {
    return Replays::open(*Version.Files).moveInto(Version.Recorded);
  });
}

Expected<MeasuredVersion> measureChanged(std::unique_ptr<CodeBase> Base) {
  return measure(std::move(Base), [](MeasuredVersion &Version) {
    return adoptRecordedLaunches(
        *Version.Files, readManifest(Version.Base->Common.Replay.Directory));
  });
}

} // namespace regtrim
