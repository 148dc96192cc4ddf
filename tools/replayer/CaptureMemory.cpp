// Reserves the recorded addresses, and maps and fills their pages.
#include "CaptureMemory.h"

#include <deque>
#include <future>

namespace regtrim {

using Failure = ReplayReply::Failure;

/// Joins the aligned blocks of \p Size that start at \p Starts into ranges.
static std::map<uint64_t, uint64_t> joinBlocks(const std::set<uint64_t> &Starts,
                                               uint64_t Size) {
  std::map<uint64_t, uint64_t> Joined;
  for (const uint64_t Start : Starts)
    if (!Joined.empty() && Joined.rbegin()->second == Start)
      Joined.rbegin()->second += Size;
    else
      Joined[Start] = Start + Size;
  return Joined;
}

CaptureMemory::CaptureMemory(const std::filesystem::path &Recording)
    : Store(Recording) {
  // The driver honours a wish for an address only at this alignment. The block
  // after each stays unmapped, so that an overrun faults.
  constexpr uint64_t Alignment = 32U << 20;
  std::set<uint64_t> Blocks;
  for (const RecordedKernel &Kernel : readManifest(Recording).Kernels)
    for (const RecordedLaunch &Launch : Kernel.Launches)
      for (const auto &[Page, Id] : loadCapture(Store, Launch.CaptureId).Pages)
        Blocks.insert(
            {Page / Alignment * Alignment, (Page / Alignment + 1) * Alignment});
  for (const auto &[Begin, End] : joinBlocks(Blocks, Alignment))
    if (CUdeviceptr Granted = 0;
        CUDA_TRY(cuMemAddressReserve, &Granted, End - Begin, 0, Begin, 0) !=
            CUDA_SUCCESS ||
        Granted != Begin)
      throw ReplayError(Failure::Addresses,
                        "the driver does not grant the recorded addresses");
}

void CaptureMemory::map(const Ranges &Runs) {
  if (Runs == Mapped)
    return;
  for (const auto &[Begin, End] : Mapped)
    CUDA_CALL(cuMemUnmap, Begin, End - Begin);
  const CUmemLocation FirstGpu = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAllocationProp Plain = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                     .location = FirstGpu};
  const CUmemAccessDesc Access = {FirstGpu, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  for (const auto &[Begin, End] : Runs) {
    CUmemGenericAllocationHandle Memory = 0;
    CUDA_CALL(cuMemCreate, &Memory, End - Begin, &Plain, 0);
    CUDA_CALL(cuMemMap, Begin, End - Begin, 0, Memory, 0);
    CUDA_CALL(cuMemRelease, Memory);
    CUDA_CALL(cuMemSetAccess, Begin, End - Begin, &Access, 1);
  }
  Mapped = Runs;
}

/// Drops other captures' pages unless this one fits beside them three times
/// over: live, pristine, and as the original leaves it.
void CaptureMemory::makeRoom() {
  size_t Free = 0, Total = 0;
  CUDA_CALL(cuMemGetInfo, &Free, &Total);
  if (Free > (3 * PageBytes * Current.Pages.size()) + (Total / 8))
    return;
  std::set<std::string> Needed;
  for (const auto &[Page, Id] : Current.Pages)
    Needed.insert(Id);
  std::erase_if(Pristine, [&](const auto &Entry) {
    return !Needed.contains(Entry.first);
  });
}

void CaptureMemory::fetchPages() {
  constexpr size_t MostInFlight = 16;
  std::deque<std::pair<CUdeviceptr, std::future<std::string>>> InFlight;
  auto Collect = [&](size_t Leave) {
    for (; InFlight.size() > Leave; InFlight.pop_front()) {
      const std::string Contents = InFlight.front().second.get();
      if (Contents.size() != PageBytes)
        throw std::runtime_error(
            "the recording is damaged: a page has the wrong size");
      CUDA_CALL(cuMemcpyHtoD, InFlight.front().first, Contents.data(),
                PageBytes);
    }
  };
  Pairs.clear();
  for (const auto &[Page, Id] : Current.Pages) {
    const auto [Copy, IsNew] = Pristine.try_emplace(Id, PageBytes);
    Pairs.push_back({Page, Copy->second.address()});
    if (IsNew)
      InFlight.emplace_back(
          Copy->second.address(),
          std::async(std::launch::async, &BlobStore::get, &Store, Id));
    Collect(MostInFlight);
  }
  Collect(0);
}

void CaptureMemory::load(const std::string &CaptureId) {
  if (CaptureId == CurrentId)
    return;

  Current = loadCapture(Store, CaptureId);
  std::set<uint64_t> Pages;
  for (const auto &[Page, Id] : Current.Pages)
    Pages.insert(Page);
  CUDA_CALL(cuStreamSynchronize, nullptr);
  Objects.reset();
  makeRoom();
  map(joinBlocks(Pages, PageBytes));
  fetchPages();
  Objects.emplace(Current.Textures);
  // The heap cannot be resized once a kernel has used it.
  for (const auto &[Limit, Value] : Current.Limits)
    CUDA_TRY(cuCtxSetLimit, static_cast<CUlimit>(Limit), Value);
  CurrentId = CaptureId;
}

CUdeviceptr CaptureMemory::pristine(uint64_t Address) const {
  const uint64_t Offset = Address % PageBytes;
  return Pristine.at(Current.Pages.at(Address - Offset)).address() + Offset;
}

} // namespace regtrim
