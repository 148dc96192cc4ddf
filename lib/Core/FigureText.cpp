// The sentences and phrases that hold a kernel's figures.
#include "regtrim/Core/FigureText.h"

#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <utility>

using namespace llvm;

namespace regtrim {

static std::string bytesIfAny(int Bytes, StringRef What) {
  return Bytes > 0 ? formatv(", {0} B {1}", Bytes, What).str() : "";
}

static std::string occupancyOf(const KeyFigures &Kernel) {
  return percent(Kernel.Warps, Kernel.MaxWarps);
}

static std::string describeOccupancy(const KeyFigures &Kernel) {
  return Kernel.MaxWarps ? ", occupancy " + occupancyOf(Kernel) : "";
}

static std::string describeSpills(const Resources &Used) {
  std::string Text = Used.SpillStores || Used.SpillLoads
                         ? formatv("{0} B spill stores, {1} B spill loads",
                                   Used.SpillStores, Used.SpillLoads)
                               .str()
                         : "no spills";
  if (Used.CalleeSpillStores || Used.CalleeSpillLoads)
    Text += formatv(" (callees: {0} B stores, {1} B loads)",
                    Used.CalleeSpillStores, Used.CalleeSpillLoads);
  return Text;
}

std::string describeInFull(const Figures &Kernel) {
  const Resources &Used = Kernel.Used;
  std::string Text =
      formatv("{0} registers{1}, {2}, {3} B stack", Used.Registers,
              Used.Provisional ? " (provisional)" : "", describeSpills(Used),
              Used.Stack);
  if (Used.CalleeStack)
    Text += formatv(" (callees: {0} B)", Used.CalleeStack);
  Text += formatv(", {0} B shared", Used.Shared);
  return Text + describeOccupancy(keyFiguresOf(Kernel));
}

std::string describeBriefly(const KeyFigures &Kernel) {
  return itostr(Kernel.Registers) + " registers" +
         bytesIfAny(Kernel.SpillBytes, "of spills") +
         bytesIfAny(Kernel.StackBytes, "of stack") + describeOccupancy(Kernel);
}

std::string describeWithSpills(const Figures &Kernel) {
  const int Stored = Kernel.Used.storedSpillBytes();
  const int Stack = Kernel.Used.stackBytes();
  // A stack that only holds the spills is no news.
  const bool HasOwnStack = std::cmp_greater(Stack, alignTo(Stored, 16));
  return formatv("{0} registers with {1}{2}{3}", Kernel.Used.Registers,
                 Stored ? itostr(Stored) + " B of spill stores" : "no spills",
                 bytesIfAny(HasOwnStack ? Stack : 0, "of stack"),
                 describeOccupancy(keyFiguresOf(Kernel)));
}

std::string describeForEditor(const KeyFigures &Kernel) {
  std::string Text = formatv("{0} registers{1}{2}", Kernel.Registers,
                             Kernel.Provisional ? " (provisional)" : "",
                             describeOccupancy(Kernel));
  if (Kernel.MaxWarps && !Kernel.ThreadsKnown)
    Text += formatv(" assuming {0} threads", Kernel.Threads);
  Text += Kernel.SpillBytes ? bytesIfAny(Kernel.SpillBytes, "of spills")
                            : ", no spills";
  return Text + bytesIfAny(Kernel.StackBytes, "of stack");
}

std::string describeOtherLimit(const Occupancy &Resident) {
  if (is_contained(Resident.LimitedBy, "carve-out"))
    return "shared memory, as the host code prefers L1 cache";
  if (is_contained(Resident.LimitedBy, "shared memory"))
    return "shared memory";
  if (is_contained(Resident.LimitedBy, "blocks"))
    return formatv(
        "its small blocks, of which a multiprocessor holds at most {0}",
        Resident.Blocks);
  if (is_contained(Resident.LimitedBy, "warps"))
    return formatv("its block size, as a multiprocessor's {0} threads have no "
                   "room for another block",
                   Resident.MaxWarps * WarpSize);
  return join(Resident.LimitedBy, " and ");
}

std::string describeHeaviestCallee(const Resources &Used) {
  return formatv("the function '{0}', which it may call, needs {1} registers, "
                 "where the kernel itself needs {2}",
                 Used.HeaviestCallee, Used.Registers, Used.OwnRegisters);
}

std::string describeLimit(const Figures &Kernel, const BlockSize &Block) {
  if (!Kernel.Resident)
    return "unknown for this architecture";
  const Occupancy &Resident = *Kernel.Resident;
  const std::optional<OccupancyStep> Next = Resident.nextStep();
  const std::string Cause = Next ? "registers" : describeOtherLimit(Resident);
  if (Kernel.SetsRegisterCount)
    return Cause + "; its setmaxnreg may wait for ever if it starts with fewer "
                   "than it counts on";
  if (Resident.Warps == Resident.MaxWarps)
    return "nothing: its occupancy is full";
  if (!Next)
    return Resident.Blocks
               ? formatv("{0}; fewer than {1} registers gain nothing at {2} "
                         "threads a block",
                         Cause, Kernel.Used.Registers, Block.Threads)
                     .str()
               : Cause + "; a block of this size cannot start";
  if (!Resident.Blocks)
    return formatv(
        "registers; a block of this size cannot start with more than {0}",
        Next->Registers);
  if (!Kernel.Used.HeaviestCallee.empty())
    return formatv("registers; {0} would reach {1}, but {2}", Next->Registers,
                   percent(Next->Warps, Resident.MaxWarps),
                   describeHeaviestCallee(Kernel.Used));
  if (Kernel.Used.spillBytes())
    return formatv(
        "registers; {0} would reach {1}, but it already spills at {2}",
        Next->Registers, percent(Next->Warps, Resident.MaxWarps),
        Kernel.Used.Registers);
  return formatv("registers; {0} fewer ({1} registers) would reach {2}",
                 Kernel.Used.Registers - Next->Registers, Next->Registers,
                 percent(Next->Warps, Resident.MaxWarps));
}

/// A multiprocessor has four partitions of 16K registers, and grants a thread
/// its registers in eights.
static int registersForBlockOf(int Threads) {
  const auto WarpsInPartition =
      static_cast<int>(divideCeil(Threads, 4 * WarpSize));
  return std::min(MostRegisters, 512 / WarpsInPartition / 8 * 8);
}

std::string describeLooseBound(const LaunchModel &Launch,
                               const Figures &Kernel) {
  const int Bound = Launch.Declared.MostThreads.value_or(0);
  const int Threads = Launch.Block.Threads;
  if (!Kernel.Used.spillBytes() || Bound <= Threads ||
      Launch.Block.From == BlockSize::Source::Unknown)
    return "";
  const int Held = registersForBlockOf(Bound),
            Freed = registersForBlockOf(Threads);
  if (Held == Freed ||
      divideCeil(Kernel.Used.Registers, 8) != divideCeil(Held, 8))
    return "";
  const char *Launches =
      Launch.Block.From == BlockSize::Source::Option ? "its largest block"
      : !Launch.Block.known()       ? "the largest launch that regtrim sees"
      : Launch.Requests.size() == 1 ? "its only launch"
                                    : "its largest launch";
  return formatv("__launch_bounds__({0}) holds it to {1} registers, but {2} "
                 "has {3} threads, "
                 "for which __launch_bounds__({3}) would allow {4}",
                 Bound, Held, Launches, Threads, Freed);
}

std::string describeSmallGrid(const LaunchModel &Launch, const Figures &Before,
                              const Figures &After) {
  // Most GPUs for computing have more multiprocessors than this.
  constexpr int64_t FewBlocks = 64;
  if (!Launch.MostBlocks || *Launch.MostBlocks > FewBlocks ||
      !Before.Resident || !After.Resident ||
      After.Resident->Warps <= Before.Resident->Warps ||
      !Before.FailedLaunches.empty() || After.Used.Cut.pieces() > 1)
    return "";
  return formatv(
      "the largest launch that regtrim sees has {0} block{1}; "
      "occupancy adds no speed until blocks outnumber multiprocessors",
      *Launch.MostBlocks, Launch.MostBlocks == 1 ? "" : "s");
}

std::string describeLocalMemory(Rule Broken, const KeyFigures &Kernel) {
  assert((Broken == Rule::Spills || Broken == Rule::Stack) &&
         "no other rule is about local memory");
  if (Broken == Rule::Stack)
    return formatv("{0} B of stack, in local memory", Kernel.StackBytes);
  return formatv("{0} B of spill stores and loads at {1} registers",
                 Kernel.SpillBytes, Kernel.Registers);
}

std::string describeEdit(const Figures &Without, const Figures &With) {
  auto Describe = [](const Resources &Used) {
    return itostr(Used.Registers) + " registers" +
           bytesIfAny(Used.SpillStores + Used.CalleeSpillStores,
                      "spill stores") +
           bytesIfAny(Used.stackBytes(), "stack");
  };
  if (compare(Without, With) == Verdict::Identical)
    return "identical machine code";
  const std::string Old = Describe(Without.Used), New = Describe(With.Used);
  const bool EndsSpills = Without.Used.spillBytes() && !With.Used.spillBytes();
  if (Old != New)
    return Old + " -> " + New + (EndsSpills ? ", no spills" : "");
  const bool WaitsLess = With.Used.Work.LoadWaits < Without.Used.Work.LoadWaits;
  return New + " either way" + (WaitsLess ? ", but fewer waits for loads" : "");
}

std::string describeChange(const Figures &Before, const Figures &After) {
  const KeyFigures Old = keyFiguresOf(Before), New = keyFiguresOf(After);
  std::string Text =
      formatv("{0} -> {1} registers", Old.Registers, New.Registers);
  if (compare(Before, After) == Verdict::Identical)
    return Text + ", identical machine code";
  if (New.Provisional)
    Text += " (provisional)";
  if (Old.MaxWarps && New.MaxWarps && Old.Warps != New.Warps)
    Text += describeOccupancy(Old) + " -> " + occupancyOf(New);
  if (Old.SpillBytes != New.SpillBytes)
    Text += formatv(", spills {0} -> {1} B", Old.SpillBytes, New.SpillBytes);
  if (Old.StackBytes != New.StackBytes)
    Text += formatv(", stack {0} -> {1} B", Old.StackBytes, New.StackBytes);
  return Text;
}

static std::string whyOccupancyFell(const KeyFigures &Old,
                                    const KeyFigures &New) {
  std::string Cause =
      Old.Registers == New.Registers
          ? formatv("{0} registers as before", New.Registers).str()
          : formatv("{0} -> {1} registers", Old.Registers, New.Registers);
  if (Old.Shared != New.Shared)
    Cause += formatv(", {0} -> {1} B shared", Old.Shared, New.Shared);
  if (Old.Threads != New.Threads && Old.ThreadsKnown && New.ThreadsKnown)
    return Cause += formatv(", blocks of {0} -> {1}", Old.Threads, New.Threads);
  return Cause += formatv(", {0}blocks of {1}",
                          New.ThreadsKnown ? "" : "assuming ", New.Threads);
}

std::string describeRegression(Rule Broken, const KeyFigures &Old,
                               const KeyFigures &New) {
  switch (Broken) {
  case Rule::Occupancy:
    return formatv("occupancy fell from {0} to {1} ({2})", occupancyOf(Old),
                   occupancyOf(New), whyOccupancyFell(Old, New));
  case Rule::Spills:
    return formatv("spill stores and loads grew from {0} B to {1} B",
                   Old.SpillBytes, New.SpillBytes);
  case Rule::Stack:
    return formatv("the stack grew from {0} B to {1} B", Old.StackBytes,
                   New.StackBytes);
  case Rule::Growth:
    return formatv("{0} -> {1} registers, within the same occupancy step",
                   Old.Registers, New.Registers);
  case Rule::Launch:
    return formatv("it starts with {0} registers, not {1}, so its setmaxnreg "
                   "may wait for ever",
                   New.Registers, Old.Registers);
  default:
    llvm_unreachable("the other rules compare no figures");
  }
}

} // namespace regtrim
