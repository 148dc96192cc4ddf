// Starts the services, and loads a code base. The steps are in loadCodeBase, at
// the end of this file.
#include "LoadSteps.h"
#include "NeededEntries.h"
#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Project/Groups.h"
#include "regtrim/Recording/Manifest.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

Services::Services(const Options &Common, ScratchDirectory Folder)
    : Results(Common.CacheDirectory), Answers(Results),
      Scans(Results, Common.Unsaved),
      Clang(std::make_unique<Parser>(Common.ResourceDirectory,
                                     Common.PrecompiledDirectory)),
      Nvlink(Results), Status(Common.Progress), Artifacts(std::move(Folder)) {}

Services::~Services() = default;

Expected<std::unique_ptr<Services>> Services::create(const Options &Common) {
  auto Folder = ScratchDirectory::create();
  if (!Folder)
    return Folder.takeError();
  return std::make_unique<Services>(Common, std::move(*Folder));
}

/// Gives a command to each named file that the database has none for.
static Error addUnlistedFiles(CodeBase &Base) {
  BuildPlan &Plan = Base.Plan;
  const std::vector<std::string> &Versions = Base.Asked.Versions;
  if (Plan.Database.empty())
    return Error::success();
  const size_t Known = Plan.Entries.size();
  auto MainFiles = [&] {
    return map_range(Plan.Entries, std::mem_fn(&BuildEntry::Real));
  };
  for (const auto [Path, Real] : zip(Base.Asked.Paths, Plan.NamedPaths)) {
    auto IsBelow = [&](StringRef File) { return isWithin(File, Real); };
    if (sys::fs::is_directory(Real) && none_of(MainFiles(), IsBelow) &&
        none_of(Base.Units.files(), IsBelow))
      return failure("'{0}' compiles no CUDA file in '{1}' (see --no-database)",
                     displayPath(Plan.Database), Path);
    if (any_of(Plan.HostEntries,
               [&](const BuildEntry &Each) {
                 return Each.IsOptix && Each.Real == Real;
               }) &&
        !is_contained(MainFiles(), Real))
      return failure("'{0}' {1}", Path, WhyNoOptix);
    // The two versions of a header can only be compared on their own.
    if (sys::fs::is_directory(Real) || is_contained(MainFiles(), Real) ||
        (Base.Units.reads(Real) && Versions.empty()))
      continue;
    const std::string Original =
        Versions.empty() ? Real : realPath(Versions.front());
    auto Nearness = [&](const BuildEntry &Each) {
      return std::pair(Each.Problem.empty(),
                       commonAncestor(Each.Real, Original).size());
    };
    const BuildEntry *Model =
        &*max_element(ArrayRef(Plan.Entries).take_front(Known),
                      [&](const BuildEntry &A, const BuildEntry &B) {
                        return Nearness(A) < Nearness(B);
                      });
    std::vector<std::string> Beside;
    for (const std::string &Version : Versions) {
      if (const auto Readers = Base.Units.readersOf(realPath(Version));
          !Readers.empty())
        Model = &Plan.Entries[Base.Units[Readers.front()].EntryNumber];
      Beside.push_back("-I" +
                       sys::path::parent_path(absolutePath(Version)).str());
    }
    Plan.Entries.push_back(Model->copyFor(Path));
    Plan.Entries.back().Source.ExtraFlags = std::move(Beside);
  }
  Base.Units.addEntries(Plan, to_vector(seq(Known, Plan.Entries.size())));
  return Error::success();
}

static UnitFacts parseUnit(const CodeBase &Base, ProjectUnit &Each) {
  Services &Tools = *Base.Tools;
  Tools.Status.announce("parsing " + Each.Source.Name);
  UnitFacts Read;
  Each.WhyUnparsed = toString(
      readUnit(*Tools.Clang, Each.Source, Tools.Results).moveInto(Read));
  // Only a replay needs the layouts, which are most of a summary.
  if (!Base.Common.replays()) {
    Read.Summary.DeviceVariables.clear();
    for (UnitSummary::Instance &Kernel : Read.Summary.Instances)
      Kernel.Parameters.clear();
  }
  append_range(Each.Kernels, make_first_range(Read.Summary.Kernels));
  Each.IsTooLarge = Read.Searchable.isRefused();
  Each.CallsOut =
      Each.Source.Compiler.Flags.Relocatable &&
      any_of(make_second_range(Read.Summary.Kernels),
             [](const KernelInfo &Kernel) { return Kernel.Does.CallsUnknown; });
  if (!Read.Fatal.empty())
    Each.WhyUnparsed =
        formatv("Clang cannot parse '{0}': {1}", Each.Source.Name, Read.Fatal);
  else if (Read.LostLaunch)
    Each.LostLaunch =
        formatv("Clang cannot parse the launch at {0}:{1}",
                displayPath(Read.LostLaunch->File), Read.LostLaunch->Line);
  // Before the wait for the compiler, which each candidate would repeat.
  if (Base.Asked.Kind == Report::Command::Fix && Each.IsTooLarge)
    Each.Problem = formatv("'{0}' is too large to search for edits: {1}",
                           Each.Source.Name, Read.Searchable.reason());
  return Read;
}

