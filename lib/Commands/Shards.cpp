// Writes and reads the data of a shard.
#include "Shards.h"

#include "regtrim/Core/Fields.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Json.h"
#include "llvm/Support/Base64.h"

using namespace llvm;

namespace regtrim {

REGTRIM_FIELDS(OccupancyStep, Registers, Blocks, Warps)
REGTRIM_FIELDS(Occupancy, Blocks, Warps, MaxWarps, LimitedBy, Steps,
               LargestBlock, SpareShared)
REGTRIM_FIELDS(Figures, Used, Resident, FailedLaunches, SetsRegisterCount)
REGTRIM_FIELDS(Step, Pass, Variant)
REGTRIM_FIELDS(EditEffect, Id, Summary, Without, With)
REGTRIM_FIELDS(CompilerOnly, Annotation, Result)
REGTRIM_FIELDS(ResultsCheck::Store, Where, Thread, Block, Address, Before,
               After)
REGTRIM_FIELDS(ResultsCheck::Coverage, Inputs, Instructions,
               InstructionsReached, InstructionsForced, Stores, StoresReached)
REGTRIM_FIELDS(ResultsCheck::Counts, Instructions, GlobalAccesses,
               SharedAccesses, LocalAccesses)
REGTRIM_FIELDS(ResultsCheck::ExecutedCounts, Before, After)
REGTRIM_FIELDS(ResultsCheck, Found, By, Reason, OnlyFusionIsUnknown,
               IsOwedToEdit, FirstDifference, FusedOtherwise, Covered, Executed)
REGTRIM_FIELDS(RejectedPatch, Summary, Result, Results)
REGTRIM_FIELDS(Alternative, Summary, Result, Advice)
REGTRIM_FIELDS(Alternatives, Nearest, SpillFree, CapAlone)
REGTRIM_FIELDS(KernelReport, Name, Signature, Symbol, Identity, Where,
               DefinedAt, Object, Arch, Block, BlockBefore, Before, After,
               CapOnly, Edits, BudgetMet, Note, Advice, NotTaken, SpillCause,
               SmallGrid, MaxSpill, Replay, Results, Rejected)
REGTRIM_FIELDS(FileChange, File, Before, After)
REGTRIM_FIELDS(Refusal, Where, Pass, Reason, Variable)
REGTRIM_FIELDS(Report, Kind, Compiler, ArchSource, Database, Kernels, Changes,
               OutputFile, Refusals, Withheld, Warnings, Errors, Skipped,
               MayContract, CandidatesJudged, Classes, ReplayDevice, Runs,
               Program, Part)

// A report has none of these when it is archived: timed work is not sharded.
template <typename Archive, typename Absent>
  requires is_one_of<Absent, ReplayReport, RunReport, ProgramTimes,
                     ShardResult>::value
void transferFields(Archive & /*Stream*/, Absent & /*Whole*/) {}

static void mapPaths(Report &Result, function_ref<std::string(StringRef)> Map) {
  auto MapResults = [&](ResultsCheck &Check) {
    for (Location &Each : Check.FusedOtherwise)
      Each.File = Map(Each.File);
    if (Check.FirstDifference)
      Check.FirstDifference->Where.File =
          Map(Check.FirstDifference->Where.File);
  };
  for (KernelReport &Each : Result.Kernels) {
    Each.Where.File = Map(Each.Where.File);
    if (Each.Results)
      MapResults(*Each.Results);
    if (Each.Rejected)
      MapResults(Each.Rejected->Results);
    if (Each.DefinedAt)
      Each.DefinedAt->File = Map(Each.DefinedAt->File);
  }
  for (FileChange &Each : Result.Changes)
    Each.File = Map(Each.File);
  for (Refusal &Each : Result.Refusals)
    Each.Where.File = Map(Each.Where.File);
}

/// The same for all the shards of one job.
static std::string identifyJob(const CodeBase &Base, const FixOptions *Fix) {
  const Options &Common = Base.Common;
  ArchiveWriter Job;
  Job(Common.KernelPatterns, Common.NvccArguments, Common.BlockSize,
      Common.MaxSpill, Common.LibraryKernels,
      expectedToOptional(readFile(Base.Plan.Settings.File)).value_or(""));
  for (const ProjectUnit &Each : Base.Units) {
    const CudaCompiler &Compiler = Each.Source.Compiler;
    Job(Each.Source.Name, Each.Source.Arch.Real, Compiler.Name,
        Compiler.Flags.Relocatable, Each.Source.UserContents, Each.IsRequested);
    // A path differs from one checkout to the next.
    for (const std::string &Flag : Compiler.Flags.Common)
      if (!StringRef(Flag).contains('/'))
        Job(Flag);
  }
  if (Fix) {
    Job(Fix->Wanted.MaxRegisters, Fix->Wanted.MinBlocks,
        Fix->Wanted.AllowSpills, Fix->Wanted.Breadth, Fix->Passes, Fix->Allowed,
        Fix->AllowsContraction, Fix->AllowsUnchecked, Fix->OldestCuda,
        Fix->Force);
    // The groups follow from these, and two shards must not both own a file.
    for (const ProjectUnit &Each : Base.Units)
      if (Each.Built)
        for (const Resources &Used : make_second_range(Each.Built->Kernels))
          Job(Used.Registers, Used.spillBytes());
  }
  return Digest().add(Job.plain()).hex();
}

void attachShardData(Report &Result, const CodeBase &Base,
                     const FixOptions *Fix) {
  if (!Base.Common.Part)
    return;
  Report Portable = Result;
  mapPaths(Portable, displayPath);
  Result.Part = {*Base.Common.Part, identifyJob(Base, Fix),
                 encodeBase64(archive(Portable))};
}

Expected<Report> readShard(const std::string &File) {
  auto Text = readFile(File);
  if (!Text)
    return Text.takeError();
  const StringRef Contents = withoutByteOrderMark(*Text);
  if (Contents.trim().empty())
    return failure("'{0}' is empty: its shard has failed, or has not finished",
                   File);
  auto Document = parseJson(Contents);
  if (!Document)
    return failure("'{0}' is not JSON: {1}", File,
                   toString(Document.takeError()));
  const json::Object *Top = Document->getAsObject();
  const json::Object *Keys = Top ? Top->getObject("shard") : nullptr;
  if (!Keys)
    return failure("'{0}' is not the output of a run with --shard", File);
  const int64_t Number = Keys->getInteger("number").value_or(0);
  const int64_t Count = Keys->getInteger("count").value_or(0);
  auto Result =
      unarchive<Report>(fromBase64(Keys->getString("data").value_or("")));
  if (!Result || Number < 1 || Number > Count || Count > Shard::Most)
    return failure("'{0}' is damaged, or from another version of regtrim",
                   File);
  mapPaths(*Result, [Here = realPath(".")](StringRef Path) {
    return Path.empty() ? "" : resolveIn(Here, Path);
  });
  Result->Part = {
      {static_cast<unsigned>(Number - 1), static_cast<unsigned>(Count)},
      Keys->getString("job").value_or("").str(),
      ""};
  return std::move(*Result);
}

} // namespace regtrim
