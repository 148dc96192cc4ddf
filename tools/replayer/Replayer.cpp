// Runs builds on freshly restored memory, to compare or to time them.
#include "Replayer.h"

#include <algorithm>

namespace regtrim {

void Replayer::load(const std::string &CaptureId) {
  if (Reference && Reference->CaptureId != CaptureId)
    Reference.reset();
  Memory.load(CaptureId);
}

void Replayer::runOnPristine(const KernelImage &Image, double MostSeconds) {
  LoadedKernel Kernel(Image, Memory, Tools);
  Tools.restore(Memory.pages());
  Kernel.run(MostSeconds);
  Kernel.mergeVariables();
  CUDA_CALL(cuStreamSynchronize, nullptr);
}

void Replayer::takeReference(const ReplayRequest &Request) {
  Reference.reset();
  runOnPristine(Request.Images.at(0), Request.SecondsPerRun);
  Output Left = {Request.CaptureId, Request.Images[0], {}, Memory.pages()};
  std::vector<PagePair> Saves;
  for (const PagePair &Page : Tools.changed(Memory.pages()))
    Saves.push_back(
        {Left.Written.try_emplace(Page.Live, PageBytes).first->second.address(),
         Page.Live});
  Tools.restore(Saves);
  for (PagePair &Page : Left.Expected)
    if (const auto Saved = Left.Written.find(Page.Live);
        Saved != Left.Written.end())
      Page.Copy = Saved->second.address();
  Reference.emplace(std::move(Left));
}

bool Replayer::matchesRecording() const {
  PageTable Written;
  std::string Contents(PageBytes, '\0');
  for (const auto &[Page, Copy] : Reference->Written) {
    CUDA_CALL(cuMemcpyDtoH, Contents.data(), Copy.address(), PageBytes);
    Written[Page] = BlobStore::idOf(Contents);
  }
  return Written == Memory.capture().Written;
}

/// Cuts \p Page at the regions' ends. What lies between them is tallied last.
static void cutPage(PagePair Page, const std::vector<Region> &Regions,
                    std::vector<Piece> &Pieces) {
  const uint64_t PageEnd = Page.Live + PageBytes;
  uint64_t Done = Page.Live;
  auto AddUpTo = [&](uint64_t End, ElementType Type, size_t Tally) {
    End = std::min(End, PageEnd);
    if (End > Done)
      Pieces.push_back({Done, Page.Copy + (Done - Page.Live), End - Done, Type,
                        static_cast<unsigned>(Tally)});
    Done = std::max(Done, End);
  };
  for (auto Each = std::partition_point(
           Regions.begin(), Regions.end(),
           [&](const Region &One) { return One.End <= Page.Live; });
       Each != Regions.end() && Each->Begin < PageEnd; ++Each) {
    AddUpTo(Each->Begin, ElementType::Unknown, Regions.size());
    AddUpTo(Each->End, Each->Type, Each - Regions.begin());
  }
  AddUpTo(PageEnd, ElementType::Unknown, Regions.size());
}

ReplayReply Replayer::compare(const ReplayRequest &Request) {
  load(Request.CaptureId);
  if (!Reference || Reference->Image != Request.Images.at(0))
    takeReference(Request);
  ReplayReply Reply;
  Reply.ReferenceWrites = !Reference->Written.empty();
  Reply.MatchesRecording = Request.ChecksRecording && matchesRecording();

  runOnPristine(Request.Images.at(1), Request.SecondsPerRun);
  std::vector<Piece> Pieces;
  for (const PagePair &Page : Tools.changed(Reference->Expected))
    cutPage(Page, Request.Regions, Pieces);
  if (Pieces.empty())
    return Reply;
  const size_t Outside = Request.Regions.size();
  const auto Tallies = Tools.tally(Pieces, Request.Allowed, Outside + 1);
  for (size_t Index = 0; Index <= Outside; ++Index)
    if (Tallies[Index].Differing)
      Reply.Differences.push_back(
          {Index == Outside ? -1 : static_cast<int>(Index), Tallies[Index]});
  return Reply;
}

ReplayReply Replayer::time(const ReplayRequest &Request) {
  load(Request.CaptureId);
  std::vector<LoadedKernel> Kernels;
  Kernels.reserve(Request.Images.size());
  // The warm-up also shows which pages must be restored between runs.
  std::map<uint64_t, PagePair> Touched;
  for (const KernelImage &Image : Request.Images) {
    Tools.restore(Memory.pages());
    Kernels.emplace_back(Image, Memory, Tools).run(Request.SecondsPerRun);
    for (const PagePair &Page : Tools.changed(Memory.pages()))
      Touched[Page.Live] = Page;
  }
  std::vector<PagePair> Dirty;
  Dirty.reserve(Touched.size());
  for (const auto &[Address, Page] : Touched)
    Dirty.push_back(Page);

  ReplayReply Reply;
  Reply.Microseconds.resize(Kernels.size());
  for (size_t Repeat = 0; Repeat < Request.Repeats; ++Repeat)
    for (size_t Turn = 0; Turn < Kernels.size(); ++Turn) {
      // Each image takes each place in the order.
      const size_t Index = (Turn + Repeat) % Kernels.size();
      Tools.restore(Dirty);
      Reply.Microseconds[Index].push_back(
          Kernels[Index].run(Request.SecondsPerRun));
    }
  return Reply;
}

} // namespace regtrim
