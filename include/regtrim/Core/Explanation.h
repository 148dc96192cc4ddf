// Where the registers of a kernel go. What is read from the compiler or from
// the machine code is measured; what is marked as inferred may be wrong.
#pragma once

#include "regtrim/Core/Report.h"

namespace regtrim {

/// The line that an instruction comes from, then each call that it was inlined
/// through, ending in a function of the machine code. Lines outside the user's
/// files are left out, so it may be empty.
using InlineChain = std::vector<Location>;

/// A line that has instructions: its own, or those of calls inlined into it.
struct LineUse {
  Location Where;
  int Live = 0; ///< The most registers live at one of them.
  int Instructions = 0;
  int SpillStores = 0, SpillLoads = 0; ///< In bytes.
  bool IsPeak = false;                 ///< It is in the chain of Peak::Where.
};

struct MachineInstruction {
  unsigned Offset = 0;
  std::string Text;
  int Live = 0;
  InlineChain Where;
  /// What starts here: a label, or a function that is not inlined. Often empty.
  std::string Label;
  bool IsSpill = false; ///< Or a reload.
};

enum class ValueKind : char {
  Address,
  Loaded,
  Index,     ///< An integer that goes into an address.
  Computed,  ///< Any other result.
  Uniform,   ///< A parameter or a constant, as it is.
  Convention ///< The stack pointer, and what a call takes.
};

/// As JSON spells it.
inline const char *nameOf(ValueKind Kind) {
  constexpr const char *Names[] = {"address",  "loaded",  "index",
                                   "computed", "uniform", "convention"};
  return Names[static_cast<size_t>(Kind)];
}

/// Registers that hold alike values from one line, at the peak.
struct LiveValue {
  std::vector<int> Registers;
  InlineChain Produced, NextUse; ///< The next use of the first of them.
  std::string Instruction;       ///< The one that produced the first of them.
  // The rest is inferred.
  ValueKind Kind = ValueKind::Computed;
  /// The variable that it is or, failing that, the expression. May be empty.
  std::string Name;
  bool IsVariable = false;
  bool IsWide = false;      ///< It has 64 bits.
  bool IsInvariant = false; ///< The loop around the peak does not change it.
};

/// The first instruction at which the most registers are live.
struct Peak {
  int Live = 0;
  unsigned Offset = 0;
  InlineChain Where;
  /// The function that it is in, unless that is the kernel.
  std::string Function;
  bool IsInLoop = false;
  std::vector<LiveValue> Values; ///< Their registers add up to Live.

  /// The registers of the values in which \p Member is \p Wanted.
  template <typename Type>
  int registersWith(Type LiveValue::*Member, Type Wanted) const {
    size_t Total = 0;
    for (const LiveValue &Each : Values)
      Total += Each.*Member == Wanted ? Each.Registers.size() : 0;
    return static_cast<int>(Total);
  }
  int registersOf(ValueKind Kind) const {
    return registersWith(&LiveValue::Kind, Kind);
  }
  int wideRegisters() const { return registersWith(&LiveValue::IsWide, true); }
  int invariantRegisters() const {
    return registersWith(&LiveValue::IsInvariant, true);
  }
};

/// Something that lives in the stack frame. Inferred.
struct StackCause {
  Location Where;
  std::string Name; ///< Empty if it is not the user's.
  int Bytes = 0;    ///< 0 if unknown.
  std::string Reason;
};

/// Work that the source does not show.
struct HiddenCost {
  enum class Kind : char {
    Double,
    Division,
    SquareRoot,
    Trigonometry,
    Printf,
    Call
  };
  Kind Is = Kind::Call;
  Location Where;
  std::string Message;
  std::string Remedy; ///< The usual way to be rid of it, as a clause.
};

inline const char *nameOf(HiddenCost::Kind Is) {
  constexpr const char *Names[] = {"double",       "division", "square root",
                                   "trigonometry", "printf",   "call"};
  return Names[static_cast<size_t>(Is)];
}

/// Occupancy against registers, for one block size.
struct OccupancyCurve {
  int Threads = 0;
  std::vector<OccupancyStep> Steps; ///< From the most registers to the fewest.
};

/// What a search for the next occupancy step has found.
struct SuggestedFix {
  /// As `fix` reports it, but with no budget, and no After if it has no edit.
  KernelReport Fixed;
  bool ReachesNextStep = false;
  std::vector<Refusal> Refusals; ///< In the functions that the kernel runs.
};

/// The lines [First, Last] of a function that has instructions in the kernel.
struct SourceSpan {
  std::string File, Function;
  unsigned First = 0, Last = 0;

  bool holds(const Location &Where) const {
    return File == Where.File && First <= Where.Line && Where.Line <= Last;
  }
};

struct KernelExplanation {
  /// As `report` gives it; the figures are in Kernel.Before.
  KernelReport Kernel;
  /// Of the build with line information, which the rest describes. It can
  /// differ from Kernel.Before.
  Resources WithLineInfo;
  /// Why there are no Lines, Instructions or AtPeak; otherwise empty.
  std::string WhyNoLiveRanges;
  /// Where what follows is not the whole story, as sentences for the user.
  std::vector<std::string> Caveats;
  /// ptxas has not marked its spills, so they are told by their addresses.
  bool SpillsAreInferred = false;
  std::vector<LineUse> Lines; ///< By file and line.
  std::vector<MachineInstruction> Instructions;
  std::optional<Peak> AtPeak;
  std::vector<SourceSpan> Spans; ///< The kernel's own first.
  std::vector<StackCause> Stack;
  std::vector<HiddenCost> Costs;
  /// For its own block size and the usual ones, from small to large.
  std::vector<OccupancyCurve> Curves;
  /// Absent without a search, which is skipped if no kernel can gain.
  std::optional<SuggestedFix> Suggested;

  /// Null if the line has no instructions.
  const LineUse *lineAt(const Location &Where) const {
    const auto Found = std::ranges::partition_point(
        Lines, [&](const LineUse &Each) { return Each.Where < Where; });
    return Found != Lines.end() && Found->Where == Where ? &*Found : nullptr;
  }
};

struct Explanation {
  /// What `report` gives, with the search's patch in Changes if one was made.
  Report Summary;
  std::vector<KernelExplanation> Kernels; ///< In the order of Summary.Kernels.
  Sources Texts;                          ///< Of the files in any Spans.
};

} // namespace regtrim
