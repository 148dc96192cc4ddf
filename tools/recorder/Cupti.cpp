// Loads CUPTI, and turns its errors into exceptions.
#include "Cupti.h"

#include <dlfcn.h>
#include <stdexcept>

#define CUPTI(Function) reinterpret_cast<decltype(&(Function))>(find(#Function))

namespace regtrim {

Cupti::Cupti(const std::string &Path)
    : Library(dlopen(Path.c_str(), RTLD_NOW)) {
  if (!Library)
    throw std::runtime_error(std::string("cannot load CUPTI: ") + dlerror());
}

void *Cupti::find(const char *Name) const {
  if (void *Function = dlsym(Library, Name))
    return Function;
  throw std::runtime_error(std::string("the CUPTI library lacks ") + Name);
}

void Cupti::check(CUptiResult Code) const {
  if (Code == CUPTI_SUCCESS)
    return;
  if (Code == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    throw std::runtime_error(
        "a profiler is using CUPTI, which serves one tool at a time");
  const char *Text = "an unknown error";
  CUPTI(cuptiGetResultString)(Code, &Text);
  throw std::runtime_error(std::string("CUPTI fails with ") + Text);
}

void Cupti::subscribe(CUpti_CallbackFunc Callback, void *Receiver) const {
  CUpti_SubscriberHandle Handle = nullptr;
  check(CUPTI(cuptiSubscribe)(&Handle, Callback, Receiver));
  check(CUPTI(cuptiEnableDomain)(1, Handle, CUPTI_CB_DOMAIN_DRIVER_API));
  for (const auto Event : {CUPTI_CBID_RESOURCE_MODULE_LOADED,
                           CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING})
    check(
        CUPTI(cuptiEnableCallback)(1, Handle, CUPTI_CB_DOMAIN_RESOURCE, Event));
}

void Cupti::traceKernels(CUpti_BuffersCallbackRequestFunc Requested,
                         CUpti_BuffersCallbackCompleteFunc Completed) const {
  check(CUPTI(cuptiActivityRegisterCallbacks)(Requested, Completed));
  check(CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

void Cupti::flush(bool AtExit) const {
  CUPTI(cuptiActivityFlushAll)(AtExit ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}

bool Cupti::nextRecord(uint8_t *Buffer, size_t Size,
                       CUpti_Activity *&Record) const {
  return CUPTI(cuptiActivityGetNextRecord)(Buffer, Size, &Record) ==
         CUPTI_SUCCESS;
}

} // namespace regtrim
