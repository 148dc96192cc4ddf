// The keys that `explain` adds to a report's JSON.
#include "ExplainWording.h"
#include "ReportJson.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

class KernelWriter {
public:
  KernelWriter(json::OStream &Out, const KernelExplanation &Kernel)
      : Out(Out), Kernel(Kernel) {}

  void put(ExplainDetail Shown) {
    putText(Out, "summary", join(verdictOn(Kernel), " "));
    Out.attribute("registers_with_line_info", Kernel.WithLineInfo.Registers);
    putTexts(Out, "notes", Kernel.Caveats);
    if (Kernel.AtPeak) {
      Out.attributeObject("peak", [&] { putPeak(*Kernel.AtPeak); });
    } else {
      Out.attribute("peak", nullptr);
      putText(Out, "no_live_ranges", Kernel.WhyNoLiveRanges);
    }
    putEach(Out, "lines", Kernel.Lines, [&](const LineUse &Each) {
      putPlace(Each.Where);
      Out.attribute("live", Each.Live);
      Out.attribute("instructions", Each.Instructions);
      Out.attribute("spill_stores", Each.SpillStores);
      Out.attribute("spill_loads", Each.SpillLoads);
      Out.attribute("peak", Each.IsPeak);
    });
    Out.attribute("spills_inferred", Kernel.SpillsAreInferred);
    putEach(Out, "functions", Kernel.Spans, [&](const SourceSpan &Each) {
      putText(Out, "name", Each.Function);
      putPlace({Each.File, Each.First});
      Out.attribute("last_line", Each.Last);
    });
    if (Shown.Instructions)
      putEach(Out, "sass", Kernel.Instructions,
              [&](const MachineInstruction &Each) { putInstruction(Each); });
    putCauses();
    putCurves();
    if (Kernel.Suggested)
      Out.attributeObject("search", [&] { putSuggested(*Kernel.Suggested); });
  }

private:
  void putPlace(const Location &Where) {
    if (!Where.Line) {
      Out.attribute("file", nullptr);
      return Out.attribute("line", nullptr);
    }
    const auto [Entry, IsNew] = ShownPaths.try_emplace(Where.File);
    if (IsNew)
      Entry->second = displayPath(Where.File);
    putText(Out, "file", Entry->second);
    Out.attribute("line", Where.Line);
  }

  void putChain(const InlineChain &Chain) {
    putPlace(Chain.empty() ? Location() : Chain.front());
    putEach(Out, "called_from", drop_begin(Chain, Chain.empty() ? 0 : 1),
            [&](const Location &Each) { putPlace(Each); });
  }

  void putInstruction(const MachineInstruction &Step) {
    Out.attribute("offset", Step.Offset);
    putText(Out, "text", Step.Text);
    Out.attribute("live", Step.Live);
    if (!Step.Label.empty())
      putText(Out, "label", Step.Label);
    Out.attribute("spill", Step.IsSpill);
    putChain(Step.Where);
  }

  void putValue(const LiveValue &Value) {
    Out.attribute("registers", json::Array(Value.Registers));
    putChain(Value.Produced);
    putText(Out, "instruction", Value.Instruction);
    Out.attributeObject("next_use", [&] { putChain(Value.NextUse); });
    Out.attributeObject("inferred", [&] {
      Out.attribute("kind", nameOf(Value.Kind));
      putText(Out, "name", Value.Name);
      Out.attribute("is_variable", Value.IsVariable);
      Out.attribute("wide", Value.IsWide);
      Out.attribute("loop_invariant", Value.IsInvariant);
    });
  }

  void putPeak(const Peak &AtPeak) {
    Out.attribute("live", AtPeak.Live);
    Out.attribute("offset", AtPeak.Offset);
    putChain(AtPeak.Where);
    if (!AtPeak.Function.empty())
      putText(Out, "function", AtPeak.Function);
    Out.attribute("in_loop", AtPeak.IsInLoop);
    putEach(Out, "values", AtPeak.Values,
            [&](const LiveValue &Each) { putValue(Each); });
    Out.attributeObject("inferred", [&] {
      Out.attributeObject("kinds", [&] {
        for (const ValueKind Kind :
             enum_seq_inclusive(ValueKind::Address, ValueKind::Convention,
                                force_iteration_on_noniterable_enum))
          Out.attribute(nameOf(Kind), AtPeak.registersOf(Kind));
      });
      Out.attribute("wide", AtPeak.wideRegisters());
      Out.attribute("loop_invariant", AtPeak.invariantRegisters());
    });
  }

  void putCauses() {
    putEach(Out, "stack_causes", Kernel.Stack, [&](const StackCause &Each) {
      putPlace(Each.Where);
      putText(Out, "name", Each.Name);
      Out.attribute("bytes", Each.Bytes);
      putText(Out, "reason", Each.Reason);
    });
    putEach(Out, "hidden_costs", Kernel.Costs, [&](const HiddenCost &Each) {
      putPlace(Each.Where);
      Out.attribute("kind", nameOf(Each.Is));
      putText(Out, "message", Each.Message);
      putText(Out, "remedy", Each.Remedy);
    });
  }

  void putCurves() {
    putEach(Out, "staircases", Kernel.Curves, [&](const OccupancyCurve &Each) {
      Out.attribute("block_size", Each.Threads);
      putSteps(Out, Each.Steps, Kernel.Kernel.Before->Resident->MaxWarps);
    });
  }

  void putSuggested(const SuggestedFix &Suggested) {
    Out.attribute("reaches_next_step", Suggested.ReachesNextStep);
    putPatched(Out, Suggested.Fixed);
    putEach(Out, "refusals", Suggested.Refusals, [&](const Refusal &Each) {
      putPlace(Each.Where);
      Out.attribute("pass", Each.Pass);
      putText(Out, "reason", Each.Reason);
    });
  }

  json::OStream &Out;
  const KernelExplanation &Kernel;
  std::map<std::string, std::string> ShownPaths;
};

} // namespace

void putSteps(json::OStream &Out, ArrayRef<OccupancyStep> Steps, int MaxWarps) {
  putEach(Out, "steps", Steps, [&](const OccupancyStep &Each) {
    Out.attribute("registers", Each.Registers);
    Out.attribute("blocks", Each.Blocks);
    Out.attribute("occupancy", 1.0 * Each.Warps / MaxWarps);
  });
}

void putExplanation(json::OStream &Out, const KernelExplanation &Kernel,
                    ExplainDetail Shown) {
  KernelWriter(Out, Kernel).put(Shown);
}

void printJson(const Explanation &Result, ExplainDetail Shown,
               raw_ostream &Stream) {
  printJson(Result.Summary, Stream, [&](json::OStream &Out, size_t Number) {
    putExplanation(Out, Result.Kernels[Number], Shown);
  });
}

} // namespace regtrim
