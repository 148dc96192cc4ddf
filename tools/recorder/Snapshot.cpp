// Overlaps copying pages from the GPU with storing them.
#include "Snapshot.h"

#include "regtrim/Driver/Driver.h"

#include <deque>
#include <future>

namespace regtrim {

void waitForContext() {
  constexpr int MostSeconds = 30;
  CUcontext Context = nullptr;
  CUevent Done = nullptr;
  CUDA_CALL(cuCtxGetCurrent, &Context);
  CUDA_CALL(cuEventCreate, &Done, CU_EVENT_DISABLE_TIMING);
  const std::shared_ptr<void> Destroy(
      nullptr, [&](void *) { CUDA_TRY(cuEventDestroy, Done); });
  CUDA_CALL(cuCtxRecordEvent, Context, Done);
  if (!waitFor(Done, MostSeconds))
    throw std::runtime_error(
        "the GPU stayed busy for over " + std::to_string(MostSeconds) +
        " s, perhaps with a kernel that waits for another");
}

PageTable readPages(const std::vector<DeviceBuffer> &Buffers,
                    const std::function<std::string(std::string_view)> &Name) {
  std::map<uint64_t, std::vector<const DeviceBuffer *>> BuffersByPage;
  for (const DeviceBuffer &Each : Buffers)
    for (uint64_t Page = Each.Address / PageBytes * PageBytes;
         Page < Each.Address + Each.Bytes; Page += PageBytes)
      BuffersByPage[Page].push_back(&Each);

  constexpr size_t MostInFlight = 16;
  // Each is used again only once its page has been named.
  std::vector<std::string> Staging(MostInFlight);
  std::deque<std::pair<uint64_t, std::future<std::string>>> InFlight;
  PageTable Pages;
  auto Collect = [&](size_t Leave) {
    for (; InFlight.size() > Leave; InFlight.pop_front())
      Pages[InFlight.front().first] = InFlight.front().second.get();
  };
  for (const auto &[Page, Within] : BuffersByPage) {
    Collect(MostInFlight - 1);
    std::string &Contents =
        Staging[(Pages.size() + InFlight.size()) % MostInFlight];
    Contents.assign(PageBytes, GapByte);
    for (const DeviceBuffer *Each : Within) {
      const uint64_t Begin = std::max(Page, Each->Address);
      const uint64_t End =
          std::min(Page + PageBytes, Each->Address + Each->Bytes);
      CUDA_CALL(cuMemcpyDtoH, &Contents[Begin - Page], Begin, End - Begin);
    }
    InFlight.emplace_back(
        Page, std::async(std::launch::async, Name, std::string_view(Contents)));
  }
  Collect(0);
  return Pages;
}

} // namespace regtrim
