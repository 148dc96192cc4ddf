// libFuzzer's entry to the parsers that regtrim has of its own. $REGTRIM_PARSER
// names one, and the working directory is its scratch space.
#include "regtrim/Core/Config.h"
#include "regtrim/Gate/Baseline.h"
#include "regtrim/Recording/BlobStore.h"
#include "regtrim/Recording/Manifest.h"
#include "regtrim/Toolchain/Database.h"
#include "regtrim/Toolchain/Nvcc.h"
#include "regtrim/Toolchain/ResourceLog.h"
#include "llvm/ADT/StringSwitch.h"

#include <fstream>
#include <nlohmann/json.hpp>

using namespace llvm;
using namespace regtrim;

static void write(const std::string &Path, StringRef Text) {
  std::ofstream(Path) << std::string_view(Text);
}

static void readCommand(StringRef Text) {
  // An options file may then be only the one that is written here.
  std::string Local = Text.str();
  std::ranges::replace(Local, '/', '_');
  write("options", Local);
  for (const auto Parse : {parseNvccFlags, parseClangFlags})
    if (auto Flags = expectedToOptional(Parse(splitCommand(Local), "."))) {
      Flags->dropInputs("a.cu", ".");
      Flags->includeDirectories(".");
      Flags->hostCompilerOnly();
      Flags->resolveIncludePaths(".");
    }
  dryRunSteps(Text);
}

static void readLog(StringRef Text) {
  for (const bool Relocatable : {false, true}) {
    FunctionTable Functions = {{"k", {.Callees = {"helper"}}}, {"helper", {}}};
    KernelTable Kernels = parsePtxasLog(Text, Relocatable, Functions);
    applyNvlinkLog(Text, 90, Functions, Kernels);
    for (const Resources &Used : make_second_range(Kernels))
      if (Used.CalleeSpillStores < 0 || Used.stackBytes() < 0)
        report_fatal_error("a negative count");
  }
  countWarnings(diagnosticsIn(Text));
}

static void readBaseline(StringRef Text) {
  const auto Read = expectedToOptional(parseBaseline(Text, "baseline", "/top"));
  if (!Read) {
    isDamagedBaseline(Text);
    return;
  }
  const auto Again = expectedToOptional(
      parseBaseline(printBaseline(*Read, "/top"), "baseline", "/top"));
  if (!Again || Again->Kernels.size() != Read->Kernels.size())
    report_fatal_error("what was read cannot be written and read again");
}

static void readSettings(StringRef Text) {
  consumeError(parseConfig(Text, "/top/.regtrim.yaml").takeError());
}

/// Bad input is reported by an exception, which the commands print.
static bool succeeds(function_ref<void()> Action) {
  try {
    Action();
    return true;
  } catch (const std::exception &) {
    return false;
  }
}

static void readRecording(StringRef Text) {
  BlobStore Store(".");
  write("regtrim-recording.json", Text);
  // The checksum would keep every mutation away from the fields.
  succeeds([&] {
    auto File = nlohmann::json::parse(Text);
    File["checksum"] = BlobStore::idOf(File["contents"].dump());
    write("regtrim-recording.json", File.dump());
  });
  succeeds([&] {
    const Manifest Read = readManifest(".");
    for (const RecordedKernel &Each : Read.Kernels)
      Read.shareOf(Each);
    blobsOf(Read.Kernels, Store);
  });
  const std::string Id = Store.put(Text);
  succeeds([&] { loadCapture(Store, Id).isCooperative(); });
  for (const auto &Stored : std::filesystem::directory_iterator("data"))
    write(Stored.path(), Text);
  succeeds([&] { Store.get(Id); });
  Store.keepOnly({});
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  const char *Name = std::getenv("REGTRIM_PARSER");
  const auto Read = StringSwitch<void (*)(StringRef)>(Name ? Name : "")
                        .Case("command", readCommand)
                        .Case("log", readLog)
                        .Case("baseline", readBaseline)
                        .Case("settings", readSettings)
                        .Case("recording", readRecording)
                        .Default(nullptr);
  if (!Read)
    report_fatal_error("$REGTRIM_PARSER names no parser");
  Read({Data, Size});
  return 0;
}
