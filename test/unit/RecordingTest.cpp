#include "regtrim/Recording/BlobStore.h"
#include "regtrim/Recording/LaunchLog.h"
#include "regtrim/Support/Files.h"

#include <gmock/gmock.h>

namespace regtrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

LaunchShape grid(unsigned Blocks) { return {{Blocks, 1, 1}, {128, 1, 1}}; }

struct Recording : testing::Test {
  ScratchDirectory Scratch = cantFail(ScratchDirectory::create());
  const std::string Directory = Scratch.path("recording");
  RecorderSettings Settings = {Scratch.path("parts")};

  struct Run {
    std::string Symbol;
    uint64_t Nanoseconds = 0;
    char Fill = 0; ///< Of its one page.
    unsigned Blocks = 1;
  };
  void addProcess(const std::string &Name, const std::vector<Run> &Runs) const {
    const std::string Part = Settings.Parts + "/" + Name;
    BlobStore Store(Part);
    LaunchLog Launches(Settings);
    for (const auto &[Symbol, Nanoseconds, Fill, Blocks] : Runs) {
      const Capture Launch = {
          .Shape = grid(Blocks),
          .Arguments = {{Symbol.begin(), Symbol.end()}},
          .Pages = {{PageBytes, Store.put(std::string(PageBytes, Fill))}}};
      Launches.addCapture(Symbol, Launch.Shape, storeCapture(Store, Launch));
      Launches.addRun(Symbol, Launch.Shape, 32, Nanoseconds, false);
    }
    writeManifest(Part, {.Kernels = Launches.kernels()});
  }
  Manifest assemble() const {
    assembleRecording(Settings, Directory);
    return readManifest(Directory);
  }
  long blobCount() const {
    return std::distance(
        std::filesystem::directory_iterator(Directory + "/data"), {});
  }
};

TEST_F(Recording, CompressesAndSharesPages) {
  addProcess("one", {{"a", 100, 'x'}, {"b", 200, 'x'}});
  const Manifest Contents = assemble();
  EXPECT_EQ(blobCount(), 3);
  EXPECT_LT(Contents.StoredBytes, PageBytes / 100);
  const BlobStore Store(Directory);
  const Capture Launch =
      loadCapture(Store, Contents.Kernels[0].Launches.at(0).CaptureId);
  EXPECT_THAT(Launch.Arguments, ElementsAre(Bytes{'b'}));
  EXPECT_TRUE(Store.get(Launch.Pages.at(PageBytes)) ==
              std::string(PageBytes, 'x'));
}

TEST_F(Recording, JoinsProcessesAndDropsMinorKernels) {
  addProcess("one", {{"a", 600, 'a'}, {"minor", 5, 'm'}});
  addProcess("two", {{"a", 395, 'b'}});
  const Manifest Contents = assemble();
  EXPECT_DOUBLE_EQ(Contents.shareOf(Contents.Kernels[0]), 0.995);
  EXPECT_EQ(Contents.Kernels[0].Launches.size(), 2U);
  EXPECT_THAT(Contents.Kernels[1].Obstacle, HasSubstr("under 1%"));
  EXPECT_EQ(blobCount(), 4);
}

TEST_F(Recording, KeepsTheShapesThatTookLongest) {
  addProcess("one", {{"a", 30, 0, 1},
                     {"a", 10, 0, 2},
                     {"a", 50, 0, 3},
                     {"a", 20, 0, 4},
                     {"a", 40, 0, 5}});
  const Manifest Contents = assemble();
  std::vector<unsigned> Kept(MostShapes);
  std::ranges::transform(
      Contents.Kernels[0].Launches, Kept.begin(),
      [](const RecordedLaunch &Each) { return Each.Shape.Grid[0]; });
  EXPECT_THAT(Kept, ElementsAre(3, 5, 1, 4));
}

TEST_F(Recording, SpendsItsLimitOnTheLongestKernel) {
  addProcess("one", {{"long", 200, 'l'}});
  Settings.MostBytes = assemble().StoredBytes;
  std::filesystem::remove_all(Settings.Parts);
  addProcess("one", {{"brief", 100, 'b'}, {"long", 200, 'l'}});
  const Manifest Contents = assemble();
  EXPECT_EQ(Contents.Kernels[0].Launches.size(), 1U);
  EXPECT_THAT(Contents.Kernels[1].Obstacle, HasSubstr("limit"));
}

TEST_F(Recording, ReplacesOnlyItsOwnFiles) {
  addProcess("one", {{"old", 1, 'o'}});
  assemble();
  cantFail(replaceFile(Directory + "/data/notes.zst", "mine"));
  std::filesystem::remove_all(Settings.Parts);
  addProcess("idle", {});
  EXPECT_EQ(assemble().Kernels.at(0).Symbol, "old");
  addProcess("one", {{"large", 1, 'l'}});
  const uint64_t Limit = std::exchange(Settings.MostBytes, 1);
  EXPECT_EQ(assemble().Kernels.at(0).Symbol, "old");
  Settings.MostBytes = Limit;
  addProcess("one", {{"new", 1, 'n'}});
  EXPECT_EQ(assemble().Kernels.at(0).Symbol, "new");
  EXPECT_EQ(blobCount(), 3);
}

