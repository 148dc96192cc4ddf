#include "Rules.h"

#include "Findings.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

struct Examination {
  const KernelReport &Kernel;
  const Figures &Now;
  const KernelRecord New = recordOf(Kernel, Now);
  std::vector<Breach> Found = {};

  template <typename... Args>
  void add(Rule Broken, const char *Format, Args &&...Values) {
    Found.push_back({Broken, formatv(Format, std::forward<Args>(Values)...)});
  }

  /// Learning the block size, or losing sight of it, changes no launch. So the
  /// old registers are then taken at the present size.
  int warpsOf(const KernelRecord &Old) const {
    if (Old.Threads == New.Threads || (Old.ThreadsKnown && New.ThreadsKnown))
      return Old.Warps;
    // The steps do not tell what less shared memory would allow.
    int Warps = New.Shared > Old.Shared ? Old.Warps : New.Warps;
    for (const OccupancyStep &Step : Now.Resident->Steps)
      if (Old.Registers <= Step.Registers)
        Warps = std::max(Warps, Step.Warps);
    return Warps;
  }

  void reportLostStep(const KernelRecord &Old, int OldWarps) {
    std::string Cause =
        Old.Registers == New.Registers
            ? formatv("{0} registers as before", New.Registers).str()
            : formatv("{0} -> {1} registers", Old.Registers, New.Registers);
    if (Old.Shared != New.Shared)
      Cause += formatv(", {0} -> {1} B shared", Old.Shared, New.Shared);
    Cause +=
        Old.Threads != New.Threads && Old.ThreadsKnown && New.ThreadsKnown
            ? formatv(", blocks of {0} -> {1}", Old.Threads, New.Threads).str()
            : formatv(", {0}blocks of {1}", New.ThreadsKnown ? "" : "assuming ",
                      New.Threads);
    add(Rule::Occupancy, "occupancy fell from {0} to {1} ({2})",
        percent(OldWarps, New.MaxWarps), percent(New.Warps, New.MaxWarps),
        Cause);
  }

  void compareMemory(int OldSpills, int OldStack) {
    if (New.SpillBytes > OldSpills)
      add(Rule::Spills, "spill stores and loads grew from {0} B to {1} B",
          OldSpills, New.SpillBytes);
    if (New.StackBytes > OldStack)
      add(Rule::Stack, "the stack grew from {0} B to {1} B", OldStack,
          New.StackBytes);
  }

  void compareWith(const KernelRecord &Old, bool CanLockIn) {
    const int OldWarps =
        Old.MaxWarps && New.MaxWarps ? warpsOf(Old) : New.Warps;
    if (New.Warps < OldWarps)
      reportLostStep(Old, OldWarps);
    compareMemory(Old.SpillBytes, Old.StackBytes);
    if (New.Registers > Old.Registers && New.Warps == OldWarps && New.MaxWarps)
      add(Rule::Growth, "{0} -> {1} registers, within the same occupancy step",
          Old.Registers, New.Registers);
    const bool MayHang = Now.SetsRegisterCount && New.Registers < Old.Registers;
    if (MayHang)
      add(Rule::Launch,
          "it starts with {0} registers, not {1}, so its setmaxnreg may wait "
          "for ever",
          New.Registers, Old.Registers);
    const bool Lost = MayHang || New.Warps < OldWarps ||
                      New.SpillBytes > Old.SpillBytes ||
                      New.StackBytes > Old.StackBytes;
    if (!Lost &&
        (New.Warps > OldWarps || New.SpillBytes < Old.SpillBytes ||
         New.StackBytes < Old.StackBytes || New.Registers < Old.Registers))
      add(Rule::Improved, "improved from {0} to {1}{2}", describeRecord(Old),
          describeRecord(New),
          CanLockIn ? "; --update-baseline locks that in" : "");
    if (Old.Name != New.Name)
      add(Rule::Moved, "was named '{0}'", Old.Name);
    else if (Old.File != New.File)
      add(Rule::Moved, "was in '{0}'", displayPath(Old.File));
  }

  void checkBudget(const Standard &Wanted) {
    KernelSettings Budget = Wanted.Budget;
    if (!Budget.MaxRegisters && !Budget.MinBlocks)
      Budget = Wanted.Settings.settingsFor(patternNames(Kernel));
    if (Budget.MaxRegisters && New.Registers > *Budget.MaxRegisters)
      add(Rule::Budget, "{0} registers, over its budget of {1}", New.Registers,
          *Budget.MaxRegisters);
    else if (Budget.MinBlocks && Now.Resident &&
             Now.Resident->Blocks < *Budget.MinBlocks)
      add(Rule::Budget,
          "a multiprocessor holds {0} of its blocks, under its budget of {1}",
          Now.Resident->Blocks, *Budget.MinBlocks);
  }

  void checkLaunches() {
    for (const std::string &Failure : Now.FailedLaunches)
      add(Rule::Launch, "{0}", Failure);
  }

  void checkCertainty(const std::optional<KernelRecord> &Old) {
    if (New.Provisional || (Old && Old->Provisional))
      add(Rule::Undecided,
          "its {0}counts are provisional: the device link may raise them",
          New.Provisional ? "" : "earlier ");
    else if (!New.MaxWarps)
      add(Rule::Undecided, "this regtrim does not know the occupancy steps of "
                           "that architecture");
    else if (Old && !Old->MaxWarps)
      add(Rule::Undecided, "the baseline lacks its occupancy");
  }
};

} // namespace

std::vector<Breach> applyRules(const KernelReport &Kernel, const Figures &Now,
                               const std::optional<KernelRecord> &Old,
                               const Standard &Wanted) {
  Examination Test = {Kernel, Now};
  if (Old) {
    Test.compareWith(*Old, /*CanLockIn=*/!Wanted.File.empty());
  } else {
    Test.add(Rule::Added, "new kernel with {0}", describeRecord(Test.New));
    Test.compareMemory(0, 0);
  }
  Test.checkBudget(Wanted);
  Test.checkLaunches();
  Test.checkCertainty(Old);
  return std::move(Test.Found);
}

} // namespace regtrim
