#include "ExplainWording.h"
#include "ReportJson.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace regtrim {
namespace {

class KernelWriter {
public:
  KernelWriter(json::OStream &Out, const KernelExplanation &Kernel)
      : Out(Out), Kernel(Kernel) {}

  void put(ExplainDetail Shown) {
    Out.attribute("registers_with_line_info", Kernel.Mapped.Registers);
    putTexts(Out, "notes", Kernel.Caveats);
    if (Kernel.Busiest) {
      Out.attributeObject("peak", [&] { putPeak(*Kernel.Busiest); });
    } else {
      Out.attribute("peak", nullptr);
      putText(Out, "no_live_ranges", Kernel.WhyNoLiveRanges);
    }
    putEach("lines", Kernel.Lines, [&](const LineUse &Each) {
      putPlace(Each.Where);
      Out.attribute("live", Each.Live);
      Out.attribute("instructions", Each.Instructions);
      Out.attribute("spill_stores", Each.SpillStores);
      Out.attribute("spill_loads", Each.SpillLoads);
      Out.attribute("peak", Each.IsPeak);
    });
    Out.attribute("spills_inferred", Kernel.SpillsAreInferred);
    putEach("functions", Kernel.Spans, [&](const SourceSpan &Each) {
      putText(Out, "name", Each.Function);
      putPlace({Each.File, Each.First});
      Out.attribute("last_line", Each.Last);
    });
    if (Shown.Instructions)
      putEach("sass", Kernel.Instructions,
              [&](const MachineInstruction &Each) { putInstruction(Each); });
    putCauses();
    putStaircases();
    if (Kernel.Outlook)
      Out.attributeObject("search", [&] { putOutlook(*Kernel.Outlook); });
  }

private:
  template <typename Item, typename Function>
  void putEach(StringRef Key, const std::vector<Item> &Items, Function Put) {
    Out.attributeArray(Key, [&] {
      for (const Item &Each : Items)
        Out.object([&] { Put(Each); });
    });
  }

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
    Out.attributeArray("called_from", [&] {
      for (const Location &Each : drop_begin(Chain, Chain.empty() ? 0 : 1))
        Out.object([&] { putPlace(Each); });
    });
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

  void putPeak(const Peak &Busiest) {
    Out.attribute("live", Busiest.Live);
    Out.attribute("offset", Busiest.Offset);
    putChain(Busiest.Where);
    if (!Busiest.Function.empty())
      putText(Out, "function", Busiest.Function);
    Out.attribute("in_loop", Busiest.IsInLoop);
    putEach("values", Busiest.Values,
            [&](const LiveValue &Each) { putValue(Each); });
    Out.attributeObject("inferred", [&] {
      Out.attributeObject("kinds", [&] {
        for (const ValueKind Kind :
             enum_seq_inclusive(ValueKind::Address, ValueKind::Convention,
                                force_iteration_on_noniterable_enum))
          Out.attribute(nameOf(Kind), Busiest.registersOf(Kind));
      });
      Out.attribute("wide", Busiest.wideRegisters());
      Out.attribute("loop_invariant", Busiest.invariantRegisters());
    });
  }

  void putCauses() {
    putEach("stack_causes", Kernel.Stack, [&](const StackCause &Each) {
      putPlace(Each.Where);
      putText(Out, "name", Each.Name);
      Out.attribute("bytes", Each.Bytes);
      putText(Out, "reason", Each.Reason);
    });
    putEach("hidden_costs", Kernel.Costs, [&](const HiddenCost &Each) {
      putPlace(Each.Where);
      Out.attribute("kind", nameOf(Each.Is));
      putText(Out, "message", Each.Message);
    });
  }

  void putStaircases() {
    putEach("staircases", Kernel.Staircases, [&](const Staircase &Each) {
      Out.attribute("block_size", Each.Threads);
      putSteps(Out, Each.Steps, Kernel.Kernel.Before->Resident->MaxWarps);
    });
  }

  void putOutlook(const Prospect &Outlook) {
    KernelReport Patched;
    Patched.After = Outlook.After;
    Patched.Baseline = Outlook.Baseline;
    Patched.Edits = Outlook.Edits;
    Patched.Note = Outlook.Note;
    Out.attribute("reaches_next_step", Outlook.ReachesNextStep);
    putPatched(Out, Patched);
    putEach("refusals", Outlook.Refusals, [&](const Refusal &Each) {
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
  Out.attributeArray("steps", [&] {
    for (const OccupancyStep &Each : Steps)
      Out.object([&] {
        Out.attribute("registers", Each.Registers);
        Out.attribute("blocks", Each.Blocks);
        Out.attribute("occupancy", 1.0 * Each.Warps / MaxWarps);
      });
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
