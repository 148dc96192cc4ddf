// Reads device memory before and after each launch that is to be kept.
#include "Recorder.h"

#include "Snapshot.h"

#include <algorithm>

namespace regtrim {
namespace {

/// What a call holds of MemoryLock, kept in the word that CUPTI carries from
/// its entry to its exit.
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

bool Recorder::wants(const LaunchCall &Launch) {
  return !State.isBuildingGraph() && withLog([&](LaunchLog &Each) {
    return Each.wants(Launch.Symbol, Launch.Shape);
  });
}

void Recorder::enter(CUpti_CallbackId Call, const CUpti_CallbackData &Data) {
  *Data.correlationData = Nothing;
  const std::optional<LaunchCall> Launch =
      LaunchCall::of(Call, Data.functionParams);
  if (Launch && wants(*Launch) && beginCapture(*Launch)) {
    *Data.correlationData = Alone;
  } else if (touchesMemory(Data.functionName)) {
    MemoryLock.lock_shared();
    *Data.correlationData = Shared;
  }
  State.noteRelease(Call, Data.functionParams, Data.context);
}

void Recorder::leave(CUpti_CallbackId Call, const CUpti_CallbackData &Data) {
  std::shared_lock<std::shared_timed_mutex> Sharing;
  if (*Data.correlationData == Shared)
    Sharing = std::shared_lock(MemoryLock, std::adopt_lock);
  const auto *Status = static_cast<const CUresult *>(Data.functionReturnValue);
  const bool Succeeded = Status && *Status == CUDA_SUCCESS;
  if (*Data.correlationData == Alone)
    return endCapture(Succeeded);
  if (Succeeded || (Status && DriverState::endsGraph(Call) &&
                    (*Status == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                     *Status == CUDA_ERROR_STREAM_CAPTURE_UNJOINED)))
    State.noteSuccess(Call, Data.functionParams, Data.context);
  if (!Succeeded)
    return;
  Instantiated.noteSuccess(Call, Data.functionParams);
  if (Call == DRIVER_CALL(cuGraphLaunch) ||
      Call == DRIVER_CALL(cuGraphLaunch_ptsz)) {
    Sharing = {};
    captureGraph(as<cuGraphLaunch_params>(Data.functionParams).hGraph);
  }
}

// A graph cannot be stopped between its nodes without changing what the program
// does. So each kernel gets the memory that the whole graph leaves, in which
// its inputs are at least those of one step of the program.
void Recorder::captureGraph(CUgraphExec Launched) {
  const auto Kernels = Instantiated.kernelsOf(Launched);
  for (const auto &[Node, Launch] : *Kernels) {
    if (!wants(Launch))
      continue;
    try {
      waitForContext();
    } catch (const std::runtime_error &) {
      // It may wait for the host, which should be held up only once.
      Instantiated.forget(Launched);
      throw;
    }
    if (!beginCapture(Launch))
      continue;
    const std::unique_lock Alone(MemoryLock, std::adopt_lock);
    PendingArrays.reset();
    keepPending(/*IsIdle=*/false);
  }
}

void Recorder::refuse(const std::string &Symbol, const std::string &Why,
                      Retry When) {
  withLog([&](LaunchLog &Each) { Each.addObstacle(Symbol, Why, When); });
}

bool Recorder::beginCapture(const LaunchCall &Launch) {
  // Another thread may be blocked in a copy that waits for this very launch.
  std::unique_lock Alone(MemoryLock, std::chrono::seconds(30));
  if (!Alone || State.isBuildingGraph()) {
    refuse(Launch.Symbol, "another thread kept the GPU in use", Retry::Later);
    return false;
  }
  try {
    Pending = Launch.describe(State);
    PendingSymbol = Launch.Symbol;
    waitForContext();
    auto Copies = std::make_unique<TextureCopies>(State, Pending);
    Pending.Pages = storePages(Pending.Buffers);
    PendingArrays = std::move(Copies);
  } catch (const TooLarge &Problem) {
    // Once it has run for a while, other kernels may be minor beside it.
    refuse(Launch.Symbol, Problem.what(), Retry::Later);
    return false;
  } catch (const std::exception &Problem) {
    refuse(Launch.Symbol, Problem.what(), Retry::Never);
    return false;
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
    Profiler.flush(/*AtExit=*/false);
    const bool Dropped =
        withLog([](LaunchLog &Each) { return Each.dropMinorKernels(); });
    removeUnusedBlobs();
    if (!Dropped)
      throw;
  }
  return storePages(Buffers);
}

void Recorder::removeUnusedBlobs() {
  save(/*AtExit=*/false);
  Store.keepOnly(
      blobsOf(withLog([](LaunchLog &Each) { return Each.kernels(); }), Store));
}

void Recorder::endCapture(bool Launched) {
  const std::unique_lock Alone(MemoryLock, std::adopt_lock);
  const std::unique_ptr<TextureCopies> Arrays = std::move(PendingArrays);
  if (!Launched)
    return refuse(PendingSymbol, "its launch failed", Retry::Later);
  try {
    waitForContext();
    Arrays->update();
    Pending.Written = readPages(Pending.Buffers, BlobStore::idOf);
    std::erase_if(Pending.Written, [&](const auto &Page) {
      return Pending.Pages.at(Page.first) == Page.second;
    });
    const bool IsIdle = Pending.Written.empty();
    if (!IsIdle || withLog([&](LaunchLog &Each) {
          return Each.wantsIdle(PendingSymbol, Pending.Shape);
        }))
      keepPending(IsIdle);
  } catch (const std::exception &Problem) {
    refuse(PendingSymbol, Problem.what(), Retry::Never);
  }
}

void Recorder::keepPending(bool IsIdle) {
  const std::string Id = storeCapture(Store, Pending);
  const std::string Device = deviceName();
  withLog([&](LaunchLog &Each) {
    if (IsIdle)
      Each.addIdleCapture(PendingSymbol, Pending.Shape, Id);
    else
      Each.addCapture(PendingSymbol, Pending.Shape, Id);
    Summary.Device = Device;
  });
  save(/*AtExit=*/false);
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
  const std::scoped_lock Guard(LogLock);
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
                    /*InGraph=*/Run->graphId != 0);
  }
}

void Recorder::warn(const std::string &Problem) {
  const std::scoped_lock Guard(LogLock);
  if (Summary.Warnings.empty() || Summary.Warnings.back() != Problem)
    Summary.Warnings.push_back(Problem);
}

void Recorder::save(bool AtExit) {
  Profiler.flush(AtExit);
  const std::scoped_lock Guard(LogLock);
  Manifest Contents = Summary;
  Contents.Kernels = Launches.kernels();
  if (!AtExit)
    Contents.Warnings.emplace_back(
        "a process did not exit normally, so the times "
        "end at its last captured launch");
  writeManifest(Part, Contents);
}

} // namespace regtrim
