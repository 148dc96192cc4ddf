// The JSON of `report`, `verify` and `fix`.
#include "ReportJson.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

void putFigures(json::OStream &Out, const Figures &Kernel) {
  const Resources &Used = Kernel.Used;
  Out.attribute("registers", Used.Registers);
  Out.attribute("spill_stores", Used.SpillStores);
  Out.attribute("spill_loads", Used.SpillLoads);
  Out.attribute("stack", Used.Stack);
  Out.attribute("shared", Used.Shared);
  Out.attribute("callee_spill_stores", Used.CalleeSpillStores);
  Out.attribute("callee_spill_loads", Used.CalleeSpillLoads);
  Out.attribute("callee_stack", Used.CalleeStack);
  Out.attribute("code_bytes", Used.CodeBytes);
  Out.attribute("provisional", Used.Provisional);
  putTexts(Out, "failed_launches", Kernel.FailedLaunches);
  putTexts(Out, "compiler_messages",
           map_to_vector(Used.Messages, std::mem_fn(&CompilerMessage::inFull)));
  if (!Kernel.Resident)
    return Out.attribute("occupancy", nullptr);

  const Occupancy &Resident = *Kernel.Resident;
  Out.attribute("occupancy", Resident.fraction());
  Out.attribute("blocks", Resident.Blocks);
  Out.attribute("warps", Resident.Warps);
  putTexts(Out, "limited_by", Resident.LimitedBy);
  const std::optional<OccupancyStep> Next = Resident.nextStep();
  if (!Next)
    return Out.attribute("next_step", nullptr);
  Out.attributeObject("next_step", [&] {
    Out.attribute("registers", Next->Registers);
    Out.attribute("registers_to_save", Used.Registers - Next->Registers);
    Out.attribute("blocks", Next->Blocks);
    Out.attribute("occupancy", 1.0 * Next->Warps / Resident.MaxWarps);
  });
}

void putFigures(json::OStream &Out, StringRef Key,
                const std::optional<Figures> &Kernel) {
  if (Kernel)
    Out.attributeObject(Key, [&] { putFigures(Out, *Kernel); });
  else
    Out.attribute(Key, nullptr);
}

void putStaticWork(json::OStream &Out, const StaticWork &Work) {
  Out.attribute("instructions", Work.Instructions);
  Out.attribute("loads", Work.Loads);
  Out.attribute("load_waits", Work.LoadWaits);
  Out.attribute("scratch_accesses", Work.ScratchAccesses);
}

void putWork(json::OStream &Out, StringRef Key, const Figures &Built,
             const ResultsCheck::Counts &Did) {
  Out.attributeObject(Key, [&] {
    putStaticWork(Out, Built.Used.Work);
    Out.attributeObject("executed", [&] {
      Out.attribute("instructions", Did.Instructions);
      Out.attribute("global_accesses", Did.GlobalAccesses);
      Out.attribute("shared_accesses", Did.SharedAccesses);
      Out.attribute("local_accesses", Did.LocalAccesses);
    });
  });
}

void putTried(json::OStream &Out, const ReplayReport &Replay) {
  Out.attributeArray("tried", [&] {
    for (const auto &[Built, Ran] : Replay.Tried)
      Out.object([&] {
        putFigures(Out, Built);
        putStaticWork(Out, Built.Used.Work);
        Out.attribute("output", nameOf(Ran.Output.Is));
        if (Ran.Time)
          Out.attribute("rough_speedup", Ran.Time->Speedup);
      });
  });
}

void putAlternative(json::OStream &Out, StringRef Key,
                    const std::optional<Alternative> &Build) {
  if (Build)
    Out.attributeObject(Key, [&] {
      putText(Out, "summary", Build->Summary);
      putFigures(Out, "after", Build->Result);
      if (!Build->Advice.empty())
        putText(Out, "advice", Build->Advice);
    });
}

void putFix(json::OStream &Out, const KernelReport &Kernel) {
  putEach(Out, "edits", Kernel.Edits, [&](const EditEffect &Each) {
    Out.attribute("pass", Each.Id.Pass);
    Out.attribute("variant",
                  Each.Id.Variant.empty() ? "default" : Each.Id.Variant);
    putText(Out, "summary", Each.Summary);
    putFigures(Out, "without", Each.Without);
    putFigures(Out, "with", Each.With);
  });
  if (Kernel.Rejected)
    Out.attributeObject("ruled_out", [&] {
      putText(Out, "summary", Kernel.Rejected->Summary);
      putFigures(Out, "after", Kernel.Rejected->Result);
      putResults(Out, Kernel.Rejected->Results);
    });
  if (Kernel.BudgetMet)
    Out.attribute("budget_met", *Kernel.BudgetMet);
  if (!Kernel.Note.empty())
    putText(Out, "note", Kernel.Note);
  if (!Kernel.Advice.empty())
    putText(Out, "advice", Kernel.Advice);
  putAlternative(Out, "nearest_miss", Kernel.NotTaken.Nearest);
  putAlternative(Out, "cap_alone", Kernel.NotTaken.CapAlone);
  putAlternative(Out, "within_reach", Kernel.NotTaken.SpillFree);
}

void putCompilerOnly(json::OStream &Out, const KernelReport &Kernel) {
  if (Kernel.CapOnly)
    Out.attributeObject("compiler_only", [&] {
      putText(Out, "annotation", Kernel.CapOnly->Annotation);
      putFigures(Out, Kernel.CapOnly->Result);
    });
}

