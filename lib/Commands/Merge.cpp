// What a shard hands to `merge`, and the joining of it.
#include "regtrim/Core/Fields.h"
#include "regtrim/Measure/Combine.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Json.h"
#include "regtrim/Support/Paths.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"

using namespace llvm;

namespace regtrim {

REGTRIM_FIELDS(StaticWork, Instructions, Loads, LoadWaits, ScratchAccesses)
REGTRIM_FIELDS(Resources, Registers, SpillStores, SpillLoads, Stack, Shared,
               AddedDynamicShared, Barriers, CalleeSpillStores,
               CalleeSpillLoads, CalleeStack, CodeBytes, Work, CodeHash,
               CubinPath, PtxPath, Symbol, InitialData, Provisional)
REGTRIM_FIELDS(OccupancyStep, Registers, Blocks, Warps)
REGTRIM_FIELDS(Occupancy, Blocks, Warps, MaxWarps, LimitedBy, Steps,
               LargestBlock, SpareShared)
REGTRIM_FIELDS(Figures, Used, Resident, FailedLaunches, SetsRegisterCount)
REGTRIM_FIELDS(Step, Pass, Variant)
REGTRIM_FIELDS(EditEffect, Id, Summary, Without, With)
REGTRIM_FIELDS(CompilerOnly, Annotation, Result)
REGTRIM_FIELDS(KernelReport, Name, Signature, Symbol, Identity, Where,
               DefinedAt, Object, Arch, Block, BlockBefore, Before, After,
               CapOnly, Edits, BudgetMet, Note, Replay)
REGTRIM_FIELDS(FileChange, File, Before, After)
REGTRIM_FIELDS(Refusal, Where, Pass, Reason, Variable)
REGTRIM_FIELDS(Report, Kind, Compiler, ArchSource, Database, Kernels, Changes,
               Refusals, Withheld, Warnings, Errors, Skipped, MayContract,
               CandidatesJudged, Classes, ReplayDevice, Runs, Part)

// A report has none of these when it is archived: timed work is not sharded.
template <typename Archive, typename Absent>
  requires is_one_of<Absent, ReplayReport, RunReport, ShardResult>::value
void transferFields(Archive & /*Stream*/, Absent & /*Whole*/) {}

/// Lets shards run in checkouts of their own.
static void mapPaths(Report &Result, function_ref<std::string(StringRef)> Map) {
  for (KernelReport &Each : Result.Kernels) {
    Each.Where.File = Map(Each.Where.File);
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
      Common.LibraryKernels,
      expectedToOptional(readFile(Base.Plan.Settings.File)).value_or(""));
  for (const CodeBase::Member &Each : Base.Members) {
    const CudaCompiler &Compiler = Each.Source.Compiler;
    Job(Each.Source.Name, Each.Source.Arch.Real, Compiler.Name,
        Compiler.Flags.Relocatable, Each.Source.UserContents, Each.IsAsked);
    // A path differs from one checkout to the next.
    for (const std::string &Flag : Compiler.Flags.Common)
      if (!StringRef(Flag).contains('/'))
        Job(Flag);
  }
  if (Fix) {
    Job(Fix->Wanted.MaxRegisters, Fix->Wanted.MinBlocks,
        Fix->Wanted.AllowSpills, Fix->Wanted.Breadth, Fix->Passes, Fix->Allowed,
        Fix->OldestCuda, Fix->Force);
    // The groups follow from these, and two shards must not both own a file.
    for (const CodeBase::Member &Each : Base.Members)
      if (Each.Built)
        for (const Resources &Used : make_second_range(Each.Built->Kernels))
          Job(Used.Registers, Used.spillBytes());
  }
  return Digest().add(Job.plain()).hex();
}

void sealShard(Report &Result, const CodeBase &Base, const FixOptions *Fix) {
  if (!Base.Common.Part)
    return;
  Report Portable = Result;
  mapPaths(Portable, displayPath);
  Result.Part = {*Base.Common.Part, identifyJob(Base, Fix),
                 encodeBase64(archive(Portable))};
}

static Expected<Report> readShard(const std::string &File) {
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
  std::vector<char> Bytes;
  std::optional<Report> Result;
  if (!errorToBool(decodeBase64(Keys->getString("data").value_or(""), Bytes)))
    Result = unarchive<Report>({Bytes.data(), Bytes.size()});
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

Expected<Report> mergeShards(ArrayRef<std::string> Files) {
  std::vector<Report> Parts;
  std::map<unsigned, StringRef> Seen;
  for (const std::string &File : Files) {
    if (Error Failed = readShard(File).moveInto(Parts.emplace_back()))
      return Failed;
    const ShardResult &First = *Parts.front().Part, &Own = *Parts.back().Part;
    if (Own.Job != First.Job || Own.Which.Count != First.Which.Count)
      return failure("'{0}' and '{1}' are not shards of one job: their "
                     "commands, options, sources or compilers differ",
                     Files.front(), File);
    if (const auto [Earlier, IsNew] = Seen.emplace(Own.Which.Index, File);
        !IsNew)
      return failure("'{0}' and '{1}' are both shard {2}", Earlier->second,
                     File, Own.Which.Index + 1);
  }
  const Report &First = Parts.front();
  for (const unsigned Index : seq(First.Part->Which.Count))
    if (!Seen.contains(Index))
      return failure("shard {0} of {1} is missing", Index + 1,
                     First.Part->Which.Count);
  Report Heading = {First.Kind, First.Compiler, First.ArchSource,
                    First.Database};
  return combine(std::move(Heading), std::move(Parts));
}

} // namespace regtrim
