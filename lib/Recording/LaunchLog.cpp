// Chooses an early and a later launch of each grid and block size.
#include "regtrim/Recording/LaunchLog.h"

#include <algorithm>
#include <bit>

namespace regtrim {

LaunchLog::KernelEntry &LaunchLog::entryOf(const std::string &Symbol) {
  constexpr int MostAttempts = 16;
  const auto [Entry, IsNew] = Kernels.try_emplace(Symbol);
  if (IsNew) {
    const bool Selected = Settings.selects(Symbol);
    Entry->second.Totals = {.Symbol = Symbol,
                            .Obstacle =
                                Selected ? "" : "--kernel does not match it"};
    Entry->second.AttemptsLeft = Selected ? MostAttempts : 0;
  }
  return Entry->second;
}

bool LaunchLog::wants(const std::string &Symbol, const LaunchShape &Shape) {
  // A first launch has yet to write its outputs, so a missing store shows in
  // it. A later one has the data of a simulation under way.
  constexpr uint64_t LaterLaunch = 16;
  KernelEntry &Kernel = entryOf(Symbol);
  ShapeEntry &Alike = Kernel.Shapes[Shape];
  ++Alike.Started;
  // Times arrive late, so threads stand in for them.
  const double Threads = Shape.threads() * static_cast<double>(Alike.Started);
  if (!Alike.CaptureIds.empty())
    Kernel.MostThreadsCaptured = std::max(Kernel.MostThreadsCaptured, Threads);
  const bool HasRoom = Kernel.ShapesCaptured < MostShapes ||
                       Threads >= 2 * Kernel.MostThreadsCaptured;
  const bool Wanted = Alike.CaptureIds.empty()
                          ? HasRoom && std::has_single_bit(Alike.Started)
                          : Alike.Started == LaterLaunch;
  if (!Wanted || !Kernel.AttemptsLeft)
    return false;
  --Kernel.AttemptsLeft;
  return true;
}

void LaunchLog::addCapture(const std::string &Symbol, const LaunchShape &Shape,
                           const std::string &Id) {
  KernelEntry &Kernel = entryOf(Symbol);
  std::vector<std::string> &Ids = Kernel.Shapes[Shape].CaptureIds;
  Kernel.ShapesCaptured += Ids.empty();
  Kernel.MostThreadsCaptured =
      std::max(Kernel.MostThreadsCaptured, Shape.threads());
  if (!std::ranges::count(Ids, Id))
    Ids.push_back(Id);
}

bool LaunchLog::wantsIdle(const std::string &Symbol, const LaunchShape &Shape) {
  const ShapeEntry &Alike = entryOf(Symbol).Shapes[Shape];
  return Alike.CaptureIds.empty() && Alike.IdleCaptureId.empty();
}

void LaunchLog::addIdleCapture(const std::string &Symbol,
                               const LaunchShape &Shape,
                               const std::string &Id) {
  entryOf(Symbol).Shapes[Shape].IdleCaptureId = Id;
}

void LaunchLog::addObstacle(const std::string &Symbol, const std::string &Why,
                            Retry When) {
  KernelEntry &Kernel = entryOf(Symbol);
  Kernel.Totals.Obstacle = Why;
  if (When == Retry::Never)
    Kernel.AttemptsLeft = 0;
}

void LaunchLog::addRun(const std::string &Symbol, const LaunchShape &Shape,
                       int Registers, uint64_t Nanoseconds, bool InGraph) {
  KernelEntry &Kernel = entryOf(Symbol);
  RecordedKernel &Totals = Kernel.Totals;
  ++Totals.LaunchCount;
  Totals.Nanoseconds += Nanoseconds;
  Totals.Registers = Registers;
  Totals.LargestBlock = std::max(Totals.LargestBlock, Shape.blockThreads());
  if (InGraph && Totals.Obstacle.empty())
    Totals.Obstacle =
        "it is launched from a part of a graph that cannot be read";
  ShapeEntry &Alike = Kernel.Shapes[Shape];
  Alike.Nanoseconds += Nanoseconds;
  Alike.Longest = std::max(Alike.Longest, Nanoseconds);
}

bool LaunchLog::dropMinorKernels() {
  const Manifest SoFar = {.Kernels = kernels()};
  bool Dropped = false;
  for (const RecordedKernel &Each : SoFar.Kernels) {
    if (Each.Launches.empty() || !Settings.isMinor(SoFar.shareOf(Each)))
      continue;
    KernelEntry &Kernel = entryOf(Each.Symbol);
    for (auto &[Shape, Alike] : Kernel.Shapes) {
      Alike.CaptureIds.clear();
      Alike.IdleCaptureId.clear();
    }
    Kernel.ShapesCaptured = 0;
    Kernel.Totals.Obstacle = Settings.whyTooLarge();
    Dropped = true;
  }
  return Dropped;
}

std::vector<RecordedKernel> LaunchLog::kernels() const {
  std::vector<RecordedKernel> All;
  for (const auto &[Symbol, Kernel] : Kernels) {
    RecordedKernel Next = Kernel.Totals;
    for (const auto &[Shape, Alike] : Kernel.Shapes) {
      std::vector<std::string> Ids = Alike.CaptureIds;
      if (Ids.empty() && !Alike.IdleCaptureId.empty())
        Ids.push_back(Alike.IdleCaptureId);
      for (const std::string &Id : Ids)
        Next.Launches.push_back(
            {Id, Shape, Alike.Nanoseconds / Ids.size(), Alike.Longest});
    }
    if (Next.Launches.empty() && Next.Obstacle.empty())
      Next.Obstacle = "the host did not launch it directly";
    if (Next.LaunchCount || !Next.Launches.empty())
      All.push_back(std::move(Next));
  }
  return All;
}

} // namespace regtrim
