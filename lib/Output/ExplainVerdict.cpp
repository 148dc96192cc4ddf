// The two sentences that open an explanation: whether registers limit the
// kernel, and what follows from that.
#include "ExplainWording.h"
#include "regtrim/Core/FigureText.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

static std::string asSentence(std::string Clause) {
  Clause.front() = toUpper(Clause.front());
  return Clause + ".";
}

static std::string whetherRegistersLimit(const KernelReport &Kernel) {
  const Figures &Now = *Kernel.Before;
  const Resources &Used = Now.Used;
  if (!Now.FailedLaunches.empty())
    return "this kernel cannot start: " + Now.FailedLaunches.front();
  if (Used.spillBytes() && Used.HeaviestCallee.empty())
    return formatv("registers limit this kernel: at {0} it spills {1} B",
                   Used.Registers, Used.storedSpillBytes());
  if (!Now.Resident)
    return formatv("this kernel has {0} registers and no spills, on an "
                   "architecture whose occupancy regtrim does not know",
                   Used.Registers);
  const Occupancy &Resident = *Now.Resident;
  const std::string Block = formatv(
      "{0} {1} threads a block",
      Kernel.Block.From == BlockSize::Source::Unknown ? "assuming" : "at",
      Kernel.Block.Threads);
  if (const auto Next = Resident.nextStep())
    return formatv("{0}, its {1} registers limit this kernel to {2} occupancy, "
                   "and {3} would reach {4}",
                   Block, Used.Registers,
                   percent(Resident.Warps, Resident.MaxWarps), Next->Registers,
                   percent(Next->Warps, Resident.MaxWarps));
  return Block + ", registers do not limit this kernel";
}

static std::string whatHoldsThem(const KernelExplanation &Kernel) {
  if (!Kernel.AtPeak)
    return "regtrim cannot show which lines hold them";
  const Peak &AtPeak = *Kernel.AtPeak;
  const std::string Kinds = describeKinds(AtPeak);
  return formatv(
      "the peak is {0} live registers{1}, with {2}", AtPeak.Live,
      AtPeak.Where.empty()
          ? ""
          : " at " + describeChain(AtPeak.Where, Kernel.Kernel.Where.File),
      StringRef(Kinds).split(',').first);
}

static std::string whatFollows(const KernelExplanation &Kernel) {
  const KernelReport &Entry = Kernel.Kernel;
  const Figures &Now = *Entry.Before;
  const SuggestedFix *Search = Kernel.Suggested ? &*Kernel.Suggested : nullptr;
  if (Search && Search->Fixed.After)
    return "a patch from regtrim fix gives " +
           describeWithSpills(*Search->Fixed.After);
  if (!Entry.SpillCause.empty())
    return Entry.SpillCause;
  if (!Now.Used.HeaviestCallee.empty() && Now.Resident &&
      Now.Resident->nextStep())
    return describeHeaviestCallee(Now.Used);
  if (!Now.Resident || Now.Resident->nextStep() || Now.Used.spillBytes())
    return whatHoldsThem(Kernel);
  if (Now.Resident->Warps == Now.Resident->MaxWarps)
    return "its occupancy is already 100%";
  return formatv("its occupancy of {0} is limited by {1}",
                 percent(Now.Resident->Warps, Now.Resident->MaxWarps),
                 describeOtherLimit(*Now.Resident));
}

std::array<std::string, 2> verdictOn(const KernelExplanation &Kernel) {
  return {asSentence(whetherRegistersLimit(Kernel.Kernel)),
          asSentence(whatFollows(Kernel))};
}

} // namespace regtrim
