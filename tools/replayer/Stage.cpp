#include "Stage.h"

#include <deque>
#include <future>
#include <sys/mman.h>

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

static void *pointerTo(uint64_t Address) {
  return reinterpret_cast<void *>(Address); // NOLINT(performance-no-int-to-ptr)
}

Stage::Stage(const std::filesystem::path &Recording) : Store(Recording) {
  // The driver honours a wish for an address only at this alignment. The block
  // after each stays unmapped, so that an overrun faults.
  constexpr uint64_t Alignment = 32U << 20;
  std::set<uint64_t> Blocks;
  for (const RecordedKernel &Kernel : readManifest(Recording).Kernels)
    for (const RecordedLaunch &Launch : Kernel.Launches)
      for (const auto &[Page, Id] : loadCapture(Store, Launch.CaptureId).Pages)
        Blocks.insert(
            {Page / Alignment * Alignment, (Page / Alignment + 1) * Alignment});
  Claimed = joinBlocks(Blocks, Alignment);
  for (const auto &[Begin, End] : Claimed)
    if (mmap(pointerTo(Begin), End - Begin, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE,
             -1, 0) != pointerTo(Begin))
      throw ReplayError(Failure::Addresses,
                        "the recorded addresses are in use");
}

void Stage::reserve() {
  for (const auto &[Begin, End] : Claimed) {
    CUdeviceptr Granted = 0;
    munmap(pointerTo(Begin), End - Begin);
    if (CUDA_TRY(cuMemAddressReserve, &Granted, End - Begin, 0, Begin, 0) !=
            CUDA_SUCCESS ||
        Granted != Begin)
      throw ReplayError(Failure::Addresses,
                        "the driver does not grant the recorded addresses");
  }
  Reserved = true;
}

void Stage::map(const Ranges &Runs) {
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
void Stage::makeRoom() {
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

void Stage::fetchPages() {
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

void Stage::load(const std::string &CaptureId) {
  if (CaptureId == CurrentId)
    return;
  if (!Reserved)
    reserve();
  Current = loadCapture(Store, CaptureId);
  std::set<uint64_t> Pages;
  for (const auto &[Page, Id] : Current.Pages)
    Pages.insert(Page);
  CUDA_CALL(cuStreamSynchronize, nullptr);
  makeRoom();
  map(joinBlocks(Pages, PageBytes));
  fetchPages();
  // The heap cannot be resized once a kernel has used it.
  for (const auto &[Limit, Value] : Current.Limits)
    CUDA_TRY(cuCtxSetLimit, static_cast<CUlimit>(Limit), Value);
  CurrentId = CaptureId;
}

CUdeviceptr Stage::pristine(uint64_t Address) const {
  const uint64_t Offset = Address % PageBytes;
  return Pristine.at(Current.Pages.at(Address - Offset)).address() + Offset;
}

} // namespace regtrim
