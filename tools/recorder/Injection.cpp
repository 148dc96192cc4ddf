// The entry point that the CUDA driver calls in the library that
// CUDA_INJECTION64_PATH names, and the callbacks that lead from CUPTI to the
// recorder.
#include "Recorder.h"

#include <unistd.h>
#include <utility>

using namespace regtrim;

// CUPTI's activity callbacks and atexit carry no context. It is never freed, as
// the driver calls back while static objects are destroyed.
static Recorder *Active = nullptr;
static pid_t Owner = 0;

template <typename Function> static void warnOnFailure(Function Action) {
  try {
    Action();
  } catch (const std::exception &Problem) {
    Active->warn(Problem.what());
  }
}

static void onEvent(void *, CUpti_CallbackDomain Domain, CUpti_CallbackId Id,
                    const void *Data) {
  if (Domain == CUPTI_CB_DOMAIN_RESOURCE)
    return warnOnFailure([&] {
      Active->noteResource(Id, *static_cast<const CUpti_ResourceData *>(Data));
    });
  // Calls that the recorder makes, or that the driver makes within another, are
  // not the program's.
  thread_local int Depth = 0;
  const auto &Call = *static_cast<const CUpti_CallbackData *>(Data);
  if (Call.callbackSite == CUPTI_API_ENTER) {
    if (++Depth == 1)
      warnOnFailure([&] { Active->enter(Id, Call); });
  } else if (Depth) {
    if (Depth == 1)
      warnOnFailure([&] { Active->leave(Id, Call); });
    --Depth;
  }
}

static void allocateBuffer(uint8_t **Buffer, size_t *Size,
                           size_t *MostRecords) {
  *Size = 1U << 20;
  *Buffer = static_cast<uint8_t *>(std::calloc(1, *Size));
  *MostRecords = 0;
}

static void readBuffer(CUcontext, uint32_t, uint8_t *Buffer, size_t,
                       size_t Filled) {
  warnOnFailure([&] { Active->noteRuns(Buffer, Filled); });
  std::free(Buffer);
}

static void finish() {
  // A forked child inherits this handler.
  if (getpid() == Owner)
    warnOnFailure([] { Active->save(/*AtExit=*/true); });
}

static void start(const RecorderSettings &Settings) {
  Owner = getpid();
  std::string Part = Settings.Parts + "/process-XXXXXX";
  // The program may outlive `regtrim record`.
  if (!mkdtemp(Part.data()))
    return;
  try {
    Active = new Recorder(Settings, Part);
    Active->Profiler.subscribe(onEvent, nullptr);
    Active->Profiler.traceKernels(allocateBuffer, readBuffer);
    std::atexit(finish);
  } catch (const std::exception &Problem) {
    writeManifest(Part, {.Warnings = {Problem.what()}});
  }
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  try {
    if (const char *Text = std::getenv(RecorderSettings::Variable);
        Text && !Active)
      start(RecorderSettings::decode(Text));
    return 1;
  } catch (const std::exception &) {
    return 0;
  }
}
