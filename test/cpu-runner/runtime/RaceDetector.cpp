#include "RaceDetector.h"

#include "Lanes.h"
#include "Report.h"

#include <algorithm>

using namespace cpu_runner;

void RaceDetector::check(AccessKind Kind, const std::byte *Address,
                         size_t Bytes, unsigned Thread, void *Site) {
  const std::byte *End = Address + Bytes;
  while (Address != End) {
    Word &W = Words[uintptr_t(Address) / WordBytes];
    Access New{Site, Thread, Clocks[Thread][Thread % WarpSize], 0, Kind};
    unsigned ChangedBytes = 0;
    for (size_t Offset = uintptr_t(Address) % WordBytes;
         Offset != WordBytes && Address != End; ++Offset, ++Address) {
      const unsigned Bit = 1U << Offset;
      New.ByteMask |= Bit;
      if (Kind != AccessKind::Write)
        continue;
      if (!(W.KnownBytes & Bit) || W.Value[Offset] != *Address)
        ChangedBytes |= Bit;
      W.Value[Offset] = *Address;
      W.KnownBytes |= Bit;
    }
    if (Kind == AccessKind::Atomic)
      W.KnownBytes &= ~New.ByteMask;
    if (Kind == AccessKind::Write)
      write(W, New, ChangedBytes);
    else
      read(W, New);
  }
}

void RaceDetector::syncWarp(unsigned FirstThread, unsigned Lanes) {
  Clock Joined{};
  forEachLane(Lanes, [&](unsigned Lane) {
    Clock &Own = Clocks[FirstThread + Lane];
    ++Own[Lane];
    for (unsigned Other = 0; Other != WarpSize; ++Other)
      Joined[Other] = std::max(Joined[Other], Own[Other]);
  });
  forEachLane(Lanes,
              [&](unsigned Lane) { Clocks[FirstThread + Lane] = Joined; });
}

bool RaceDetector::isOrdered(const Access &Earlier, const Access &Later) const {
  return Earlier.Thread == Later.Thread ||
         (Earlier.Thread / WarpSize == Later.Thread / WarpSize &&
          Earlier.Epoch < Clocks[Later.Thread][Earlier.Thread % WarpSize]);
}

void RaceDetector::read(Word &W, const Access &New) const {
  // The writes of a byte all stored one value, so following any one is enough.
  unsigned UnorderedBytes = New.ByteMask;
  for (const Access &Write : W.Writes)
    if (isOrdered(Write, New))
      UnorderedBytes &= ~Write.ByteMask;
  for (const Access &Write : W.Writes)
    if (Write.ByteMask & UnorderedBytes)
      report(Write, New);

  // Keeps a loop that polls one word from growing the list.
  if (!W.Reads.empty() && W.Reads.back().Thread == New.Thread &&
      W.Reads.back().ByteMask == New.ByteMask)
    W.Reads.pop_back();
  W.Reads.push_back(New);
}

void RaceDetector::write(Word &W, const Access &New,
                         unsigned ChangedBytes) const {
  if (ChangedBytes != 0) {
    for (std::vector<Access> *History : {&W.Writes, &W.Reads}) {
      for (Access &Old : *History) {
        if ((Old.ByteMask & ChangedBytes) && !isOrdered(Old, New))
          report(Old, New);
        // Whatever is ordered after the new write is ordered after this too.
        Old.ByteMask &= ~ChangedBytes;
      }
      std::erase_if(*History, [](const Access &Old) { return !Old.ByteMask; });
    }
  }
  if (!W.Writes.empty() && W.Writes.back().Thread == New.Thread &&
      W.Writes.back().ByteMask == New.ByteMask)
    return;
  W.Writes.push_back(New);
}

void RaceDetector::report(const Access &Earlier, const Access &Later) {
  const auto Describe = [](const Access &A) {
    constexpr const char *KindNames[] = {"read", "write", "atomic"};
    return std::string(KindNames[size_t(A.Kind)]) + " by " +
           threadName(A.Thread) + " at " + sourceLocation(A.Site);
  };
  fail("data race: no barrier separates these accesses\n  %s\n  %s",
       Describe(Earlier).c_str(), Describe(Later).c_str());
}