TEST_F(Recording, NoticesAnyFlippedBitThatMatters) {
  BlobStore Store(Directory);
  const std::string Contents = "some device memory, some device memory";
  const std::string Id = Store.put(Contents);
  const std::string Path = Directory + "/data/" + Id + ".zst";
  const std::string Packed = cantFail(readFile(Path));
  size_t Noticed = 0;
  for (size_t Index = 0; Index < Packed.size(); ++Index) {
    std::string Damaged = Packed;
    Damaged[Index] ^= 1;
    writeWhole(Path, Damaged);
    try {
      EXPECT_EQ(Store.get(Id), Contents);
    } catch (const std::runtime_error &) {
      ++Noticed;
    }
  }
  EXPECT_GT(Noticed, Packed.size() / 2);
  EXPECT_THAT([&] { Store.get("../../elsewhere"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("damaged")));
}

std::vector<int> capturedLaunches(LaunchLog &Launches, const LaunchShape &Shape,
                                  int Count, int FirstToWrite = 1) {
  std::vector<int> Tried;
  for (int Launch = 1; Launch <= Count; ++Launch)
    if (Launches.wants("k", Shape)) {
      Tried.push_back(Launch);
      if (Launch >= FirstToWrite)
        Launches.addCapture("k", Shape, std::to_string(Launch));
    }
  return Tried;
}

TEST(LaunchLog, TakesTheFirstLaunchThatWritesAndALaterOne) {
  LaunchLog Launches({});
  EXPECT_THAT(capturedLaunches(Launches, grid(1), 100), ElementsAre(1, 16));
  EXPECT_THAT(capturedLaunches(Launches, grid(2), 100, 3),
              ElementsAre(1, 2, 4, 16));
}

TEST(LaunchLog, KeepsAnIdleLaunchOnlyUntilOneWrites) {
  LaunchLog Launches({});
  auto Kept = [&] { return Launches.kernels().at(0).Launches; };
  EXPECT_TRUE(Launches.wantsIdle("k", grid(1)));
  Launches.addIdleCapture("k", grid(1), "idle");
  EXPECT_FALSE(Launches.wantsIdle("k", grid(1)));
  EXPECT_EQ(Kept().at(0).CaptureId, "idle");
  EXPECT_THAT(capturedLaunches(Launches, grid(1), 8, 3), ElementsAre(1, 2, 4));
  ASSERT_EQ(Kept().size(), 1U);
  EXPECT_EQ(Kept().at(0).CaptureId, "4");
}

TEST(LaunchLog, PastItsShapesTakesOnlyMuchBusierOnes) {
  LaunchLog Launches({});
  std::vector<unsigned> Captured;
  for (unsigned Blocks = 1; Blocks < 40; ++Blocks)
    if (!capturedLaunches(Launches, grid(Blocks), 1).empty())
      Captured.push_back(Blocks);
  EXPECT_THAT(Captured, ElementsAre(1, 2, 3, 4, 8, 16, 32));
  EXPECT_THAT(capturedLaunches(Launches, {{1, 1, 1}, {64, 2, 1}}, 100),
              ElementsAre(64));
}

TEST(LaunchLog, GivesUpMinorKernelsToMakeRoom) {
  LaunchLog Launches({});
  for (const auto &[Symbol, Time] :
       {std::pair("major", 1000), std::pair("minor", 1)}) {
    Launches.addCapture(Symbol, grid(1), Symbol);
    Launches.addRun(Symbol, grid(1), 32, Time, false);
  }
  EXPECT_TRUE(Launches.dropMinorKernels());
  EXPECT_FALSE(Launches.dropMinorKernels());
  EXPECT_EQ(Launches.kernels()[0].Launches.size(), 1U);
  EXPECT_THAT(Launches.kernels()[1].Obstacle, HasSubstr("limit"));
}

TEST(RecorderSettings, MatchesEveryFormOfAName) {
  auto Selects = [](const char *Pattern,
                    const char *Symbol = "_ZN2ns4stepIfEEvPT_i") {
    return RecorderSettings{.KernelPatterns = {Pattern}}.selects(Symbol);
  };
  for (const char *Pattern :
       {"step", "st*", "ns::step", "ns::step<float>", "_ZN2ns*"})
    EXPECT_TRUE(Selects(Pattern)) << Pattern;
  for (const char *Pattern : {"ns", "ste", "ns::step<int>", ""})
    EXPECT_FALSE(Selects(Pattern)) << Pattern;
  EXPECT_TRUE(Selects("f", "f"));
  EXPECT_TRUE(Selects("k", "__nv_static_21__ab_4_a_cu__Z1kv"));
}

} // namespace
} // namespace regtrim
