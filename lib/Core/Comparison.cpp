// Decides whether one build is better or worse than another.
#include "regtrim/Core/Comparison.h"

#include "llvm/Support/MathExtras.h"

#include <utility>

namespace regtrim {

KeyFigures keyFiguresOf(const Figures &Built, const BlockSize &Block) {
  return {.Registers = Built.Used.Registers,
          .SpillBytes = Built.Used.spillBytes(),
          .StackBytes = Built.Used.stackBytes(),
          .Shared = Built.Used.Shared,
          .Threads = Block.Threads,
          .ThreadsKnown = Block.known(),
          .Warps = Built.warps(),
          .MaxWarps = Built.Resident ? Built.Resident->MaxWarps : 0,
          .Provisional = Built.Used.Provisional,
          .SetsRegisterCount = Built.SetsRegisterCount};
}

Regressions regressionsOf(const KeyFigures &Before, const KeyFigures &After) {
  return {.Occupancy =
              After.Warps<Before.Warps, .Spills = After.SpillBytes> Before
                  .SpillBytes,
          .Stack = After.StackBytes > Before.StackBytes,
          .MayHang = Before.SetsRegisterCount && After.SetsRegisterCount &&
                     After.Registers < Before.Registers};
}

void Regressions::acceptSpills(const KeyFigures &Before, const Resources &After,
                               int MaxSpill) {
  const int Stored = After.storedSpillBytes();
  if (!Spills || !Stored || Stored > MaxSpill)
    return;
  Spills = false;
  // A frame is aligned to at most 16 bytes.
  Stack = std::cmp_greater(After.stackBytes() - Before.StackBytes,
                           llvm::alignTo(Stored, 16));
}

Regressions regressionsOf(const Figures &Before, const Figures &After,
                          int MaxSpill) {
  const KeyFigures Old = keyFiguresOf(Before);
  Regressions Lost = regressionsOf(Old, keyFiguresOf(After));
  Lost.acceptSpills(Old, After.Used, MaxSpill);
  return Lost;
}

const char *nameOf(Verdict Outcome) {
  constexpr const char *Names[] = {"identical", "same",    "better",   "worse",
                                   "added",     "removed", "undecided"};
  return Names[static_cast<size_t>(Outcome)];
}

Verdict compare(const Figures &Before, const Figures &After, int MaxSpill) {
  if (After.FailedLaunches.size() != Before.FailedLaunches.size())
    return After.FailedLaunches.size() > Before.FailedLaunches.size()
               ? Verdict::Worse
               : Verdict::Better;
  if (regressionsOf(Before, After, MaxSpill).any() ||
      !newMessages(Before.Used.Messages, After.Used.Messages).empty())
    return Verdict::Worse;
  if (regressionsOf(After, Before).inResources())
    return Verdict::Better;
  const bool Identical = Before.Used.CodeHash == After.Used.CodeHash &&
                         Before.Used.ImportsHash == After.Used.ImportsHash &&
                         Before.Used.Registers == After.Used.Registers &&
                         Before.Used.Shared == After.Used.Shared &&
                         Before.Used.Cut == After.Used.Cut;
  return Identical ? Verdict::Identical : Verdict::Same;
}

} // namespace regtrim
