#include "Recorder.h"

#include "Snapshot.h"

#include <algorithm>

namespace regtrim {
namespace {

/// What a call holds of the gate, kept in the word that CUPTI carries from its
/// entry to its exit.
enum Hold : uint64_t { Nothing, Shared, Alone };

bool touchesMemory(std::string_view Function) {
  return std::ranges::any_of(
      std::array{"cuMem", "cuLaunch", "cuGraphLaunch", "cuStreamBeginCapture",
                 "cuStreamWriteValue", "cuStreamWaitValue",
                 "cuStreamBatchMemOp", "cuStreamAddCallback"},
      [&](const char *Prefix) { return Function.starts_with(Prefix); });
}

struct TooLarge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace

Recorder::Recorder(const RecorderSettings &Settings,
                   std::filesystem::path Directory)
    : Profiler(Settings.CuptiPath), Settings(Settings),
      Part(std::move(Directory)), Store(Part), Launches(Settings) {}

void Recorder::enter(CUpti_CallbackId Call, const CUpti_CallbackData &Data) {
  *Data.correlationData = Nothing;
  const std::optional<LaunchCall> Launch =
      LaunchCall::of(Call, Data.functionParams);
  if (Launch && !State.isBuildingGraph() && withLedger([&](Ledger &Each) {
        return Each.wants(Launch->Symbol, Launch->Shape);
      }) &&
      beginCapture(*Launch)) {
    *Data.correlationData = Alone;
  } else if (touchesMemory(Data.functionName)) {
    Gate.lock_shared();
    *Data.correlationData = Shared;
  }
  State.noteRelease(Call, Data.functionParams);
}

void Recorder::leave(CUpti_CallbackId Call, const CUpti_CallbackData &Data) {
  std::shared_lock<std::shared_timed_mutex> Sharing;
  if (*Data.correlationData == Shared)
    Sharing = std::shared_lock(Gate, std::adopt_lock);
  const auto *Status = static_cast<const CUresult *>(Data.functionReturnValue);
  const bool Succeeded = Status && *Status == CUDA_SUCCESS;
  if (*Data.correlationData == Alone)
    endCapture(Succeeded);
  else if (Succeeded ||
           (Status && *Status == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED &&
            DriverState::endsGraph(Call)))
    State.noteSuccess(Call, Data.functionParams, Data.context);
}

bool Recorder::beginCapture(const LaunchCall &Launch) {
  auto Refuse = [&](const std::string &Why, bool MayPass) {
    withLedger(
        [&](Ledger &Each) { Each.addObstacle(Launch.Symbol, Why, MayPass); });
    return false;
  };
  // Another thread may be blocked in a copy that waits for this very launch.
  std::unique_lock Alone(Gate, std::chrono::seconds(30));
  if (!Alone || State.isBuildingGraph())
    return Refuse("another thread kept the GPU in use", true);
  try {
    Pending = Launch.describe(State);
    PendingSymbol = Launch.Symbol;
    drainContext();
    Pending.Pages = storePages(Pending.Buffers);
  } catch (const TooLarge &Problem) {
    // Once it has run for a while, other kernels may be minor beside it.
    return Refuse(Problem.what(), true);
  } catch (const std::exception &Problem) {
    return Refuse(Problem.what(), false);
  }
  Alone.release();
  return true;
}

PageTable Recorder::storePages(const std::vector<DeviceBuffer> &Buffers) {
  auto Put = [&](std::string_view Page) {
    if (Store.storedBytes() > Settings.MostBytes)
      throw TooLarge(Settings.whyTooLarge());
    return Store.put(Page);
  };
  try {
    return readPages(Buffers, Put);
  } catch (const TooLarge &) {
    Profiler.flush(false);
    const bool Dropped =
        withLedger([](Ledger &Each) { return Each.dropMinorKernels(); });
    sweep();
    if (!Dropped)
      throw;
  }
  return storePages(Buffers);
}

void Recorder::sweep() {
  save(false);
  Store.keepOnly(
      blobsOf(withLedger([](Ledger &Each) { return Each.kernels(); }), Store));
}

void Recorder::endCapture(bool Launched) {
  const std::unique_lock Alone(Gate, std::adopt_lock);
  auto Refuse = [&](const std::string &Why, bool MayPass) {
    withLedger(
        [&](Ledger &Each) { Each.addObstacle(PendingSymbol, Why, MayPass); });
  };
  if (!Launched)
    return Refuse("its launch failed", true);
  try {
    drainContext();
    Pending.Written = readPages(Pending.Buffers, BlobStore::idOf);
    std::erase_if(Pending.Written, [&](const auto &Page) {
      return Pending.Pages.at(Page.first) == Page.second;
    });
    if (Pending.Written.empty())
      return Refuse("it changes no memory, so there is no output to compare",
                    true);
    const std::string Id = storeCapture(Store, Pending);
    const std::string Device = deviceName();
    withLedger([&](Ledger &Each) {
      Each.addCapture(PendingSymbol, Pending.Shape, Id);
      Heading.Device = Device;
    });
    save(false);
  } catch (const std::exception &Problem) {
    Refuse(Problem.what(), false);
  }
}

void Recorder::noteResource(CUpti_CallbackId Event,
                            const CUpti_ResourceData &Data) {
  if (Event == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
    return State.forget(Data.context);
  const auto *Module =
      static_cast<const CUpti_ModuleResourceData *>(Data.resourceDescriptor);
  State.noteModule({Module->pCubin, Module->cubinSize});
}

void Recorder::noteRuns(uint8_t *Buffer, size_t Size) {
  const std::scoped_lock Guard(LedgerLock);
  for (CUpti_Activity *Record = nullptr;
       Profiler.nextRecord(Buffer, Size, Record);) {
    // Later versions of the record only add fields.
    const auto *Run = reinterpret_cast<const CUpti_ActivityKernel9 *>(Record);
    if (Record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || !Run->name)
      continue;
    auto Size3 = [](unsigned X, unsigned Y, unsigned Z) {
      return std::array{X, Y, Z};
    };
    Launches.addRun(Run->name,
                    {Size3(Run->gridX, Run->gridY, Run->gridZ),
                     Size3(Run->blockX, Run->blockY, Run->blockZ),
                     static_cast<unsigned>(Run->dynamicSharedMemory)},
                    Run->registersPerThread,
                    Run->start && Run->end > Run->start ? Run->end - Run->start
                                                        : 0,
                    Run->graphId != 0);
  }
}

void Recorder::warn(const std::string &Problem) {
  const std::scoped_lock Guard(LedgerLock);
  if (Heading.Warnings.empty() || Heading.Warnings.back() != Problem)
    Heading.Warnings.push_back(Problem);
}

void Recorder::save(bool AtExit) {
  Profiler.flush(AtExit);
  const std::scoped_lock Guard(LedgerLock);
  Manifest Contents = Heading;
  Contents.Kernels = Launches.kernels();
  if (!AtExit)
    Contents.Warnings.emplace_back(
        "a process did not exit normally, so the times "
        "end at its last captured launch");
  writeManifest(Part, Contents);
}

} // namespace regtrim
