// Applies the gate's rules to one kernel.
#include "Findings.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

struct RuleChecker {
  const KernelReport &Kernel;
  const Figures &Now;
  const KeyFigures New = keyFiguresOf(Now, Kernel.Block);
  std::vector<Violation> Found = {};

  template <typename... Args>
  void add(Rule Broken, const char *Format, Args &&...Values) {
    Found.push_back({Broken, formatv(Format, std::forward<Args>(Values)...)});
  }

  /// Learning the block size, or losing sight of it, changes no launch. So the
  /// old registers are then taken at the present size.
  int warpsOf(const KeyFigures &Old) const {
    if (!Old.MaxWarps || !New.MaxWarps)
      return New.Warps;
    if (Old.Threads == New.Threads || (Old.ThreadsKnown && New.ThreadsKnown))
      return Old.Warps;
    // The steps do not tell what less shared memory would allow.
    int Warps = New.Shared > Old.Shared ? Old.Warps : New.Warps;
    for (const OccupancyStep &Step : Now.Resident->Steps)
      if (Old.Registers <= Step.Registers)
        Warps = std::max(Warps, Step.Warps);
    return Warps;
  }

  /// Adds a finding for each regression, and returns whether there is any.
  bool checkRegressions(const KeyFigures &Old) {
    Regressions Lost = regressionsOf(Old, New);
    Lost.acceptSpills(Old, Now.Used, Kernel.MaxSpill);
    const bool Grew =
        New.Registers > Old.Registers && New.Warps == Old.Warps && New.MaxWarps;
    for (const auto &[Broken, Applies] :
         {std::pair(Rule::Occupancy, Lost.Occupancy),
          {Rule::Spills, Lost.Spills},
          {Rule::Stack, Lost.Stack},
          {Rule::Growth, Grew},
          {Rule::Launch, Lost.MayHang}})
      if (Applies)
        Found.push_back({Broken, describeRegression(Broken, Old, New)});
    return Lost.any();
  }

  void compareWith(const KernelRecord &Earlier, const GatePolicy &Wanted) {
    KeyFigures Old = Earlier.Used;
    Old.Warps = warpsOf(Old);
    Old.MaxWarps = New.MaxWarps;
    Old.SetsRegisterCount = New.SetsRegisterCount;
    if (!checkRegressions(Old) && (regressionsOf(New, Old).inResources() ||
                                   New.Registers < Old.Registers))
      add(Rule::Improved, "improved from {0} to {1}{2}",
          describeBriefly(Earlier.Used), describeBriefly(New),
          Wanted.File.empty() ? "" : "; --update-baseline locks that in");
    if (Earlier.Name != Kernel.Name)
      add(Rule::Moved, "was named '{0}'", Earlier.Name);
    else if (Earlier.File != Kernel.Where.File)
      add(Rule::Moved, "was in '{0}'", displayPath(Earlier.File));
  }

  void checkBudget(const GatePolicy &Wanted) {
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
    if (New.Provisional || (Old && Old->Used.Provisional))
      add(Rule::Undecided,
          "its {0}counts are provisional: the device link may raise them",
          New.Provisional ? "" : "earlier ");
    else if (!New.MaxWarps)
      add(Rule::Undecided, "this regtrim does not know the occupancy steps of "
                           "that architecture");
    else if (Old && !Old->Used.MaxWarps)
      add(Rule::Undecided, "the baseline lacks its occupancy");
  }
};

} // namespace

std::vector<Violation> applyRules(const KernelReport &Kernel,
                                  const Figures &Now,
                                  const std::optional<KernelRecord> &Old,
                                  const GatePolicy &Wanted) {
  RuleChecker Checker = {Kernel, Now};
  if (Old) {
    Checker.compareWith(*Old, Wanted);
  } else {
    Checker.add(Rule::Added, "new kernel with {0}",
                describeBriefly(Checker.New));
    // A new kernel is held only to having no spills and no stack.
    Checker.checkRegressions({.Registers = Checker.New.Registers});
  }
  Checker.checkBudget(Wanted);
  Checker.checkLaunches();
  Checker.checkCertainty(Old);
  return std::move(Checker.Found);
}

} // namespace regtrim