void putKernel(json::OStream &Out, const KernelReport &Kernel,
               Report::Command Kind) {
  putText(Out, "name", Kernel.Name);
  putText(Out, "signature", Kernel.Signature);
  putText(Out, "symbol", Kernel.Symbol);
  putPlace(Out, Kernel.Where);
  if (!Kernel.Identity.Label.empty())
    putText(Out, "label", Kernel.Identity.Label);
  if (Kernel.DefinedAt)
    Out.attributeObject("defined_at",
                        [&] { putPlace(Out, *Kernel.DefinedAt); });
  if (!Kernel.Object.empty())
    putText(Out, "object", Kernel.Object);
  Out.attribute("arch", Kernel.Arch);
  Out.attribute("block_size", Kernel.Block.Threads);
  Out.attribute("block_size_known", Kernel.Block.known());
  putText(Out, "block_size_basis", Kernel.Block.Basis);
  if (!Kernel.SpillCause.empty())
    putText(Out, "spill_cause", Kernel.SpillCause);
  if (!Kernel.SmallGrid.empty())
    putText(Out, "small_grid", Kernel.SmallGrid);
  putCompilerOnly(Out, Kernel);
  if (Kernel.Replay)
    Out.attributeObject("replay", [&] {
      putReplay(Out, *Kernel.Replay);
      putTried(Out, *Kernel.Replay);
    });
  if (Kind == Report::Command::Report && Kernel.Before)
    return putFigures(Out, *Kernel.Before);
  if (Kernel.BlockBefore)
    Out.attribute("block_size_before", Kernel.BlockBefore->Threads);
  Out.attribute("verdict", nameOf(Kernel.verdict()));
  putFigures(Out, "before", Kernel.Before);
  putFigures(Out, "after", Kernel.After);
  if (Kernel.Results)
    putResults(Out, *Kernel.Results);
  if (Kernel.Results && Kernel.Results->Executed && Kernel.Before &&
      Kernel.After)
    Out.attributeObject("work", [&] {
      putWork(Out, "before", *Kernel.Before, Kernel.Results->Executed->Before);
      putWork(Out, "after", *Kernel.After, Kernel.Results->Executed->After);
    });
  if (Kind == Report::Command::Fix)
    putFix(Out, Kernel);
}

void putPatch(json::OStream &Out, const Report &Result) {
  putTexts(Out, "changed_files",
           map_to_vector(Result.Changes, [](const FileChange &Each) {
             return displayPath(Each.File);
           }));
  Out.attribute("timed", !Result.ReplayDevice.empty() || Result.Runs);
  if (Result.Runs)
    Out.attributeObject("run", [&] { putRuns(Out, *Result.Runs); });
  if (Result.Program)
    Out.attributeObject("program", [&] { putProgram(Out, *Result.Program); });
  Out.attribute("may_contract_differently", Result.MayContract);
  Out.attributeArray("safety_classes", [&] {
    for (const Safety Class : Result.Classes)
      Out.value(nameOf(Class));
  });
  Out.attribute("candidates_judged", Result.CandidatesJudged);
  Out.attributeObject("withheld", [&] {
    for (const auto &[Class, Passes] : Result.Withheld)
      putTexts(Out, nameOf(Class), Passes);
  });
  putEach(Out, "refusals", Result.Refusals, [&](const Refusal &Each) {
    putPlace(Out, Each.Where);
    Out.attribute("pass", Each.Pass);
    putText(Out, "reason", Each.Reason);
  });
}

} // namespace

void putPlace(json::OStream &Out, const Location &Where) {
  putText(Out, "file", displayPath(Where.File));
  Out.attribute("line", Where.Line);
}

void printDocument(raw_ostream &Stream,
                   function_ref<void(json::OStream &)> Put) {
  json::OStream Out(Stream, /*IndentSize=*/2);
  Out.object([&] {
    Out.attribute("version", 1);
    Put(Out);
  });
  Stream << '\n';
}

void putPatched(json::OStream &Out, const KernelReport &Kernel) {
  putFigures(Out, "after", Kernel.After);
  putCompilerOnly(Out, Kernel);
  putFix(Out, Kernel);
}

void printJson(const Report &Result, raw_ostream &Stream,
               function_ref<void(json::OStream &, size_t)> AddToKernel) {
  printDocument(Stream, [&](json::OStream &Out) {
    Out.attribute("compiler", Result.Compiler);
    Out.attribute("arch_source", Result.ArchSource);
    if (!Result.Database.empty())
      putText(Out, "database", Result.Database);
    if (!Result.ReplayDevice.empty())
      putText(Out, "device", Result.ReplayDevice);
    Out.attributeArray("kernels", [&] {
      for (const auto [Number, Kernel] : enumerate(Result.Kernels))
        Out.object([&] {
          putKernel(Out, Kernel, Result.Kind);
          if (AddToKernel)
            AddToKernel(Out, Number);
        });
    });
    if (Result.Kind == Report::Command::Fix)
      putPatch(Out, Result);
    putTexts(Out, "warnings", Result.Warnings);
    putTexts(
        Out, "errors",
        to_vector(concat<const std::string>(Result.Errors, Result.Skipped)));
    if (Result.Part)
      Out.attributeObject("shard", [&] {
        Out.attribute("number", Result.Part->Which.Index + 1);
        Out.attribute("count", Result.Part->Which.Count);
        Out.attribute("job", Result.Part->Job);
        Out.attribute("data", Result.Part->Data);
      });
  });
}

} // namespace regtrim
