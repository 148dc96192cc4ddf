// The sentences and phrases that hold a kernel's figures.
#include "regtrim/Core/FigureText.h"

#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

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

std::string describeLimit(const Figures &Kernel) {
  if (!Kernel.Resident)
    return "unknown for this architecture";
  const Occupancy &Resident = *Kernel.Resident;
  std::string Text = join(Resident.LimitedBy, " and ");
  if (!Resident.Blocks)
    Text += "; a block of this size cannot start";
  if (Kernel.SetsRegisterCount)
    Text += "; its setmaxnreg may wait for ever if it starts with fewer than "
            "it counts on";
  else if (const auto Next = Resident.nextStep())
    Text += formatv("; {0} fewer ({1} registers) would reach {2}",
                    Kernel.Used.Registers - Next->Registers, Next->Registers,
                    percent(Next->Warps, Resident.MaxWarps));
  return Text;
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
  return compare(Without, With) == Verdict::Identical
             ? "identical machine code"
             : Describe(Without.Used) + " -> " + Describe(With.Used);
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