/// Parses the units that \p Parses does not cover yet.
static Error parseNewUnits(CodeBase &Base, std::vector<UnitFacts> &Parses) {
  const size_t Known = Parses.size(), Count = Base.Units.size() - Known;
  Parses.resize(Base.Units.size());
  // Shards that share a cache then do each other's work.
  const std::optional<Shard> &Part = Base.Common.Part;
  const size_t Start = Part ? Count * Part->Index / Part->Count : 0;
  Base.Tools->Status.runStage(Base.Common.Jobs, Count, [&](size_t Offset) {
    if (const size_t Number = Known + ((Start + Offset) % Count);
        Base.Units[Number].Problem.empty())
      Parses[Number] = parseUnit(Base, Base.Units[Number]);
  });
  // A full disk is the machine's fault, and says nothing of the file.
  for (const ProjectUnit &Each : Base.Units)
    for (const std::string &Fault : {Each.Problem, Each.WhyUnparsed})
      if (isOutOfSpace(Fault))
        return failure("{0}", Fault);
  return Error::success();
}

/// Scans and parses the units that the request is for, and then those that
/// these show to matter.
static Expected<std::vector<UnitFacts>> readUnits(CodeBase &Base) {
  NeededEntries Needed(Base);
  if (!Base.Asked.EditsCommonHeaders)
    Base.CommonHeaders = Needed.commonHeaders();
  Base.Units.addEntries(Base.Plan, Needed.first());
  if (Error Failed = addUnlistedFiles(Base))
    return Failed;
  Base.InputsOfUnread = Needed.inputsOfTheRest();
  for (const std::string &Output : Base.Common.Outputs)
    if (Error Failed = checkIsNoInput(Base, Output))
      return Failed;
  std::vector<UnitFacts> Parses;
  while (Parses.size() < Base.Units.size()) {
    if (Error Failed = parseNewUnits(Base, Parses))
      return Failed;
    if (Needed.leavesOutAny())
      Base.Units.addEntries(Base.Plan,
                            Needed.next(findInterests(Base, Parses)));
  }
  Base.InputsOfUnread = Needed.inputsOfTheRest();
  return Parses;
}

/// Without a database, an error is often for want of a flag.
static void suggestFlags(CodeBase &Base) {
  if (!Base.Plan.Database.empty() || Base.Asked.Paths.empty() ||
      Base.Asked.Kind == Report::Command::Verify)
    return;
  for (ProjectUnit &Each : Base.Units)
    if (const StringRef Fault = Each.Problem;
        Fault.contains("does not compile") &&
        (Fault.contains("No such file") ||
         Each.Source.Compiler.Flags.Common.empty())) {
      Each.Problem +=
          ("\n" + (Base.Common.LaunchedSymbols.empty() ? HowToPassFlags
                                                       : HowToKeepFlags))
              .str();
      return;
    }
}

/// An edit is judged in every unit that reads it.
static void compileReaders(CodeBase &Base) {
  std::set<FunctionId> Kernels;
  for (const ProjectUnit &Each : Base.Units)
    if (Each.IsInShard)
      Kernels.insert(Each.Kernels.begin(), Each.Kernels.end());
  DenseSet<size_t> Needed;
  for (const std::string &File : filesToEdit(Base, Kernels))
    Needed.insert_range(Base.Units.readersOf(File));
  Base.Units.compile([&](size_t Number) { return Needed.contains(Number); });
}

Expected<std::unique_ptr<CodeBase>> loadCodeBase(const Request &Asked,
                                                 const Options &Common) {
  // A bad recording is refused before the wait for the compiler.
  if (Common.replays())
    readManifest(Common.Replay.Directory);
  auto Tools = Services::create(Common);
  if (!Tools)
    return Tools.takeError();
  auto Plan = BuildPlan::read(Asked, Common, (*Tools)->Answers);
  if (!Plan)
    return Plan.takeError();
  if (!sys::fs::is_directory(Common.ResourceDirectory + "/include"))
    return failure("the installation lacks Clang's headers in '{0}'",
                   Common.ResourceDirectory);
  std::unique_ptr<CodeBase> Base(
      new CodeBase{Asked, Common, std::move(*Tools), std::move(*Plan)});

  auto Parses = readUnits(*Base);
  if (!Parses)
    return Parses.takeError();
  if (Error Failed = chooseUnits(*Base, *Parses))
    return Failed;
  // Only its compiler can tell whether a unit that Clang objects to is broken.
  Base->Units.compile([&](size_t Number) {
    return Base->Units[Number].IsInShard || (*Parses)[Number].HasErrors;
  });
  indexUnits(*Base, *Parses);
  Base->Policy.forbid(Base->InputsOfUnread,
                      "files that were not asked for include it");
  if (Asked.Kind == Report::Command::Fix || Common.Replay.Sweeps)
    compileReaders(*Base);
  linkUnits(*Base);
  // The last two steps may have found more units that do not compile.
  Base->Policy.forbidInputsOfFailures(Common.Unsaved);
  suggestFlags(*Base);
  if (Error Failed = listInstances(*Base, *Parses))
    return Failed;
  return Base;
}

Expected<std::unique_ptr<CodeBase>>
loadKernels(const Request &Asked, const Options &Common, BrokenFiles Broken) {
  auto Base = loadCodeBase(Asked, Common);
  if (Error Failed = Base ? requireKernels(**Base, Broken) : Base.takeError())
    return Failed;
  return Base;
}

} // namespace regtrim
