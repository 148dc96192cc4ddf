// The few CUPTI calls that the recorder makes.
#pragma once

#include <cupti.h>
#include <string>

namespace regtrim {

/// The CUPTI library, loaded at run time.
class Cupti {
public:
  explicit Cupti(const std::string &Path);

  /// Reports all driver calls, and modules and contexts as they come and go.
  void subscribe(CUpti_CallbackFunc Callback, void *Receiver) const;
  void traceKernels(CUpti_BuffersCallbackRequestFunc Requested,
                    CUpti_BuffersCallbackCompleteFunc Completed) const;
  /// Hands over the records of the kernels that have finished.
  void flush(bool AtExit) const;
  /// Advances \p Record, which starts as null; false at the end.
  bool nextRecord(uint8_t *Buffer, size_t Size, CUpti_Activity *&Record) const;

private:
  void *find(const char *Name) const;
  void check(CUptiResult Code) const;
  void *Library;
};

} // namespace regtrim
